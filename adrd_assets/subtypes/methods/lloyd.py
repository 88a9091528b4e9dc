"""Weighted k-means with every start advanced at once.

Validation refits each method some 200 times, and scikit-learn's cost per start makes that too slow
(`benchmarks/methods.py`). It is the oracle in the tests.
"""

from typing import NamedTuple

import numpy as np

_MAX_ITERATIONS = 300
_TOLERANCE = 1e-4
_MAX_CELLS = 2**20  # starts × k × rows in one batch: bounds memory, and stays near the processor's cache


class Partition(NamedTuple):
    labels: np.ndarray
    """From 0, with none skipped. There are fewer than k only where there are fewer than k distinct rows."""
    centres: np.ndarray
    inertia: float
    """The weighted sum of squared distances to the centres."""


def fit_kmeans(rows: np.ndarray, weights: np.ndarray, *, k: int, starts: int, rng: np.random.Generator) -> Partition:
    """The best of `starts` runs of Lloyd's algorithm from k-means++ seeds."""
    if k == 1:
        return partition_by(np.zeros(len(rows), np.intp), rows, weights)
    shares = weights / weights.sum()
    centred = rows - shares @ rows
    spread = np.sqrt(shares @ (centred**2).sum(axis=1)) or 1.0
    # With a column of ones, one product gives all distances and another all sums and sizes.
    padded = np.column_stack([centred / spread, np.ones(len(rows))]).astype(np.float32)
    shares = shares.astype(np.float32)

    batch = max(_MAX_CELLS // (k * len(rows)), 1)
    runs = [
        _iterate(padded, shares, _seed_centres(padded, shares, k, min(batch, starts - done), rng))
        for done in range(0, starts, batch)
    ]
    centres, _ = min(runs, key=lambda run: run[1])
    return partition_by((padded @ _as_planes(centres).T).argmin(axis=1), rows, weights)


def partition_by(labels: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Partition:
    labels = close_gaps(labels)
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights
    centres = members @ rows / np.maximum(members.sum(axis=1), 1e-300)[:, None]
    return Partition(labels, centres, float((weights @ (rows - centres[labels]) ** 2).sum()))


def close_gaps(labels: np.ndarray) -> np.ndarray:
    """Renumber so that no label is unused."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def _as_planes(centres: np.ndarray) -> np.ndarray:
    """Times a padded row, gives the squared distance less the row's own squared length."""
    return np.concatenate([-2 * centres, (centres**2).sum(axis=-1, keepdims=True)], axis=-1)


def _seed_centres(padded: np.ndarray, shares: np.ndarray, k: int, starts: int, rng: np.random.Generator) -> np.ndarray:
    rows = padded[:, :-1]
    planes, chosen = _as_planes(rows), np.empty((starts, k), np.intp)
    lengths = planes[:, -1].copy()
    nearest = np.ones((starts, len(rows)), np.float32)
    for j, draws in enumerate(rng.random((k, starts, 1), np.float32)):
        cumulative = np.cumsum(nearest * shares, axis=1)
        chosen[:, j] = (cumulative > draws * cumulative[:, -1:]).argmax(axis=1)
        distances = np.maximum(planes[chosen[:, j]] @ padded.T + lengths, 0)
        nearest = np.minimum(nearest, distances) if j else distances
    return rows[chosen]


def _iterate(padded: np.ndarray, shares: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    """The best start's centres, and its inertia as a share of the total."""
    n, width = padded.shape
    k = centres.shape[1]
    columns, weighted = np.ascontiguousarray(padded.T), padded * shares[:, None]
    inertia = np.full(len(centres), np.inf)
    moving = np.arange(len(centres))
    for _ in range(_MAX_ITERATIONS):
        current = centres[moving]
        distances = (_as_planes(current).reshape(-1, width) @ columns).reshape(-1, k, n)
        nearest = distances.min(axis=1, keepdims=True)
        # Far faster than argmin. A tied row pulls on both centres for a step.
        np.equal(distances, nearest, out=distances, casting="unsafe")
        sums = (distances.reshape(-1, n) @ weighted).reshape(-1, k, width)
        centres[moving] = np.divide(sums[..., :-1], sums[..., -1:], out=current, where=sums[..., -1:] > 0)
        reached = 1 + nearest[:, 0] @ shares
        is_improving = inertia[moving] - reached > _TOLERANCE * np.abs(reached)
        inertia[moving] = reached
        moving = moving[is_improving]
        if not len(moving):
            break
    return centres[inertia.argmin()], float(inertia.min())
