"""The mean silhouette width (Rousseeuw 1987), weighted and linear in memory."""

from collections.abc import Mapping

import numpy as np

from adrd_assets.stats.neighbours import BLOCK_CELLS

SCORED_ROWS = 2_000
"""Past this many rows, a sample is scored against all the others. The standard error is then under 0.01."""


def silhouettes(
    rows: np.ndarray,
    cuts: Mapping[int, np.ndarray],
    *,
    weights: np.ndarray | None = None,
    seed: int = 0,
    scored_rows: int = SCORED_ROWS,
) -> dict[int, float]:
    """The mean silhouette of each labelling in `cuts`. All share one pass over the distances."""
    if not cuts:
        return {}
    n = len(rows)
    weights = np.ones(n) if weights is None else np.asarray(weights, np.float64)
    scored, say = np.arange(n), weights
    if n > scored_rows:
        draws = np.random.default_rng(seed).choice(n, scored_rows, p=weights / weights.sum())
        scored, say = np.unique(draws, return_counts=True)

    labellings = [np.unique(labels, return_inverse=True)[1] for labels in cuts.values()]
    edges = np.cumsum([0, *(labels.max() + 1 for labels in labellings)])
    members = np.zeros((n, edges[-1]), np.float32)
    for labels, edge in zip(labellings, edges, strict=False):
        members[np.arange(n), edge + labels] = weights
    sums = _sum_distances(rows, scored, members)
    return {
        key: float(np.average(_widths(sums[:, low:high], labels[scored], np.bincount(labels, weights)), weights=say))
        for key, labels, low, high in zip(cuts, labellings, edges, edges[1:], strict=False)
    }


def silhouette(rows: np.ndarray, labels: np.ndarray, *, weights: np.ndarray | None = None, seed: int = 0) -> float:
    """From -1 to 1; 0 where there is only one cluster."""
    return silhouettes(rows, {0: labels}, weights=weights, seed=seed)[0]


def _sum_distances(rows: np.ndarray, scored: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each scored row's total distance to the members of each cluster."""
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    squares, ones = (centred**2).sum(axis=1), np.ones(len(rows))
    left = np.column_stack([-2 * centred[scored], squares[scored], ones[scored]])
    right = np.column_stack([centred, ones, squares])
    sums = np.zeros((len(scored), members.shape[1]))
    step = max(32, BLOCK_CELLS // len(scored))
    for start in range(0, len(rows), step):
        distances = np.abs(left @ right[start : start + step].T, dtype=np.float32)
        sums += np.sqrt(distances, out=distances) @ members[start : start + step]
    return sums


def _widths(sums: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    if len(sizes) < 2:
        return np.zeros(len(labels))
    own = np.arange(len(labels)), labels
    others = sizes[labels] - 1
    within = sums[own] / np.where(others > 0, others, 1)
    means = sums / sizes
    means[own] = np.inf
    between = means.min(axis=1)
    return np.where(others > 0, (between - within) / np.maximum(np.maximum(within, between), 1e-30), 0)
