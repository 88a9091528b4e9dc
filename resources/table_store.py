"""Tables as Parquet files, each vouched for by the record of the step that made it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from resources.files import move_into_place, read_memory, write_atomically

POOLED = "all"
"""The partition of a step that is not run per site."""


@dataclass
class Record:
    """How one step made its tables for one partition. It holds no patient data, and is copied to the audit log."""

    step: str
    partition: str
    fingerprint: str
    provenance: dict[str, Any]
    """All that the fingerprint is a hash of: input tables and files, settings, code and library versions."""
    dagster_run_id: str
    tables: dict[str, str] = field(default_factory=dict)
    """Each table's SHA-256."""
    published: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file written outside the store."""
    models: dict[str, str] = field(default_factory=dict)
    """The revision of each pretrained model used."""
    metrics: dict[str, float | str] = field(default_factory=dict)
    checks: list[dict[str, Any]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    why_absent: str | None = None


@dataclass(frozen=True)
class TableStore:
    folder: Path

    def path(self, table: str, partition: str) -> Path:
        return self.folder / "tables" / table / f"{partition}.parquet"

    def scan(self, table: str, partitions: list[str]) -> pl.LazyFrame:
        # A partition with no rows has no vector columns either.
        return pl.concat([pl.scan_parquet(self.path(table, each), glob=False) for each in partitions], how="diagonal")

    def record(self, step: str, partition: str) -> Record | None:
        """None if it is damaged, too: the step then runs again."""
        try:
            return Record(**read_memory(self._record_path(step, partition), {}))
        except TypeError:
            return None

    def was_cut_short(self, step: str, partition: str) -> bool:
        """Whether a commit began and did not end. The audit log may then be ahead of the store."""
        return self._record_path(step, partition).with_suffix(".draft").exists()

    def commit(self, record: Record, drafts: Mapping[str, Path], log: Callable[[], None]) -> None:
        """Put a step's tables in place. Cut short at any point, it leaves no record, so the step runs again."""
        path = self._record_path(record.step, record.partition)
        # Written first, because a full disk must be found out while the last good tables are still there.
        record_draft = path.with_suffix(".draft")
        write_atomically(record_draft, json.dumps(asdict(record), indent=1))
        log()
        path.unlink(missing_ok=True)
        for table, draft in drafts.items():
            move_into_place(draft, self.path(table, record.partition))
        record_draft.replace(path)

    def discard(self, step: str, partition: str, tables: list[str]) -> None:
        self._record_path(step, partition).unlink(missing_ok=True)
        for table in tables:
            self.path(table, partition).unlink(missing_ok=True)

    def partitions(self, table: str) -> list[str]:
        """Those that have a file, vouched for or not."""
        return sorted(path.stem for path in (self.folder / "tables" / table).glob("*.parquet"))

    def _record_path(self, step: str, partition: str) -> Path:
        return self.folder / "steps" / step / f"{partition}.json"
