"""Who has withdrawn, kept as keyed hashes so that the list itself holds no id."""

import hmac
import json
import secrets
from collections.abc import Iterable
from functools import cached_property

import polars as pl

from resources.files import read_json, write_atomically
from resources.study_folder import StudyFolder


class Withdrawals:
    def __init__(self, study: StudyFolder) -> None:
        self._study = study
        self._path = study.private / "withdrawn.json"
        self._stored = read_json(self._path, {"key": secrets.token_hex(16), "patients": []})

    def digests(self, site: str) -> list[str]:
        """Of the ids that are kept out of `site`.

        Renaming a site's folder must not bring them back, so once it is gone they apply to every newer site.
        """
        return sorted(
            each["digest"]
            for each in self._stored["patients"]
            if each["site"] == site
            or (site not in each["folders"] and each["site"] in set(each["folders"]) - self._folders)
        )

    def holds(self, site: str, ids: pl.Series) -> pl.Series:
        """Which of `ids` have withdrawn."""
        digests = set(self.digests(site))
        gone = [each for each in ids.drop_nulls().unique() if self._digest(each) in digests] if digests else []
        return ids.cast(pl.String).is_in(gone).fill_null(False)

    def add(self, patients: Iterable[tuple[str, str]]) -> None:
        self._stored["patients"] += [
            {"site": site, "digest": self._digest(patient_id), "folders": sorted(self._folders)}
            for site, patient_id in patients
        ]
        write_atomically(self._path, json.dumps(self._stored))

    @cached_property
    def _folders(self) -> set[str]:
        return set(self._study.sites())

    def _digest(self, patient_id: str) -> str:
        return hmac.new(self._stored["key"].encode(), patient_id.encode(), "sha256").hexdigest()
