"""Symptoms from notes, checked against MRI."""

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.imaging import MriCohortExclusions, MriCohortFlow, MriRegions, MriValidation
from adrd_assets.settings.imaging import ImagingSettings


@step(MriValidation, MriRegions, MriCohortFlow, MriCohortExclusions, group="imaging")
def mri_validation(
    symptom_counts: pl.DataFrame,
    patients: pl.DataFrame,
    mri_scans: pl.DataFrame,
    mri_volumes: pl.DataFrame,
    mri_qc: pl.DataFrame,
    settings: ImagingSettings,
    seed: int,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    if mri_scans.is_empty() or mri_volumes.is_empty():
        raise Unavailable("It needs the tables mri_scans and mri_volumes, which no site sends.")
    if symptom_counts.is_empty():
        raise Unavailable("No symptoms were read from notes.")

    from adrd_assets.imaging.association import associate_regions
    from adrd_assets.imaging.matching import match_scans

    matched = match_scans(symptom_counts, patients, mri_scans, mri_volumes, mri_qc, settings)
    table, remarks = associate_regions(matched.regions, settings, seed=seed)
    if matched.flow.filter(pl.col("position") == pl.max("position"))["n_remaining"].sum() == 0:
        commonest = matched.exclusions["criterion"].mode().sort()[0]
        raise Unavailable(f"No note could be matched to a scan. The criterion failed most often is: {commonest}.")
    if table.is_empty():
        raise Unavailable(" ".join(remarks))
    for remark in matched.remarks + remarks:
        run.remark(remark)
    run.track(metrics={"n_patients": matched.regions.select("site", "patient_id").n_unique()})
    return table, matched.regions, matched.flow, matched.exclusions
