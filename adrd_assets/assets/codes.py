"""Diagnosis histories as vectors."""

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.codes import CodeVectors
from adrd_assets.schemas.embeddings import IcdEmbeddings
from adrd_assets.settings.codes import CodeSettings


@step(CodeVectors, group="codes")
def code_vectors(patient_codes: pl.DataFrame, settings: CodeSettings, run: Run) -> pl.DataFrame:
    from adrd_assets.codes.tables import fit_code_vectors
    from adrd_assets.schemas.vectors import to_matrix

    if patient_codes.is_empty():
        raise Unavailable("No patient in the cohort has a diagnosis code other than dementia.")
    table = fit_code_vectors(patient_codes, settings)
    vectors = to_matrix(table)
    run.track(metrics={"dimensions": vectors.shape[1]})
    if settings.vectors and (missing := 1 - vectors.any(axis=1).mean()):
        run.remark(
            f"{missing:.0%} of the cohort's codes have no relative in the file of code vectors, and are ignored."
        )
    return table


@step(IcdEmbeddings, group="codes", per="site")
def icd_embeddings(
    cohort: pl.DataFrame, patient_codes: pl.DataFrame, code_vectors: pl.DataFrame, settings: CodeSettings
) -> pl.DataFrame:
    from adrd_assets.codes.tables import embed_cohort

    if cohort.is_empty() or code_vectors.is_empty():
        return IcdEmbeddings.blank()
    return embed_cohort(cohort, patient_codes, code_vectors, settings.pooling)
