"""The append-only log. Each entry holds the hash of the one before, so none can change unseen."""

import getpass
import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock

from adrd_assets import __version__
from resources.files import hash_json, read_json, write_atomically
from resources.study_folder import StudyFolder

Entry = dict[str, Any]

_START = {"number": 0, "hash": ""}


def path_of(study: StudyFolder) -> Path:
    return study.private / "audit" / "log.jsonl"


def record(study: StudyFolder, event: str, **details: Any) -> None:
    """Add an entry. `details` must hold no patient data."""
    study.make_private()
    path = path_of(study)
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")), path.open("a+b") as file:
        # Going on from the head, if the log has been cut, keeps the gap there for `find_faults` to see.
        last = max(_read_head(study), _read_last(file), key=lambda entry: entry["number"])
        entry = {
            "number": last["number"] + 1,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "user": getpass.getuser(),
            "version": __version__,
            "event": event,
            "details": json.loads(json.dumps(details, default=str)),
            "previous": last["hash"],
        }
        entry["hash"] = hash_json(entry)
        file.write(json.dumps(entry).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
        write_atomically(path.with_name("head.json"), json.dumps({key: entry[key] for key in _START}))


def read(study: StudyFolder) -> list[Entry]:
    """The entries that can be read. `find_faults` says whether they can be trusted."""
    return [entry for entry in _read_lines(study) if entry]


def find_faults(study: StudyFolder) -> list[str]:
    faults = []
    head = _read_head(study)
    lines = _read_lines(study)
    previous = _START
    for number, entry in enumerate(lines, start=1):
        if entry is None:
            faults.append(f"Line {number} of the audit log was altered.")
        elif previous and entry["previous"] != previous["hash"]:
            faults.append(
                f"The audit log's chain breaks before line {number}: an entry was removed, added or replaced."
            )
        previous = entry or {}
    if head != _START and not any(entry and entry["hash"] == head["hash"] for entry in lines) and not faults:
        faults.append("The audit log's last entries were removed or replaced.")
    if head == _START and len(lines) > 1:
        faults.append("The audit log's head.json was removed or altered.")
    return faults


def _read_head(study: StudyFolder) -> Entry:
    try:
        head = read_json(path_of(study).with_name("head.json"), _START)
        return {"number": int(head["number"]), "hash": head["hash"]}
    except (ValueError, KeyError, TypeError):
        return _START


def _parse(line: bytes) -> Entry | None:
    """None if the line is not an entry that matches its own hash."""
    try:
        entry = json.loads(line)
        return entry if entry["hash"] == hash_json({key: entry[key] for key in entry if key != "hash"}) else None
    except (ValueError, KeyError, TypeError):
        return None


def _read_lines(study: StudyFolder) -> list[Entry | None]:
    path = path_of(study)
    # What follows the last line break is a write that a kill or a full disk cut short.
    return [_parse(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


def _read_last(file: BinaryIO) -> Entry:
    """The last whole entry, after dropping any unfinished line that follows it."""
    size = start = file.seek(0, os.SEEK_END)
    tail = b""
    while start and tail.count(b"\n") < 2:
        start = max(0, start - 2**16)
        file.seek(start)
        tail = file.read()
    *lines, unfinished = tail.split(b"\n")
    file.truncate(size - len(unfinished))
    return (_parse(lines[-1]) if lines else None) or _START
