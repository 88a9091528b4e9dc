"""Whether the same clusters come back in resampled and in held-out patients."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeClassifier

from adrd_assets.features.mca import count_levels, one_hot
from adrd_assets.progress import track
from adrd_assets.subtypes.clusterers import Clusterer
from adrd_assets.subtypes.methods.base import Points

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or the like of it on a cluster."""


def cross_count(a: np.ndarray, b: np.ndarray, *, rows: int = 0) -> np.ndarray:
    """How many patients have each pair of labels."""
    height, width = max(a.max() + 1, rows), b.max() + 1
    return np.bincount(a * width + b, minlength=height * width).reshape(height, width)


def measure_stability(
    points: Points,
    labels: np.ndarray,
    clusterer: Clusterer,
    *,
    k: int,
    bootstraps: int,
    seed: int,
    spread: Spread = map,
) -> np.ndarray:
    """Each cluster's mean Jaccard overlap with its best match among a bootstrap sample's clusters (Hennig 2007)."""

    def resample(draw: int) -> tuple[np.ndarray, Any]:
        rng = np.random.default_rng([seed, 2, draw])
        rows, repeats = np.unique(rng.integers(len(labels), size=len(labels)), return_counts=True)
        again = clusterer.cluster(points.take(rows, repeats), seed=seed + draw, k=k, quick=True).labels
        both = cross_count(labels[rows], again, rows=k)
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        return (both / np.maximum(either, 1)).max(axis=1), both.any(axis=1)

    total, times = np.sum(list(track(spread(resample, range(bootstraps)), "Resampling", total=bootstraps)), axis=0)
    return total / np.maximum(times, 1)


def measure_replication(
    train: Points, train_labels: np.ndarray, test: Points, test_labels: np.ndarray, *, seed: int
) -> tuple[float, float]:
    """How far a decision tree taught the training clusters agrees with the test patients' own clusters.

    Returns the share of patients who agree once the clusters are paired off, and the adjusted Rand index.
    """
    known, unknown = train.coordinates, test.coordinates
    if train.categories is not None and test.categories is not None:
        levels = count_levels(train.categories)
        known, unknown = one_hot(train.categories, levels), one_hot(test.categories, levels)
    predicted = DecisionTreeClassifier(min_samples_leaf=3, random_state=seed).fit(known, train_labels).predict(unknown)
    both = cross_count(predicted, test_labels)
    agreement = both[linear_sum_assignment(both, maximize=True)].sum() / len(predicted)
    # With one cluster on both sides the index is 1 by convention, though nothing has been found twice.
    return float(agreement), float(adjusted_rand_score(predicted, test_labels)) if test_labels.any() else 0.0
