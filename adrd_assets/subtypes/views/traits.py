"""A latent trait model: categorical features that depend on a few smooth gradients and on nothing else."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.stats import qmc

from adrd_assets.features.mca import count_levels, one_hot
from adrd_assets.subtypes.views.gradients import MAX_SKEW, bend

MAX_STEPS = 60
MAX_SLOPE = 6.0


@dataclass(frozen=True)
class Traits:
    n_levels: np.ndarray
    slopes: np.ndarray
    """(1 + gradients, levels) each level's log odds: the intercept, then the change along each gradient."""
    shapes: np.ndarray
    """(2, gradients) skew and flatness."""

    def draw(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """(n, features) integer levels."""
        places = bend(rng.uniform(1e-6, 1 - 1e-6, (n, self.shapes.shape[1])), *self.shapes)
        utility = self.slopes[0] + places @ self.slopes[1:] + rng.gumbel(size=(n, self.slopes.shape[1]))
        return np.column_stack([part.argmax(axis=1) for part in np.split(utility, self.n_levels.cumsum()[:-1], axis=1)])


def fit_traits(categories: np.ndarray, scores: np.ndarray) -> Traits:
    """By maximum likelihood over a grid of places, starting from a rough (rows, gradients) guess at each row's."""
    n_levels, n_gradients = count_levels(categories), scores.shape[1]
    indicators = one_hot(categories, n_levels)
    prevalence = np.maximum(indicators.mean(axis=0), 1e-6)
    lean = (scores / scores.std(axis=0)).T @ indicators / len(indicators) / prevalence
    start = np.vstack([np.log(prevalence), 0.7 * lean]).ravel()

    distinct, repeats = np.unique(categories, axis=0, return_counts=True)
    rows, shares = one_hot(distinct, n_levels), repeats / repeats.sum()
    size = 2 ** min(4 + 2 * n_gradients, 10)
    quantiles = qmc.Sobol(n_gradients, scramble=False).random(size) + 0.5 / size
    firsts = n_levels.cumsum() - n_levels

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[: len(start)].reshape(1 + n_gradients, -1), values[len(start) :].reshape(2, -1)

    def misfit(values: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, shapes = unpack(values)
        places = bend(quantiles, *shapes)
        odds = slopes[0] + places @ slopes[1:]
        log_rates = odds - np.repeat(np.logaddexp.reduceat(odds, firsts, axis=1), n_levels, axis=1)
        joint = rows @ log_rates.T
        peak = joint.max(axis=1, keepdims=True)
        joint = np.exp(np.maximum(joint - peak, -50))
        total = joint.sum(axis=1)
        joint *= (shares / total)[:, None]
        surplus = joint.T @ rows - joint.sum(axis=0)[:, None] * np.exp(log_rates)
        pull = surplus @ slopes[1:].T
        nudged = (bend(quantiles, *(shapes + 1e-6 * unit[:, None])) for unit in np.eye(2))
        by_shape = [(pull * (moved - places)).sum(axis=0) / 1e-6 for moved in nudged]
        gradient = np.concatenate([surplus.sum(axis=0), (places.T @ surplus).ravel(), *by_shape])
        return -float(shares @ (peak[:, 0] + np.log(total))), -gradient

    bounds = [(-30, 30)] * len(prevalence) + [(-MAX_SLOPE, MAX_SLOPE)] * lean.size
    bounds += [(-MAX_SKEW, MAX_SKEW)] * n_gradients + [(0, 1)] * n_gradients
    guess = np.r_[start, np.zeros(n_gradients), np.full(n_gradients, 0.3)]
    options = {"maxiter": MAX_STEPS, "ftol": 1e-6}
    found = optimize.minimize(misfit, guess, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return Traits(n_levels, *unpack(found.x))
