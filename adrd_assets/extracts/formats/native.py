"""Our own layout, and the mappings of study.yaml, which are departures from it."""

import polars as pl

from adrd_assets.extracts.feeds import Feed, Lookup, first
from adrd_assets.extracts.sources.base import squash
from adrd_assets.settings.extracts import COLUMNS, Mapping

NEEDS = {
    "patients": ("patient_id", "birth_date|birth_year", "sex"),
    "deaths": ("patient_id", "death_date"),
    "diagnoses": ("patient_id", "date", "code"),
    "encounters": ("patient_id", "date"),
    "notes": ("patient_id", "note_id", "date", "text"),
    "medications": ("patient_id", "date", "name|code"),
    "scores": ("patient_id", "date", "test", "value"),
    "events": ("patient_id", "date", "event"),
    "mri_scans": ("patient_id", "scan_id", "date"),
}
EPIC_SEXES: dict[str, str | None] = {"1": "female", "2": "male"}
"""Clarity's SEX_C is the reverse of the international standard."""


def _names(table: str) -> tuple[str, str]:
    return table, "diagnosis" if table == "diagnoses" else table.removesuffix("s")


FEEDS = [Feed(table, _names(table), {name: name for name in COLUMNS[table]}, NEEDS[table]) for table in COLUMNS]


def feed_from_mapping(table: str, mapping: Mapping) -> Feed:
    columns = {name: first(*map(_exactly, mapping.columns.get(name, [name]))) for name in COLUMNS[table]}
    columns |= {name: pl.lit(value) for name, value in mapping.constants.items()}
    is_epic = [squash(name) for name in mapping.columns.get("sex", [])] == ["sexc"]
    for name, meanings in {**({"sex": EPIC_SEXES} if is_epic else {}), **mapping.values}.items():
        coded = {code.lower(): meaning for code, meaning in meanings.items()}
        key = columns[name].str.to_lowercase()
        key = pl.when(key.is_in(list(coded))).then(key).otherwise(key.str.strip_suffix(".0"))
        columns[name] = key.replace_strict(coded, default=columns[name], return_dtype=pl.String)
    filled = {*mapping.columns, *mapping.constants, *(["code"] if mapping.wide else [])}
    if table == "diagnoses" and "name" in filled:
        filled.add("code")
    if table == "notes" and "note_id" not in filled:
        filled.add("note_id")
        columns["note_id"] = first("note_id", _made_up_id(columns))
    lookups = tuple(
        Lookup(tuple(join.files), join.key, {c: c for c in join.columns if c != join.key}, by=join.key.lstrip("^_"))
        for join in mapping.joins
    )
    joined = {name for lookup in lookups for name in lookup.columns}
    named = [*(name for names in mapping.columns.values() for name in names), *mapping.where]
    needs = [need for need in NEEDS[table] if not filled & set(need.split("|"))]
    needs += [name for name in (*named, *(join.key for join in mapping.joins)) if name not in joined]
    kept = [
        _exactly(name).str.to_lowercase().is_in([v.lower() for v in values]) for name, values in mapping.where.items()
    ]
    return Feed(
        table,
        _names(table),
        columns,
        tuple(needs),
        where=pl.all_horizontal(kept) if kept else None,
        lookups=lookups,
        patterns=tuple(mapping.files or ()),
        wide=tuple(mapping.wide or ()),
        date_format=mapping.date_format,
        format="mapped",
    )


def _exactly(name: str) -> pl.Expr:
    # Polars would take ^...$ for a pattern, and _row is ours; matching ignores such marks anyway.
    return pl.col(name.lstrip("^_"))


def _made_up_id(columns: dict[str, pl.Expr]) -> pl.Expr:
    """For notes that come without an id: the same note gets the same one in every extract."""
    return pl.concat_str(columns["patient_id"], columns["date"], columns["text"], separator="|").hash().cast(pl.String)
