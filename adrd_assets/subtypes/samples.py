"""From the study's tables to each view's sample."""

import numpy as np
import polars as pl

from adrd_assets.codes.histories import Histories
from adrd_assets.codes.tables import collect_conditions
from adrd_assets.features.matrix import to_categories
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.base import Sample
from adrd_assets.subtypes.views.codes import make_points
from adrd_assets.subtypes.views.features import FeatureSource


def sample_codes(
    icd_embeddings: pl.DataFrame, patient_codes: pl.DataFrame, code_vectors: pl.DataFrame
) -> tuple[Sample, Histories]:
    table = icd_embeddings.sort(PATIENT)
    histories = collect_conditions(patient_codes, code_vectors, table)
    points = make_points(histories, to_matrix(table).astype(np.float64))
    return Sample("icd", histories.patients, points, np.arange(table.height)), histories


def sample_notes(aligned_embeddings: pl.DataFrame) -> Sample:
    table = aligned_embeddings.sort(PATIENT)
    points = Points(to_matrix(table).astype(np.float64), np.ones(table.height))
    return Sample("notes", table.select(PATIENT), points, np.arange(table.height))


def sample_features(
    feature_matrix: pl.DataFrame, feature_levels: pl.DataFrame, features: FeatureSettings, settings: ClusteringSettings
) -> tuple[Sample, FeatureSource]:
    """Its patients have a `role` too. Only the training set is fitted on."""
    patients, categories = to_categories(feature_matrix, feature_levels)
    source = FeatureSource(categories, features.axes, settings.drop_noise_axes)
    train = np.flatnonzero(patients["role"] == "train")
    return Sample("features", patients, source.project(train), train), source
