"""Counts that describe a site's tables."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from adrd_assets.schemas.extracts import ExtractProfile


@dataclass
class Profile:
    counts: Counter[tuple[str, str, str | None]] = field(default_factory=Counter)
    """(table, measure, detail): value."""

    def add(self, table: str, rows: pl.DataFrame) -> None:
        """Counts a part of a table. No patient may be in two parts."""
        self.counts[table, "rows", None] += rows.height
        if rows.is_empty():
            return
        if "patient_id" in rows.columns:
            self.counts[table, "patients", None] += rows["patient_id"].n_unique()
        for column in rows:
            if column.name != "clean_code":
                self.counts[table, "missing", column.name] += column.null_count()
        if "date" in rows.columns:
            for measure, pick, day in (("first_year", min, rows["date"].min()), ("last_year", max, rows["date"].max())):
                year = day.year  # type: ignore[union-attr]
                self.counts[table, measure, None] = pick(self.counts.get((table, measure, None), year), year)
        if "system" in rows.columns:
            for system, count in rows.drop_nulls("code").group_by("system").len().rows():
                self.counts[table, "system", system or "other"] += count

    def frame(self) -> pl.DataFrame:
        rows = [(*key, value) for key, value in self.counts.items() if value or key[1] == "rows"]
        schema = ExtractProfile.blank().drop("site").schema
        return pl.DataFrame(rows, schema=schema, orient="row").sort("table", "measure", "detail")
