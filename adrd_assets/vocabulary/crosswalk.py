"""Bringing codes of several systems to ICD-9-CM."""

from functools import cache

import polars as pl

from adrd_assets.vocabulary.codes import CODE, ICD, clean_code, with_prefixes
from adrd_assets.vocabulary.lists import DATA

TARGET = ["target_system", "target_code"]


@cache
def _read_crosswalk() -> pl.DataFrame:
    return pl.read_csv(DATA / "icd10_to_icd9.csv.gz", infer_schema=False)


def icd10_to_icd9(codes: pl.Series) -> pl.DataFrame:
    """`icd10`, `icd9` and `is_parent` for the clean codes that have a translation; a combination code has several.

    A code newer than the crosswalk takes its nearest parent's translation.
    """
    distinct = pl.DataFrame({"clean_code": codes.cast(pl.String).unique()}).with_columns(system=pl.lit("ICD10CM"))
    return (
        with_prefixes(distinct, shortest=3)
        .join(_read_crosswalk(), left_on="prefix", right_on="icd10")
        .filter(pl.col("prefix_length") == pl.col("prefix_length").max().over("clean_code"))
        .select(pl.col("clean_code").alias("icd10"), "icd9", is_parent=pl.col("prefix") != pl.col("clean_code"))
        .drop_nulls("icd9")
        .sort("icd10", "icd9")
    )


def site_targets(code_maps: pl.DataFrame) -> pl.DataFrame:
    """What the site's own vocabulary tables map its SNOMED and Read codes to: ICD-9 if they offer it, else ICD-10."""
    system = pl.col("target_system")
    return (
        code_maps.filter(system.is_in(ICD), ~pl.col("system").is_in(ICD))
        .select("system", system, clean_code="code", target_code=clean_code(pl.col("target_code"), system))
        .drop_nulls()
        .filter((system == "ICD9CM") | (system != "ICD9CM").all().over(CODE))
        .unique()
    )


def translate(codes: pl.DataFrame, code_maps: pl.DataFrame) -> pl.DataFrame:
    """Each distinct code's `target_system` and `target_code`, and the `route` there. An unmapped code stays itself."""
    own = codes.select(CODE).unique().join(site_targets(code_maps), on=CODE, how="left")
    own = own.with_columns(
        is_site_mapped=pl.col("target_code").is_not_null(),
        target_system=pl.coalesce("target_system", "system"),
        target_code=pl.coalesce("target_code", "clean_code"),
    ).with_columns(icd10=pl.when(pl.col("target_system") == "ICD10CM").then("target_code"))
    route = (
        pl.when(pl.col("system") == "ICD9CM")
        .then(pl.lit("as recorded"))
        .when(pl.col("icd9").is_null() & pl.col("target_system").ne_missing("ICD9CM"))
        .then(pl.lit("unmapped"))
        .when("is_site_mapped")
        .then(pl.lit("site's map"))
        .when("is_parent")
        .then(pl.lit("parent code"))
        .otherwise(pl.lit("crosswalk"))
    )
    return (
        own.join(icd10_to_icd9(own["icd10"]), on="icd10", how="left")
        .select(
            *CODE,
            target_system=pl.when(pl.col("icd9").is_null()).then("target_system").otherwise(pl.lit("ICD9CM")),
            target_code=pl.coalesce("icd9", "target_code"),
            route=route,
        )
        .unique()
        .sort(pl.all())
    )
