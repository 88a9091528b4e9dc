"""Each patient's diagnoses other than dementia, in one vocabulary."""

from typing import NamedTuple

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.canonical import CodeMaps
from adrd_assets.vocabulary.codes import CODE, ICD, OTHER, code_key
from adrd_assets.vocabulary.crosswalk import TARGET, translate
from adrd_assets.vocabulary.dementia import NONE, Definitions, label_listed_codes, label_records

DEMENTIA = "dementia"
PATIENTS_AT_ONCE = 50_000
"""Sorting their codes takes about a gigabyte."""
_ROUTE = ["site", "system", "route"]


class CountedCodes(NamedTuple):
    patient_codes: pl.DataFrame
    coverage: pl.DataFrame


def _plan_routes(codes: pl.DataFrame, definitions: Definitions, code_maps: pl.DataFrame, to_icd9: bool) -> pl.DataFrame:
    """Each distinct code's keys and route. The crosswalk both loses dementia codes and makes new ones (F06.8)."""
    if to_icd9:
        routes = translate(codes, code_maps)
    else:
        routes = codes.with_columns(target_system="system", target_code="clean_code", route=pl.lit("as recorded"))
    targets = routes.select(system="target_system", clean_code="target_code")
    listed = label_listed_codes(pl.concat([codes, targets]), definitions).filter(pl.col("label") != NONE)
    banned = listed.select(code_key(pl.col("clean_code"), pl.col("system"))).to_series().implode()
    code, recorded_as = (code_key(pl.col(value), pl.col(system)) for system, value in (TARGET, CODE))
    is_dementia = code.is_in(banned) | recorded_as.is_in(banned)
    route = pl.when(is_dementia).then(pl.lit(DEMENTIA)).otherwise("route")
    planned = routes.select(*CODE, code=code, recorded_as=recorded_as, route=route).sort(pl.all())
    return planned.unique([*CODE, "code"], keep="first", maintain_order=True)


def count_codes(
    diagnoses: pl.LazyFrame,
    patients: pl.DataFrame,
    definitions: Definitions,
    *,
    code_maps: pl.DataFrame | None = None,
    to_icd9: bool = True,
    until: str | None = None,
) -> CountedCodes:
    """The `patient_codes` and `code_coverage` of `patients`, without dementia or mild cognitive impairment.

    `until` names a date column of `patients`; records after that day are left out.
    """
    code_maps = CodeMaps.blank() if code_maps is None else code_maps
    wanted = patients.select(*PATIENT, *([pl.col(until).alias("last_day")] if until else [])).unique().sort(PATIENT)
    parts = []
    for some in list(wanted.iter_slices(PATIENTS_AT_ONCE)) or [wanted]:
        # The range lets the scan skip the other patients' rows.
        in_range = pl.col("patient_id").is_between(pl.lit(some["patient_id"].min()), pl.lit(some["patient_id"].max()))
        records = diagnoses.filter(in_range).drop_nulls("clean_code").join(some.lazy(), on=PATIENT)
        if until:
            records = records.filter(pl.col("date") <= pl.col("last_day"))
        parts.append(_count_records(records, definitions, code_maps, to_icd9))
    patient_codes, coverage = (pl.concat(tables) for tables in zip(*parts, strict=True))
    return CountedCodes(patient_codes, coverage.group_by(_ROUTE).sum().sort(_ROUTE))


def _count_records(
    records: pl.LazyFrame, definitions: Definitions, code_maps: pl.DataFrame, to_icd9: bool
) -> CountedCodes:
    # An ICD code says what it is: G20 stays Parkinson's disease whatever name it was given.
    is_named_dementia = pl.col("kind").is_not_null() & ~pl.col("system").is_in(ICD)
    counts = (
        label_records(records, definitions, code_maps=code_maps)
        .with_columns(pl.col("system").fill_null(OTHER))
        .group_by(*PATIENT, *CODE, is_named_dementia=is_named_dementia)
        .agg(n_records=pl.len().cast(pl.Int64), first_date=pl.col("date").min())
        .collect(engine="streaming")
    )
    routes = _plan_routes(counts.select(CODE).unique(), definitions, code_maps, to_icd9)
    routed = counts.join(routes, on=CODE).with_columns(
        route=pl.when("is_named_dementia").then(pl.lit(DEMENTIA)).otherwise("route")
    )
    patient_codes = (
        routed.filter(pl.col("route") != DEMENTIA)
        .sort(*PATIENT, "code", -pl.col("n_records"), "recorded_as")
        .group_by(*PATIENT, "code", maintain_order=True)
        .agg(pl.col("n_records").sum(), pl.col("first_date").min(), pl.col("recorded_as").first())
    )
    # A combination code counts once, under the first of its parts' routes.
    first_parts = routes.sort("route", "code").unique(CODE, keep="first").select(*CODE, "code")
    coverage = (
        routed.join(first_parts, on=[*CODE, "code"], how="semi")
        .group_by(_ROUTE)
        .agg(pl.col("n_records").sum(), n_patients=pl.col("patient_id").n_unique().cast(pl.Int64))
    )
    return CountedCodes(patient_codes, coverage)
