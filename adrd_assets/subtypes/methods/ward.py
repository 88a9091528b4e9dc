"""Ward's method as a clustering method: one tree, cut at each k, and the cut with the best silhouette."""

from collections.abc import Sequence

import numpy as np

from adrd_assets.subtypes.methods.base import Clustering, Points
from adrd_assets.subtypes.silhouette import silhouettes
from adrd_assets.subtypes.ward import EXACT_ROWS, average_rows, cut_ward, find_nearest

MAX_PASSES = 30


def ward(
    points: Points,
    *,
    ks: Sequence[int],
    seed: int,
    refine: bool = True,
    min_size: float = 1,
    exact_rows: int = EXACT_ROWS,
) -> Clustering:
    """Cluster by Ward's method.

    Ward never revisits a merge, so `refine` runs k-means from each cut. A cluster of fewer than `min_size` patients
    joins its neighbours, and the tree is cut deeper to make up the number. One cluster comes back if no k is possible.
    """
    rows, weights = points.coordinates, points.weights
    spare = 4 if min_size > 1 else 0
    depths = range(min(ks), max(ks) + spare + 1)
    cuts: dict[int, np.ndarray] = {}
    scored = weights
    for labels in cut_ward(rows, depths, weights=weights, seed=seed, exact_rows=exact_rows).values():
        large = np.bincount(labels, weights) >= min_size
        k = int(large.sum())
        if k in ks and k not in cuts:
            # Outliers join the nearest cluster, but must sway neither its centre nor the choice of k.
            pull = weights * large[labels]
            scored = scored if cuts else pull
            labels = _absorb_small(rows, labels, weights, large)
            cuts[k] = _run_kmeans(rows, labels, pull, min_size) if refine else labels
    if not cuts:
        return Clustering(np.zeros(len(rows), np.intp))
    widths = silhouettes(rows, cuts, weights=scored, seed=seed)
    spread = {
        k: float(weights @ ((rows - average_rows(rows, c, weights)[c]) ** 2).sum(axis=1)) for k, c in cuts.items()
    }
    return Clustering(cuts[max(widths, key=widths.__getitem__)], {"silhouette": widths, "inertia": spread})


def _absorb_small(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, large: np.ndarray) -> np.ndarray:
    if large.all():
        return labels
    nearest = find_nearest(rows, average_rows(rows, labels, weights)[large])
    return np.where(large[labels], (np.cumsum(large) - 1)[labels], nearest)


def _run_kmeans(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, min_size: float) -> np.ndarray:
    """Lloyd's passes, which stop short of leaving a cluster too small."""
    k = labels.max() + 1
    for _ in range(MAX_PASSES):
        moved = find_nearest(rows, average_rows(rows, labels, weights))
        if np.bincount(moved, weights, minlength=k).min() < min_size:
            break
        settled = weights[moved != labels].sum() <= weights.sum() / 1000
        labels = moved
        if settled:
            break
    return labels
