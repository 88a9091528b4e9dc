"""Affinity propagation (Frey and Dueck, 2007), with the preference chosen at the elbow of net similarity.

Its messages are quadratic in the number of rows, so they pass between a bounded number of weighted summary points.
All preferences run at once.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from adrd_assets.subtypes.methods.base import Clustering, Points
from adrd_assets.subtypes.methods.elbow import find_elbow
from adrd_assets.subtypes.methods.lloyd import close_gaps, fit_kmeans

_SUMMARY = 100
_DAMPING = 0.7
_MAX_ITERATIONS = 120
_STABLE_ITERATIONS = 12


def affinity(points: Points, *, ks: Sequence[int], seed: int, starts: int = 5) -> Clustering:
    """More than `_SUMMARY` rows are first merged into that many. `starts` serves only to aim the preferences."""
    rng = np.random.default_rng(seed)
    rows, weights = points.coordinates.astype(np.float64), points.weights
    if len(rows) > _SUMMARY:
        merged = fit_kmeans(rows, weights, k=_SUMMARY, starts=1, rng=rng)
        rows, weights = merged.centres, np.bincount(merged.labels, weights)
    # A point that stands for w patients counts w times in the net similarity.
    similarity = -weights[:, None] * cdist(rows, rows, "sqeuclidean")
    ks = sorted({min(k, len(rows)) for k in ks})

    evidence = propagate(similarity, _aim_preferences(rows, weights, ks, starts, rng))
    exemplars = {k: _settle(similarity, own > 0, k) for k, own in zip(ks, evidence, strict=True)}
    net = {k: float(similarity[:, chosen].max(axis=1).sum()) for k, chosen in exemplars.items()}
    k = find_elbow({1: -similarity.sum(axis=0).max()} | {k: -value for k, value in net.items()}, ks)
    labels = cdist(points.coordinates, rows[exemplars[k]], "sqeuclidean").argmin(axis=1)
    return Clustering(close_gaps(labels), {"net_similarity": net})


def propagate(similarity: np.ndarray, preferences: np.ndarray) -> np.ndarray:
    """(preferences, points): above zero where the point is an exemplar, as things stood when the messages stopped."""
    m = len(similarity)
    own, runs = np.arange(m), np.arange(len(preferences))[:, None]
    similar = np.repeat(similarity[None], len(preferences), axis=0)
    similar[:, own, own] = preferences[:, None]
    # Exact ties make the messages oscillate.
    similar *= 1 + 1e-5 * np.random.default_rng(0).random((m, m))
    similar = (similar / (np.abs(similar).max() or 1)).astype(np.float32)
    responsible, available = np.zeros_like(similar), np.zeros_like(similar)
    was_exemplar, n_stable = np.zeros((len(preferences), m), bool), 0
    for _ in range(_MAX_ITERATIONS):
        message = available + similar
        favourite = (runs, own, message.argmax(axis=2))
        first = message[favourite]
        message[favourite] = -np.inf
        second = message[runs, own, message.argmax(axis=2)] if m > 1 else first
        np.subtract(similar, first[..., None], out=message)
        message[favourite] += first - second
        _damp(responsible, message)

        np.maximum(responsible, 0, out=message)
        message[:, own, own] = responsible[:, own, own]
        np.subtract(message.sum(axis=1, keepdims=True), message, out=message)
        support = message[:, own, own]
        np.minimum(message, 0, out=message)
        message[:, own, own] = support
        _damp(available, message)

        evidence = available[:, own, own] + responsible[:, own, own]
        is_exemplar = evidence > 0
        n_stable = n_stable + 1 if (is_exemplar == was_exemplar).all() and is_exemplar.any(axis=1).all() else 0
        was_exemplar = is_exemplar
        if n_stable >= _STABLE_ITERATIONS:
            break
    return evidence


def _damp(old: np.ndarray, new: np.ndarray) -> None:
    old *= _DAMPING
    new *= 1 - _DAMPING
    old += new


def _aim_preferences(
    rows: np.ndarray, weights: np.ndarray, ks: Sequence[int], starts: int, rng: np.random.Generator
) -> np.ndarray:
    """A preference is the price of an exemplar: k come out when it lies between the gains from the kth and the next."""
    needed = sorted({max(k + offset, 1) for k in ks for offset in (-1, 0, 1)})
    cost = {k: fit_kmeans(rows, weights, k=k, starts=starts, rng=rng).inertia for k in needed}
    return np.array([-abs(cost.get(k - 1, 3 * cost[k]) - cost[k + 1]) / 2 for k in ks])


def _settle(similarity: np.ndarray, is_exemplar: np.ndarray, k: int) -> np.ndarray:
    """Exactly k exemplars, whether the messages ended with too many, too few or none."""
    chosen = np.flatnonzero(is_exemplar) if is_exemplar.any() else similarity.sum(axis=0).argmax(keepdims=True)
    while len(chosen) > k:
        among = similarity[:, chosen]
        runner_up, best = np.partition(among, -2, axis=1)[:, -2:].T
        chosen = np.delete(chosen, np.bincount(among.argmax(axis=1), best - runner_up, len(chosen)).argmin())
    while len(chosen) < k:
        best = similarity[:, chosen].max(axis=1, keepdims=True)
        chosen = np.append(chosen, np.maximum(similarity, best).sum(axis=0).argmax())
    # As in the published algorithm, each cluster ends with its most central member as exemplar.
    is_member = similarity[:, chosen].argmax(axis=1) == np.arange(k)[:, None]
    return np.unique(np.where(is_member, is_member @ similarity, -np.inf).argmax(axis=1))
