"""Where things are in a study folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from resources import inbox
from resources.errors import ResourceError
from resources.files import read_json, write_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class StudyFolder:
    root: Path

    @classmethod
    def open(cls, path: Path) -> "StudyFolder":
        """Check that `path` is a study that this release can read. Nothing is written."""
        study = cls(path.expanduser().resolve())
        if not (study.inbox.is_dir() or study.settings_file.is_file() or study.private.is_dir()):
            raise ResourceError(f"{path} is not a study: it has no inbox folder. Make one with: adrd init {path}")
        version = read_json(study.private / "format.json", {"version": FORMAT_VERSION})["version"]
        if version > FORMAT_VERSION:
            raise ResourceError(
                f"{path} is stored in format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade adrd-assets."
            )
        return study

    @property
    def settings_file(self) -> Path:
        return self.root / "study.yaml"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def private(self) -> Path:
        return self.root / "private"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def scratch(self) -> Path:
        """Half-made files. Whoever takes the lock may clear it."""
        return self.private / "scratch"

    def make_private(self) -> Path:
        self.private.mkdir(mode=0o700, exist_ok=True)
        if self.private.stat().st_mode & 0o077:
            self.private.chmod(0o700)
        if not (self.private / "format.json").exists():
            write_atomically(self.private / ".gitignore", "*\n")
            write_atomically(self.private / "format.json", json.dumps({"version": FORMAT_VERSION}))
        return self.private

    def lock(self) -> BaseFileLock:
        """Held while tables change. It is re-entrant, and the system frees it when its holder dies."""
        return FileLock(self.make_private() / "lock", is_singleton=True)

    def sites(self) -> list[str]:
        return inbox.list_sites(self.inbox)

    def inbox_files(self, site: str) -> list[Path]:
        return inbox.list_files(self.inbox / site)

    def name_of(self, path: Path) -> str:
        """`path` as records and messages give it, so that a study can be moved."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)
