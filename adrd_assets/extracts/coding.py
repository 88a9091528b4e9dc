"""Each row's code system and clean code, worked out once for each distinct code."""

from datetime import date

import polars as pl

from adrd_assets.extracts.damage import find_damage
from adrd_assets.extracts.staging import EXTRACT
from adrd_assets.extracts.values import DRUG_SYSTEMS, match_name, per_distinct
from adrd_assets.vocabulary.codes import clean_code, infer_system


def plan_mending(diagnoses: pl.LazyFrame) -> pl.DataFrame:
    """EXTRACT, `code` and `system` as recorded of each damaged code, with its `_mended` form and its `_damage`."""
    distinct = diagnoses.select(EXTRACT, "code", "system").unique().collect(engine="streaming").drop_nulls("code")
    may_be_number = infer_system(pl.lit("401.9"), pl.col("system"), pl.lit(date.min)).is_in(["ICD9CM", "SNOMED"])
    distinct = distinct.filter(may_be_number)
    found = [
        (extract, code, *how)
        for (extract,), own in distinct.group_by(EXTRACT)
        for code, how in find_damage(own["code"].to_list()).items()
    ]
    schema = {EXTRACT: pl.UInt32, "code": pl.String, "_mended": pl.String, "_damage": pl.String}
    return distinct.join(pl.DataFrame(found, schema=schema, orient="row"), [EXTRACT, "code"])


def code_diagnoses(rows: pl.DataFrame, mending: pl.DataFrame) -> pl.DataFrame:
    """Replaces `system` as recorded by ours, and adds `clean_code`, and `_damage` if any code has some."""
    if mending.is_empty():
        return _add_systems(rows)
    rows = rows.join(mending, [EXTRACT, "code", "system"], "left", nulls_equal=True, maintain_order="left")
    return _add_systems(rows.with_columns(code=pl.coalesce("_mended", "code"))).with_columns(rows["code"])


def _add_systems(rows: pl.DataFrame) -> pl.DataFrame:
    code, stated = pl.col("code"), pl.col("system")
    eras = {"_early": date.min, "_late": date.max}
    distinct = rows.select("code", "system").unique()
    for era, day in eras.items():
        distinct = distinct.with_columns(infer_system(code, stated, pl.lit(day)).alias(era))
    distinct = distinct.with_columns(clean_code=clean_code(code, pl.col("_early")))
    rows = rows.join(distinct, ["code", "system"], "left", nulls_equal=True, maintain_order="left")
    dated = rows["_early"].ne_missing(rows["_late"]).arg_true()
    redone = rows[dated].with_columns(system=infer_system(code, stated, pl.col("date")))
    redone = redone.with_columns(clean_code=clean_code(code, stated))
    return rows.drop(*eras).with_columns(
        rows["_early"].scatter(dated, redone["system"]).alias("system"),
        rows["clean_code"].scatter(dated, redone["clean_code"]),
    )


def code_medications(rows: pl.DataFrame) -> pl.DataFrame:
    """The system as stated; else as an ATC or NDC code's shape shows. A bare number may be any local code."""
    stated = per_distinct(rows["system"], lambda word: match_name(word, DRUG_SYSTEMS))
    shaped = (
        pl.when(pl.col("code").str.contains(r"^[A-V]\d\d[A-Z]([A-Z](\d\d)?)?$"))
        .then(pl.lit("ATC"))
        .when(pl.col("code").str.contains(r"^(\d{11}|\d{4,5}-\d{3,4}-\d\d?)$"))
        .then(pl.lit("NDC"))
    )
    system = pl.when(pl.col("system").is_null()).then(shaped).otherwise(pl.lit(stated))
    code = pl.col("code").str.replace(r"^(\d+)\.0$", "${1}")
    return rows.with_columns(code, system=pl.when(code.is_not_null()).then(system))
