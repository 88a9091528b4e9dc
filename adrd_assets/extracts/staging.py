"""Adds a table's extracts up and sorts it, in bounded memory: sorted runs on disk, merged by range of patients."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from adrd_assets.extracts.sources.base import ROW

RANK = "_rank"
"""A patient's place among the site's sorted ids."""
EXTRACT = "_extract"
SOURCE = "_source"
IDS = {"notes": "note_id", "encounters": "encounter_id", "mri_scans": "scan_id"}
RANGE_BYTES = 256 << 20
CELL_BYTES = 16


@dataclass
class Stage:
    table: str
    scratch: Path
    n_patients: int
    runs: list[Path] = field(default_factory=list)
    extracts: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.bytes_by_rank = np.zeros(self.n_patients)

    def add(self, rows: pl.DataFrame, *, extract: int, source: int) -> None:
        """`rows` has RANK in place of patient_id, and ROW."""
        if rows.is_empty():
            return
        rows = rows.with_columns(pl.lit(extract, pl.UInt32).alias(EXTRACT), pl.lit(source, pl.UInt32).alias(SOURCE))
        rows = rows if self.table in IDS else rows.drop(ROW, SOURCE)
        row_bytes = rows.estimated_size() / rows.height + CELL_BYTES * rows.width
        self.bytes_by_rank += row_bytes * np.bincount(rows[RANK].to_numpy(), minlength=self.n_patients)
        self.extracts.add(extract)
        self.runs.append(self.scratch / f"{self.table}-run-{len(self.runs)}.parquet")
        rows.sort(RANK).write_parquet(self.runs[-1], compression="lz4", row_group_size=max(256, rows.height // 64))

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.runs, glob=False, hive_partitioning=False)

    def ranges(self) -> Iterator[pl.DataFrame]:
        """All rows, a range of patients at a time."""
        if not self.runs:
            return
        portion = np.cumsum(self.bytes_by_rank) // RANGE_BYTES
        edges = [0, *(np.flatnonzero(np.diff(portion)) + 1).tolist(), self.n_patients]
        for low, high in zip(edges, edges[1:], strict=False):  # noqa: RUF007
            yield self.scan().filter((pl.col(RANK) >= low) & (pl.col(RANK) < high)).collect()
        for run in self.runs:
            run.unlink()


def find_superseded(stage: Stage) -> pl.DataFrame:
    """SOURCE, ROW and RANK of the rows that give way to another with their id, and whether that `is_conflict`.

    A later extract's row replaces an earlier one's. Within an extract an exact repeat counts once, and of rows that
    differ the latest stays; but a visit may have several rows, one for each diagnosis or clinician.
    """
    key, rows = IDS[stage.table], stage.scan()
    content = [name for name in rows.collect_schema() if name not in (EXTRACT, SOURCE, ROW)]
    slot = [key, "line"] if stage.table == "notes" else [key]
    slim = rows.drop_nulls(key).select(*slot, EXTRACT, SOURCE, ROW, RANK, "date", _hash=pl.struct(content).hash())
    repeated = slim.collect(engine="streaming").filter(pl.col(key).is_duplicated())
    is_old = pl.col(EXTRACT) < pl.col(EXTRACT).max().over(key)
    is_repeat = ~pl.struct(EXTRACT, "_hash").is_first_distinct()
    is_rival = ~pl.struct(*slot, EXTRACT).is_first_distinct() & (stage.table != "encounters")
    return (
        repeated.sort("date", "_hash", descending=True)
        .with_columns(is_gone=is_old | is_repeat | is_rival, is_conflict=is_rival & ~is_repeat & ~is_old)
        .filter("is_gone")
        .select(SOURCE, ROW, RANK, "is_conflict")
    )


def add_up(rows: pl.DataFrame, *, same: list[str], has_several_extracts: bool) -> pl.DataFrame:
    """Sorted. A row counts as often as it occurs in the one extract that has it most often, as the last spells it."""
    order = [*same, *(name for name in rows.columns if name not in (*same, EXTRACT, SOURCE, ROW))]
    if has_several_extracts:
        occurrence = pl.int_range(pl.len()).over(*same, EXTRACT)
        rows = rows.sort(EXTRACT, *order).filter(pl.struct(*same, _occurrence=occurrence).is_last_distinct())
    return rows.select(order).sort(order)


def join_lines(notes: pl.DataFrame) -> pl.DataFrame:
    """One row per note, where a warehouse cut long notes into numbered lines."""
    if notes["line"].null_count() == notes.height:
        return notes
    grouped = notes.sort(RANK, "note_id", "line").group_by(RANK, "note_id", maintain_order=True)
    return grouped.agg(pl.exclude("text").drop_nulls().first(), pl.col("text").str.join("\n"))


def merge_patients(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One sorted row per patient from their latest extract, and the rows there that contradict it.

    Rows of one extract fill each other's gaps, as when there is a member file for each year.
    """
    content = [name for name in rows.columns if name not in (EXTRACT, SOURCE, ROW, "patient_id")]
    rows = rows.filter(pl.col(EXTRACT) == pl.col(EXTRACT).max().over("patient_id"))
    rows = rows.with_columns(pl.col("sex").replace("unknown", None))
    is_repeated = pl.col("patient_id").is_duplicated()
    repeated = rows.filter(is_repeated).sort(content, nulls_last=True)
    merged = repeated.group_by("patient_id").agg(pl.col(content).drop_nulls().first())
    merged = merged.with_columns(birth_year=pl.coalesce(pl.col("birth_date").dt.year(), "birth_year"))
    differs = pl.any_horizontal(pl.col(name) != pl.col(f"{name}_right") for name in ("birth_year", "sex"))
    conflicts = repeated.join(merged, "patient_id").filter(differs).select("patient_id", SOURCE, ROW)
    patients = pl.concat([rows.filter(~is_repeated).select(merged.columns), merged])
    return patients.with_columns(pl.col("sex").fill_null("unknown")).sort("patient_id"), conflicts
