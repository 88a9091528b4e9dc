"""Each patient's note, matched to the good scans near it."""

from typing import NamedTuple

import polars as pl

from adrd_assets.cohorts.criteria import apply_criteria
from adrd_assets.cohorts.visits import age_at
from adrd_assets.imaging.volumes import SCAN, measure_heads, name_structures, score_quality, sum_regions
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.imaging import ImagingSettings


class Matched(NamedTuple):
    regions: pl.DataFrame
    flow: pl.DataFrame
    exclusions: pl.DataFrame
    remarks: list[str]


def match_scans(
    symptom_counts: pl.DataFrame,
    patients: pl.DataFrame,
    mri_scans: pl.DataFrame,
    mri_volumes: pl.DataFrame,
    mri_qc: pl.DataFrame,
    settings: ImagingSettings,
) -> Matched:
    structures = name_structures(mri_volumes)
    heads = measure_heads(structures)
    people = symptom_counts.rename({"date": "note_date"}).join(patients, on=PATIENT)
    # FreeSurfer gives no quality scores. Where a site does send them, a scan without one is not trusted.
    is_unscored_site = ~pl.col("site").is_in(mri_qc["site"].unique().implode())
    is_near = (pl.col("date") - pl.col("note_date")).dt.total_days().abs() <= settings.max_days
    scans = (
        mri_scans.join(people, on=PATIENT)
        .filter(is_near)
        .join(heads, on=SCAN, how="left")
        .join(score_quality(mri_qc, settings.qc_groups), on=SCAN, how="left")
        .with_columns(age=age_at(pl.col("date")), is_measured=pl.col("head_mm3").is_not_null())
        .with_columns(is_good=pl.col("is_measured") & (pl.col("quality") > settings.min_qc).fill_null(is_unscored_site))
    )
    summary = scans.group_by(PATIENT).agg(pl.col("is_measured", "is_good").any(), pl.col("age").max())
    criteria = {
        "Not labelled to train the symptom model": ~pl.col("is_in_training"),
        f"A scan within {settings.max_days} days of the note": pl.col("is_measured").is_not_null(),
        "Its volumes and head size": pl.col("is_measured"),
        f"A quality score above {settings.min_qc:g}": pl.col("is_good"),
        "Known sex and year of birth": (pl.col("sex") != "unknown") & pl.col("age").is_not_null(),
    }
    candidates = people.join(summary, on=PATIENT, how="left").sort(PATIENT)
    selections = [
        apply_criteria(own, criteria, site=own["site"][0], everyone="A note read for symptoms")
        for own in candidates.partition_by("site")
    ]
    members, flow, exclusions = (pl.concat(tables) for tables in zip(*selections, strict=True))
    good = scans.filter("is_good").join(members, on=PATIENT, how="semi")

    remarks = [
        f"{', '.join(sites)}: {remark}"
        for rule, remark in (
            (is_unscored_site, "there are no quality scores, so no scan was left out for its quality."),
            (pl.col("is_proxy"), "there is no intracranial volume, so head size is the sum of the hemispheres."),
        )
        if (sites := good.filter(rule)["site"].unique().sort().to_list())
    ]
    return Matched(_average(good, sum_regions(structures, settings.regions), settings), flow, exclusions, remarks)


def _average(scans: pl.DataFrame, volumes: pl.DataFrame, settings: ImagingSettings) -> pl.DataFrame:
    is_impaired = pl.any_horizontal((pl.col("domain") == name) & (pl.col(name) > 0) for name in settings.regions)
    return (
        scans.join(volumes, on=SCAN)
        .sort(*PATIENT, "domain", "region", "scan_id")
        .group_by(*PATIENT, "sex", "domain", "region", is_impaired=is_impaired, maintain_order=True)
        .agg(pl.mean("age", "volume_mm3"), share=pl.mean("volume_mm3") / pl.mean("head_mm3"), n_scans=pl.len())
    )
