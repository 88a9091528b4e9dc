"""From the study's tables to each view's trial."""

from dataclasses import replace

import numpy as np
import polars as pl

from adrd_assets.codes.histories import Histories
from adrd_assets.codes.tables import read_given
from adrd_assets.features.split import split_patients
from adrd_assets.notes import alignment
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.settings.codes import CodeSettings
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.subtypes.validation.judge import UNSPECIFIED, Trial
from adrd_assets.subtypes.views.base import Sample
from adrd_assets.subtypes.views.codes import CodeSource
from adrd_assets.subtypes.views.features import FeatureSource
from adrd_assets.subtypes.views.notes import NoteSource, make_points

TEST_SHARE = 0.25


def gather_context(
    cohort: pl.DataFrame, patients: pl.LazyFrame, patient_codes: pl.DataFrame, note_embeddings: pl.DataFrame
) -> pl.DataFrame:
    """Each cohort patient's confounders, diagnosis and practice."""
    sizes = patient_codes.group_by(PATIENT).agg(pl.sum("n_records"), n_codes=pl.len())
    return (
        cohort.select(*PATIENT, "sex", "diagnosis")
        .join(patients.select(*PATIENT, "practice_id").collect(), on=PATIENT, how="left")
        .join(sizes, on=PATIENT, how="left")
        .join(note_embeddings.select(*PATIENT, "provider", "n_chars"), on=PATIENT, how="left")
        .with_columns(pl.col("n_records", "n_codes").fill_null(0))
    )


def try_codes(sample: Sample, histories: Histories, context: pl.DataFrame, settings: CodeSettings, seed: int) -> Trial:
    context = _line_up(sample, context)
    source = CodeSource(histories, settings.pooling, read_given(histories.codes, settings))
    return Trial(sample, source, context, _set_aside(context, seed))


def try_notes(
    sample: Sample, note_embeddings: pl.DataFrame, context: pl.DataFrame, settings: NoteSettings, seed: int
) -> Trial:
    context, notes = _line_up(sample, context), _line_up(sample, note_embeddings)
    vectors, providers = to_matrix(notes), notes["provider"].rank("dense").to_numpy()

    def align(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return alignment.fit(vectors, providers[rows], settings=settings, seed=seed).coordinates.astype(np.float64)

    sample = replace(sample, points=make_points(vectors, sample.points.coordinates))
    return Trial(sample, NoteSource(vectors, align), context, _set_aside(context, seed))


def try_features(
    sample: Sample, source: FeatureSource, feature_cohort: pl.DataFrame, context: pl.DataFrame, held_out: str
) -> Trial:
    own = feature_cohort.select(*PATIENT, "sex", "n_codes")
    own = own.join(context.select(*PATIENT, "provider", "n_chars"), on=PATIENT, how="left")
    roles = sample.patients["role"]
    test_sets = {f"held-out {held_out}": roles == "test", UNSPECIFIED: roles == "unspecified"}
    return Trial(sample, source, _line_up(sample, own), {name: np.flatnonzero(on) for name, on in test_sets.items()})


def _line_up(sample: Sample, table: pl.DataFrame) -> pl.DataFrame:
    return sample.patients.select(PATIENT).join(table, on=PATIENT, how="left", maintain_order="left")


def _set_aside(context: pl.DataFrame, seed: int) -> dict[str, np.ndarray]:
    roles, held_out = split_patients(context.with_columns(diagnosis=pl.lit("AD")), share=TEST_SHARE, seed=seed)
    return {
        f"held-out {held_out}": np.flatnonzero(roles == "test"),
        UNSPECIFIED: np.flatnonzero(context["diagnosis"] == "unspecified"),
    }
