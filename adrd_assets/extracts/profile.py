"""Counts that describe a site's tables."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from adrd_assets.schemas.extracts import ExtractProfile
from adrd_assets.vocabulary.codes import CODE
from adrd_assets.vocabulary.crosswalk import translate


@dataclass
class Profile:
    counts: Counter[tuple[str, str, str | None]] = field(default_factory=Counter)
    """(table, measure, detail): value."""
    codes: dict[str, list[pl.DataFrame]] = field(default_factory=dict)
    """By table, parts with `system`, `code` and its number of rows."""

    def add(self, table: str, rows: pl.DataFrame) -> None:
        """Counts a part of a table. No patient may be in two parts."""
        self.counts[table, "rows", None] += rows.height
        if rows.is_empty():
            return
        if "patient_id" in rows.columns:
            self.counts[table, "patients", None] += rows["patient_id"].n_unique()
        for column in rows:
            if column.name != "clean_code" and not column.name.startswith("_"):
                self.counts[table, "missing", column.name] += column.null_count()
        if "date" in rows.columns:
            for measure, pick, day in (("first_year", min, rows["date"].min()), ("last_year", max, rows["date"].max())):
                year = day.year  # type: ignore[union-attr]
                self.counts[table, measure, None] = pick(self.counts.get((table, measure, None), year), year)
        if "system" in rows.columns:
            code = "clean_code" if table == "diagnoses" else "code"
            codes = rows.drop_nulls("code").group_by("system", code=code).len()
            self.codes.setdefault(table, []).append(codes)
            for system, count in codes.group_by("system").agg(pl.col("len").sum()).rows():
                self.counts[table, "system", system or "other"] += count
        if "_damage" in rows.columns:
            for damage, count in rows["_damage"].drop_nulls().value_counts().rows():
                self.counts[table, "damaged", damage] += count

    def used_codes(self) -> pl.DataFrame:
        parts = [part.drop("len") for parts in self.codes.values() for part in parts]
        return pl.concat([pl.DataFrame(schema={"system": pl.String, "code": pl.String}), *parts]).drop_nulls().unique()

    def add_unmapped(self, code_maps: pl.DataFrame) -> None:
        """Counts the diagnoses whose code has no translation to ICD-9-CM, and so is analysed as it stands."""
        for part in self.codes.get("diagnoses", []):
            codes = part.rename({"code": "clean_code"})
            mapped = translate(codes.drop_nulls(), code_maps).filter(pl.col("route") != "unmapped")
            for system, count in codes.join(mapped, CODE, "anti").group_by("system").agg(pl.col("len").sum()).rows():
                self.counts["diagnoses", "unmapped", system or "other"] += count

    def frame(self) -> pl.DataFrame:
        rows = [(*key, value) for key, value in self.counts.items() if value or key[1] == "rows"]
        schema = ExtractProfile.blank().drop("site").schema
        return pl.DataFrame(rows, schema=schema, orient="row").sort("table", "measure", "detail")
