"""The tables `clusters` and `cluster_criteria`."""

import numpy as np
import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import ClusterCriteria, Clusters
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.subtypes.clusterers import list_clusterers
from adrd_assets.subtypes.placement.designs import choose_feature_terms, design_features
from adrd_assets.subtypes.placement.placer import fit_placer
from adrd_assets.subtypes.views.base import Sample, sample_rows

MIN_PATIENTS = 20
FITTED_FEATURES = 20_000
"""A larger training set's features are clustered on a sample of this size, and the rest are placed."""


def count_needed(settings: ClusteringSettings, min_cell: int) -> int:
    """The fewest patients that can be clustered."""
    return max(MIN_PATIENTS, (settings.k or 2) * (min_cell if settings.min_share else 1))


def cluster_sample(
    sample: Sample,
    settings: ClusteringSettings,
    *,
    min_cell: int,
    seed: int,
    feature_matrix: pl.DataFrame | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every method's clusters and criteria. A method that cannot split the patients is left out.

    With `feature_matrix`, the other patients with Alzheimer's disease are placed in the clusters too.
    """
    clusters, criteria = [Clusters.blank()], [ClusterCriteria.blank()]
    fitted = sample.fitted if feature_matrix is None else sample_rows(sample.fitted, FITTED_FEATURES, seed)
    patients = sample.patients[fitted].select(PATIENT)
    if feature_matrix is not None:
        others = sample.patients.filter(pl.col("role") != "unspecified")
        test = others.join(patients, on=PATIENT, how="anti", maintain_order="left").select(PATIENT)
        terms = choose_feature_terms(feature_matrix, 1)
        known, unknown = (design_features(feature_matrix, each, terms) for each in (patients, test))
        patients = pl.concat([patients, test])
    for clusterer in list_clusterers(sample.view, settings, min_cell):
        found = clusterer.cluster(sample.points.take(fitted), seed=seed)
        labels = found.labels
        if not labels.any():
            continue
        if feature_matrix is not None:
            labels = np.r_[labels, fit_placer(known, labels, seed=seed).place(unknown).cluster]
        names = {"view": pl.lit(sample.view), "method": pl.lit(clusterer.method)}
        numbered = patients.with_columns(**names, cluster=number_by_size(labels), is_headline=len(clusters) == 1)
        clusters.append(numbered.sort(PATIENT).select(clusters[0].columns))
        scores = [(name, k, float(value)) for name, by_k in found.scores.items() for k, value in sorted(by_k.items())]
        table = pl.DataFrame(scores, schema={"criterion": pl.String, "k": pl.Int64, "value": pl.Float64}, orient="row")
        table = table.with_columns(**names, is_chosen=pl.col("k") == labels.max() + 1)
        criteria.append(table.select(criteria[0].columns))
    return pl.concat(clusters), pl.concat(criteria)


def number_by_size(labels: np.ndarray) -> np.ndarray:
    """1 for the largest cluster. Of two the same size, the one with the earlier row comes first."""
    _, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.lexsort((first, -sizes)).argsort()[inverse] + 1
