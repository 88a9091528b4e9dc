"""The account of rows read and rows left out, which refuses an extract that loses too many."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons
from adrd_assets.extracts.inventory import Source
from adrd_assets.extracts.places import Place
from adrd_assets.extracts.sources.base import ROW
from adrd_assets.schemas.extracts import Rejects
from adrd_assets.settings.extracts import Reading

FOOTER_LINES = 3
"""So many lines that are no data, such as `(120 rows affected)`, do not count towards a refusal."""

Withdrawn = Callable[[pl.Series], pl.Series]


@dataclass
class Ledger:
    settings: Reading
    scratch: Path
    withdrawn: Withdrawn
    n_read: Counter[tuple[str, Place]] = field(default_factory=Counter)
    n_rejected: Counter[tuple[str, Place, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, Place, str], str] = field(default_factory=dict)
    parts: list[Path] = field(default_factory=list)

    def enter(self, source: Source, n_read: int, rejected: pl.DataFrame) -> None:
        """`rejected` has patient_id, ROW, reason and column."""
        self.n_read[source.table, source.extract] += n_read
        if rejected.is_empty():
            return
        ids = rejected["patient_id"].drop_nulls().unique()
        gone = ids.filter(self.withdrawn(ids)).implode()
        rejected = rejected.filter(~pl.col("patient_id").is_in(gone).fill_null(False))
        rejected = rejected.unique(ROW, keep="first", maintain_order=True)
        if source.feed:
            named = {
                name: source.feed.source_of(name, source.sheet) for name in rejected["column"].drop_nulls().unique()
            }
            rejected = rejected.with_columns(pl.col("column").replace(named))
        summary = rejected.group_by("reason").agg(pl.len(), pl.col(ROW, "column").sort_by(ROW).first())
        for reason, count, row, column in summary.sort("reason").rows():
            key = source.table, source.extract, reason
            self.n_rejected[key] += count
            self.examples.setdefault(key, f"{source.sheet.label}, {f'column {column}, ' if column else ''}row {row}")
        # In a row that is not split right, the first cell may be a piece of someone's note.
        is_split = (pl.col("reason") != reasons.STRAY) & ~pl.col("patient_id").str.contains(r"\s")
        self.parts.append(self.scratch / f"rejects-{len(self.parts)}.parquet")
        rejected.select(
            pl.when(is_split).then("patient_id").alias("patient_id"),
            "reason",
            "column",
            table=pl.lit(source.table),
            file=pl.lit(source.sheet.label),
            row=pl.col(ROW).cast(pl.Int64),
        ).sort("row").write_parquet(self.parts[-1])

    def refuse_if_many(self, table: str, extract: Place) -> None:
        counts = {key[2]: count for key, count in self.n_rejected.items() if key[:2] == (table, extract)}
        counts[reasons.STRAY] = max(0, counts.get(reasons.STRAY, 0) - FOOTER_LINES)
        orphans = {reasons.ORPHAN: counts.pop(reasons.ORPHAN, 0)}
        unreadable = {reason: count for reason, count in counts.items() if reason not in reasons.HARMLESS}
        for group, setting in ((unreadable, "max_rejected_share"), (orphans, "max_orphan_share")):
            limit = getattr(self.settings, setting)
            if sum(group.values()) > limit * self.n_read[table, extract]:
                reason = max(sorted(group), key=group.__getitem__)
                raise InputError(
                    f"{self.examples[table, extract, reason]}: {reason}. {reasons.FIXES[reason]}. The extract is "
                    f"refused because more than {limit * 100:g}% of its rows of {table} cannot be used; "
                    f"extracts.{setting} in study.yaml sets that limit."
                )

    def rejects(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.parts, glob=False) if self.parts else Rejects.blank().lazy().drop("site")

    def counts(self) -> Counter[tuple[str, str]]:
        """Rejected rows by table and reason."""
        totals: Counter[tuple[str, str]] = Counter()
        for (table, _, reason), count in self.n_rejected.items():
            totals[table, reason] += count
        return totals
