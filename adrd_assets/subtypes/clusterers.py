"""Each view's methods, set up as the study asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from inspect import signature

import numpy as np

from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.subtypes import methods
from adrd_assets.subtypes.methods.base import Clustering, Method, Points
from adrd_assets.subtypes.methods.ward import absorb_small, ward

# Validation refits each method about 200 times, so it makes do with fewer random starts and silhouette samples.
_QUICK_STARTS = 8
_QUICK_SCORED_ROWS = 500


@dataclass(frozen=True)
class Clusterer:
    method: str
    settings: ClusteringSettings
    min_cell: int

    def cluster(self, points: Points, *, seed: int, k: int | None = None, quick: bool = False) -> Clustering:
        """A label for each row. Without `k`, the method chooses among those that the settings allow."""
        share = self.settings.min_share
        min_size = max(self.min_cell, share * points.weights.sum()) if share else 1
        ks: Sequence[int] = (k,) if k else self.settings.ks
        twin = np.arange(len(points.weights))
        if points.categories is not None:
            packed = np.ascontiguousarray(points.categories, np.int16).view(f"V{2 * points.categories.shape[1]}")
            _, first, twin = np.unique(packed.ravel(), return_index=True, return_inverse=True)
            points = points.take(first, np.bincount(twin, points.weights))
        if not np.ptp(points.coordinates, axis=0).any():
            return Clustering(np.zeros(len(twin), np.intp))
        found = self._choose(min_size, quick)(points, ks=ks, seed=seed)
        large = np.bincount(found.labels, points.weights) >= min_size
        if large.sum() < 2:  # absorbing the small ones would leave nothing to judge
            return Clustering(found.labels[twin], found.scores)
        return Clustering(absorb_small(points.coordinates, found.labels, points.weights, large)[twin], found.scores)

    def _choose(self, min_size: float, quick: bool) -> Method:
        if self.method == "ward":
            exact = partial(ward, refine=self.settings.refine, min_size=min_size)
            return partial(exact, scored_rows=_QUICK_SCORED_ROWS) if quick else exact
        method = getattr(import_module(f"{methods.__name__}.{self.method}"), self.method)
        starts = signature(method).parameters.get("starts")
        return partial(method, starts=min(starts.default, _QUICK_STARTS)) if quick and starts else method


def list_clusterers(view: str, settings: ClusteringSettings, min_cell: int) -> list[Clusterer]:
    """The headline method comes first."""
    names = dict.fromkeys(settings.feature_methods) if view == "features" else ["ward"]
    return [Clusterer(name, settings, min_cell) for name in names]
