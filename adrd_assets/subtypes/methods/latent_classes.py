"""Latent class analysis: within a class the features are independent. The lowest BIC chooses k.

All starts climb at once and the worse half is dropped every few steps; the best eighth are finished with SQUAREM
(Varadhan and Roland, 2008). StepMix, the oracle in the tests, is too slow to refit 200 times.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from adrd_assets.features.mca import count_levels, one_hot
from adrd_assets.subtypes.methods.base import Clustering, Points
from adrd_assets.subtypes.methods.lloyd import close_gaps

_STEPS_PER_ROUND = 8
_STARTS_PER_FINALIST = 8
_THOROUGH_STARTS = 32
_MAX_CYCLES = 400
_PATIENCE = 2
_FLOOR = 1e-9


class LatentClasses(NamedTuple):
    labels: np.ndarray
    """Each row's most probable class."""
    log_likelihood: float
    bic: float


def latent_classes(points: Points, *, ks: Sequence[int], seed: int, starts: int = 64) -> Clustering:
    """Larger k are not tried once `_PATIENCE` of them in a row have failed to lower the BIC.

    With 32 `starts` or more the likelihood is climbed to its last digits. A refit, with fewer, stops sooner.
    """
    if points.categories is None:
        raise ValueError("Latent class analysis needs categories")
    model = _Model(points.categories, points.weights)
    fits: dict[int, LatentClasses] = {}
    for k in sorted(ks):
        fits[k] = model.fit(k, starts, np.random.default_rng([seed, k]))
        best = min(fits, key=lambda tried: fits[tried].bic)
        if sum(tried > best for tried in fits) >= _PATIENCE:
            break
    scores = {
        "bic": {k: fit.bic for k, fit in fits.items()},
        "log_likelihood": {k: fit.log_likelihood for k, fit in fits.items()},
    }
    return Clustering(close_gaps(fits[best].labels), scores)


class _Design(NamedTuple):
    """The one-hot rows, factored as `free @ expand`: leaving out each feature's first level halves the arithmetic."""

    free: np.ndarray
    weighted: np.ndarray
    expand: np.ndarray
    shares: np.ndarray

    def step(self, joint: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One EM step from `joint`, (starts, k, 1 + levels): each class's share, then its share with each level.

        Returns the next `joint`, and this one's log-likelihood per patient and unnormalised posterior.
        """
        starts, k, width = joint.shape
        logs = np.log(joint.reshape(-1, width))
        logs[:, 1:] -= logs[:, :1]
        posterior = (logs @ self.expand.T @ self.free).reshape(starts, k, -1)
        peak = posterior.max(axis=1, keepdims=True)
        posterior -= peak
        np.exp(np.maximum(posterior, -40, out=posterior), out=posterior)  # subnormal numbers are very slow
        total = posterior.sum(axis=1, keepdims=True)
        posterior /= total
        counts = posterior.reshape(starts * k, -1) @ self.weighted @ self.expand
        return np.maximum(counts, _FLOOR).reshape(joint.shape), (peak + np.log(total))[:, 0] @ self.shares, posterior


class _Model:
    def __init__(self, categories: np.ndarray, weights: np.ndarray) -> None:
        n_levels = count_levels(categories)
        indicators = one_hot(categories, n_levels)
        is_seen = weights @ indicators > 0
        # The column of ones acts as a feature with one level, whose parameter is the class's share.
        rows = np.column_stack([np.ones(len(weights)), indicators[:, is_seen]])
        feature = np.r_[-1, np.repeat(np.arange(len(n_levels)), n_levels)[is_seen]]
        self.same_feature = (feature[:, None] == feature).astype(np.float64)
        is_first = np.r_[False, feature[1:] != feature[:-1]]
        expand = np.where(is_first, -self.same_feature, np.eye(len(feature)))
        expand[0, is_first] = 1

        self.n = float(weights.sum())
        self.n_free = int((~is_first).sum())
        shares, free = weights / self.n, rows[:, ~is_first]
        self.prevalence = shares @ rows
        self.exact = _Design(np.ascontiguousarray(free.T), free * shares[:, None], expand[~is_first], shares)
        self.quick = _Design(*(part.astype(np.float32) for part in self.exact))

    def fit(self, k: int, starts: int, rng: np.random.Generator) -> LatentClasses:
        guesses = self.prevalence * rng.gamma(4, size=(starts, k, len(self.prevalence)))
        guesses[..., 0] = 1
        joint = self._normalise(guesses).astype(np.float32)
        while len(joint) > max(starts // _STARTS_PER_FINALIST, 1):
            for _ in range(_STEPS_PER_ROUND):
                joint, height, _ = self.quick.step(joint)
            joint = joint[np.argsort(-height, kind="stable")[: len(joint) // 2]]

        is_thorough = starts >= _THOROUGH_STARTS
        finalists = (self._converge(self._normalise(one[None]), 1e-6 if is_thorough else 1e-5) for one in joint)
        best = max(finalists, key=lambda finalist: self.exact.step(finalist)[1][0])
        _, height, posterior = self.exact.step(self._converge(best, 1e-9) if is_thorough else best)
        log_likelihood, n_parameters = float(height[0]) * self.n, k * self.n_free - 1
        bic = float(n_parameters * np.log(self.n) - 2 * log_likelihood)
        return LatentClasses(posterior[0].argmax(axis=0), log_likelihood, bic)

    def _normalise(self, joint: np.ndarray) -> np.ndarray:
        sizes = joint[..., :1] / joint[..., :1].sum(axis=1, keepdims=True)
        return sizes * joint / (joint @ self.same_feature)

    def _converge(self, joint: np.ndarray, tolerance: float) -> np.ndarray:
        previous = -np.inf
        for _ in range(_MAX_CYCLES):
            once, height, _ = self.exact.step(joint)
            if height[0] - previous < tolerance:
                return once
            previous = height[0]
            twice, height_once, _ = self.exact.step(once)
            slope, bend = once - joint, twice - 2 * once + joint
            reach = max(np.sqrt(np.vdot(slope, slope) / max(np.vdot(bend, bend), 1e-300)), 1)
            # A probability that leaps to zero could never come back.
            leap = np.maximum(joint + 2 * reach * slope + reach**2 * bend, twice / 10)
            landed, height_leap, _ = self.exact.step(self._normalise(leap))
            joint = landed if height_leap[0] >= height_once[0] else twice
        return joint
