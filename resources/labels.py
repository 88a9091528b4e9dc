"""Clinicians' labels: one line of JSON per answer under `private/labels/`, on the disk before it is acknowledged."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock

from resources.errors import ResourceError
from resources.files import write_atomically
from resources.study_folder import StudyFolder

FORMAT_VERSION = 1
TASKS = ("sentences", "sections")


def identify(site: str, patient_id: str, note_id: str, text: str) -> str:
    """A passage's key. It survives a change of offsets, and ends if the passage is reworded."""
    return hashlib.sha256(json.dumps([site, patient_id, note_id, text]).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Label:
    site: str
    patient_id: str
    note_id: str
    text: str
    """What the model reads."""
    answer: dict[str, str]
    """Each domain's impaired, intact or none for a sentence; `decline`: yes or no for a section. Empty if skipped."""
    labeller: str
    is_random: bool
    """Whether it is of the random sample, which measures a model and never trains one."""
    saved_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))

    @property
    def key(self) -> str:
        return identify(self.site, self.patient_id, self.note_id, self.text)


def list_files(study: StudyFolder, task: str) -> list[Path]:
    """What a step must watch to be run again when the task's labels change."""
    return [path for path in [_path(study, task)] if path.is_file()]


def append(study: StudyFolder, task: str, labels: Iterable[Label]) -> None:
    lines = b"".join(_encode(label) for label in labels)
    with _lock(study), _path(study, task).open("a+b") as file:
        file.seek(0)
        # A last line with no end was cut short by a crash, and was never acknowledged.
        file.truncate(file.read().rfind(b"\n") + 1)
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())


def read(study: StudyFolder, task: str) -> list[Label]:
    """Each labeller's last answer on each passage, skips included, by passage and then labeller."""
    latest = {(label.key, label.labeller): label for label in _read_all(study, task)}
    return [latest[key] for key in sorted(latest)]


def forget(study: StudyFolder, patients: Iterable[tuple[str, str]]) -> int:
    """Erase every label of these (site, patient_id), or of their ids with no site, and say how many there were."""
    gone, n_erased = {(place, patient_id) for site, patient_id in patients for place in (site, "")}, 0
    for task in TASKS:
        if list_files(study, task):
            with _lock(study):
                labels = _read_all(study, task)
                kept = [label for label in labels if (label.site, label.patient_id) not in gone]
                write_atomically(_path(study, task), b"".join(map(_encode, kept)))
            n_erased += len(labels) - len(kept)
    return n_erased


def _path(study: StudyFolder, task: str) -> Path:
    return study.private / "labels" / f"{task}.jsonl"


def _lock(study: StudyFolder) -> BaseFileLock:
    # Not the study's lock: labelling goes on while a refresh runs.
    (study.make_private() / "labels").mkdir(exist_ok=True)
    return FileLock(study.private / "labels.lock")


def _encode(label: Label) -> bytes:
    return json.dumps({"format": FORMAT_VERSION, **asdict(label)}).encode() + b"\n"


def _read_all(study: StudyFolder, task: str) -> list[Label]:
    labels = []
    for path in list_files(study, task):
        for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
            try:
                stored = json.loads(line)
                if stored.pop("format") > FORMAT_VERSION:
                    raise ResourceError(f"{path} was written by a later release. Upgrade adrd-assets.")
                labels.append(Label(**stored))
            except (ValueError, TypeError, KeyError, AttributeError):
                raise ResourceError(
                    f"{path}: line {number} is damaged. Restore the file, or delete the line."
                ) from None
    return labels
