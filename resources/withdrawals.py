"""Who has withdrawn, kept as keyed hashes so that the list itself holds no id."""

import hmac
import json
import secrets
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from resources.files import read_json, write_atomically


class Withdrawals:
    def __init__(self, private: Path) -> None:
        self._path = private / "withdrawn.json"
        stored = read_json(self._path, {"key": secrets.token_hex(16), "patients": []})
        self._key: str = stored["key"]
        self._digests: set[str] = set(stored["patients"])

    @property
    def digests(self) -> list[str]:
        return sorted(self._digests)

    def holds(self, site: str, ids: pl.Series) -> pl.Series:
        """Which of `ids` have withdrawn."""
        distinct = ids.drop_nulls().unique() if self._digests else []
        gone = [each for each in distinct if self._digest(site, each) in self._digests]
        return ids.cast(pl.String).is_in(gone).fill_null(False)

    def add(self, patients: Iterable[tuple[str, str]]) -> None:
        self._digests.update(self._digest(site, patient_id) for site, patient_id in patients)
        write_atomically(self._path, json.dumps({"key": self._key, "patients": self.digests}))

    def _digest(self, site: str, patient_id: str) -> str:
        return hmac.new(self._key.encode(), f"{site}/{patient_id}".encode(), "sha256").hexdigest()
