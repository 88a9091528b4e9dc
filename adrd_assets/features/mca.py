"""Multiple correspondence analysis (MCA) of weighted rows, from the Burt matrix."""

from dataclasses import dataclass

import numpy as np

_ZERO = 1e-10


@dataclass(frozen=True)
class Mca:
    """Holds nothing about any one patient, so it may go to another site."""

    n_levels: np.ndarray
    """(features,) how many levels each feature had."""
    loadings: np.ndarray
    """(levels of all features, axes) what each level adds to a row's principal coordinates."""
    eigenvalues: np.ndarray
    """Of every axis, kept or not, largest first and uncorrected."""

    def transform(self, categories: np.ndarray) -> np.ndarray:
        """Principal coordinates. A level that the fit never saw, or a negative one, counts as the average."""
        return one_hot(categories, self.n_levels) @ self.loadings

    def count_signals(self, n: int) -> int:
        """The axes stronger than independent features of `n` patients would give, by the Marchenko-Pastur edge."""
        values = self.eigenvalues
        return int((values > values.mean() * (1 + np.sqrt(len(values) / n)) ** 2).sum()) if len(values) else 0

    def count_kept(self, n: int, *, drop_noise: bool) -> int:
        """How many of the fitted axes are clustered."""
        fitted = max(self.loadings.shape[1], 1)
        return min(max(self.count_signals(n), 2), fitted) if drop_noise else fitted


def count_levels(categories: np.ndarray) -> np.ndarray:
    return categories.max(axis=0, initial=0).astype(np.int64) + 1


def one_hot(categories: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """One column per level, feature by feature. A level outside `range(n_levels)` sets none of them."""
    feature = np.repeat(np.arange(len(n_levels)), n_levels)
    level = np.arange(len(feature)) - (np.cumsum(n_levels) - n_levels)[feature]
    return (categories[:, feature] == level).astype(np.float64)


def fit_mca(categories: np.ndarray, weights: np.ndarray, *, axes: int) -> Mca:
    """Fit to (rows, features) integer levels. Fewer than `axes` are kept where the data have fewer."""
    n_levels = count_levels(categories)
    indicators = one_hot(categories, n_levels)
    shares = weights / weights.sum()
    prevalence = shares @ indicators
    # A constant feature would otherwise shrink every eigenvalue without adding anything.
    is_varying = (prevalence > 0) & (prevalence < 1 - _ZERO)
    n_features = max(round(prevalence[is_varying].sum()), 1)
    scale = np.zeros_like(prevalence)
    scale[is_varying] = (n_features * prevalence[is_varying]) ** -0.5

    covariance = (indicators.T * shares) @ indicators - np.outer(prevalence, prevalence)
    values, vectors = np.linalg.eigh(covariance * np.outer(scale, scale))
    order = np.flatnonzero(values > _ZERO)[::-1]
    loadings = vectors[:, order[:axes]] * scale[:, None]
    # An eigenvector's sign is arbitrary. Rounding settles the tie between the two levels of an even split.
    loadings *= np.sign(loadings[np.abs(loadings).round(8).argmax(axis=0), np.arange(loadings.shape[1])])
    return Mca(n_levels, loadings, values[order])
