"""Writing files whole or not at all, and hashing them."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        move_into_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_into_place(draft: Path, path: Path) -> None:
    """Rename `draft` once it is on the disk, so that a power cut cannot leave a name with no content."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)


def read_json(path: Path, default: Any = None) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default


def read_memory(path: Path, default: Any) -> Any:
    """For a file that only saves work: a damaged one counts as absent."""
    try:
        remembered = read_json(path, default)
    except ValueError:
        return default
    return remembered if isinstance(remembered, type(default)) else default


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_json(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def stamp(path: Path) -> list[int] | None:
    """Changes whenever the file does, even if its modification time is put back. None if it is gone."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


class FileHashes:
    """Remembers hashes between runs, so that an idle run reads no large file."""

    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._known: dict[str, tuple[list[int], str]] = read_memory(memory, {})
        self._is_changed = False

    def of(self, path: Path) -> str | None:
        now = stamp(path)
        if now is None:
            return None
        key = hash_json(str(path))
        if key not in self._known or self._known[key][0] != now:
            try:
                self._known[key] = (now, hash_file(path))
            except OSError:
                # Whoever reads it next says why, and for that site alone.
                return None
            self._is_changed = True
        return self._known[key][1]

    def save(self) -> None:
        if self._is_changed:
            write_atomically(self._memory, json.dumps(self._known))
            self._is_changed = False
