"""What is in the inbox, and whether it has finished arriving."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from resources.files import stamp

_LITTER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".tmp")
_ABANDONED_SECONDS = 300
"""An open or half-named file that has not grown for this long is no longer being copied."""


def _walk(folder: Path) -> list[Path]:
    paths = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(_LITTER)]
        paths += [Path(parent, name) for name in names]
    return sorted(paths)


def list_files(folder: Path) -> list[Path]:
    """Every file below `folder`, less what operating systems, Office and unfinished downloads leave there."""
    return [path for path in _walk(folder) if not path.name.startswith(_LITTER) and path.suffix not in _UNFINISHED]


def list_sites(inbox: Path) -> list[str]:
    folders = sorted(inbox.iterdir()) if inbox.is_dir() else []
    return [folder.name for folder in folders if not folder.name.startswith(_LITTER) and list_files(folder)]


def is_being_copied(inbox: Path, *, quiet_seconds: float) -> bool:
    """Whether a file changed just now, or lately and is still open for writing or has a download's name."""
    now = time.time()
    # The change time, because a copy may keep its source's modification time. A file server's clock may be ahead.
    ages = {path: abs(now - status[2] / 1e9) for path in _walk(inbox) if (status := stamp(path))}
    recent = {path for path, age in ages.items() if age < max(_ABANDONED_SECONDS, quiet_seconds)}
    return bool(recent) and (
        any(ages[path] < quiet_seconds or path.suffix in _UNFINISHED for path in recent)
        or not _files_open_for_writing().isdisjoint(path.resolve() for path in recent)
    )


def _files_open_for_writing() -> set[Path]:
    paths: set[Path] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # Only Linux reports the mode.
            paths.update(Path(file.path) for file in process.open_files() if getattr(file, "mode", "r") != "r")
    return paths
