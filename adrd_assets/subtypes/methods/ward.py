"""Ward's method as a clustering method: one tree, cut at each k, and the cut with the best silhouette."""

from collections.abc import Sequence

import numpy as np

from adrd_assets.codes.mixture import reassign_by_likelihood
from adrd_assets.stats.ward import average_rows, cut_ward, find_nearest
from adrd_assets.subtypes.methods.base import Clustering, Points
from adrd_assets.subtypes.silhouette import SCORED_ROWS, silhouettes

MAX_PASSES = 30


def ward(
    points: Points,
    *,
    ks: Sequence[int],
    seed: int,
    refine: bool = True,
    min_size: float = 1,
    scored_rows: int = SCORED_ROWS,
) -> Clustering:
    """Cluster by Ward's method.

    Ward never revisits a merge, so `refine` runs k-means from each cut and then, where the points carry codes, moves
    patients to the cluster that makes their codes likeliest. A cluster of fewer than `min_size` patients joins its
    neighbours, and the tree is cut deeper to make up the number. One cluster comes back if no k is possible.
    """
    rows, weights = points.coordinates, points.weights
    spare = 4 if min_size > 1 else 0
    depths = range(min(ks), max(ks) + spare + 1)
    cuts: dict[int, np.ndarray] = {}
    scored = weights
    for labels in cut_ward(rows, depths, weights=weights, seed=seed).values():
        large = np.bincount(labels, weights) >= min_size
        k = int(large.sum())
        if k in ks and k not in cuts:
            # Outliers join the nearest cluster, but must sway neither its centre nor the choice of k.
            pull = weights * large[labels]
            scored = scored if cuts else pull
            labels = absorb_small(rows, labels, weights, large)
            cuts[k] = _run_kmeans(rows, labels, pull, min_size) if refine else labels
    if not cuts:
        return Clustering(np.zeros(len(rows), np.intp))
    scores = {"inertia": {k: _sum_squares(rows, labels, weights) for k, labels in cuts.items()}}
    labels = cuts[min(cuts)]
    if len(cuts) > 1:
        widths = scores["silhouette"] = silhouettes(rows, cuts, weights=scored, seed=seed, scored_rows=scored_rows)
        labels = cuts[max(widths, key=widths.__getitem__)]
    if refine and points.held is not None and points.families is not None:
        labels = reassign_by_likelihood(points.held, points.families, labels, min_size=min_size / weights.mean())
    return Clustering(labels, scores)


def _sum_squares(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ ((rows - average_rows(rows, labels, weights)[labels]) ** 2).sum(axis=1))


def absorb_small(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, large: np.ndarray) -> np.ndarray:
    """Labels from 0, after the rows of every cluster that is not `large` have joined the nearest one that is."""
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
