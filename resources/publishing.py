"""Replacing the report's files."""

import json
from collections.abc import Mapping
from pathlib import Path

from resources.files import move_into_place, read_memory, write_atomically
from resources.study_folder import StudyFolder


def publish(study: StudyFolder, files: Mapping[str, bytes], scratch: Path) -> list[Path]:
    """Write `files`, in order, and remove those that earlier reports wrote. A user's own files are left alone."""
    ledger = study.private / "published.json"
    earlier = set(read_memory(ledger, []))
    # All are drafted first, so that a full disk leaves the earlier report whole.
    drafts = {study.root / name: scratch / str(number) for number, name in enumerate(files)}
    for draft, content in zip(drafts.values(), files.values(), strict=True):
        draft.write_bytes(content)
    write_atomically(ledger, json.dumps(sorted(earlier | set(files))))
    for path, draft in drafts.items():
        move_into_place(draft, path)
    for name in earlier - set(files):
        (study.root / name).unlink(missing_ok=True)
    write_atomically(ledger, json.dumps(sorted(files)))
    return list(drafts)
