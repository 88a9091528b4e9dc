"""The view of clinical features."""

from dataclasses import dataclass

import numpy as np

from adrd_assets.features.mca import fit_mca
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.base import DrawNull
from adrd_assets.subtypes.views.traits import fit_traits

MAX_GRADIENTS = 5


@dataclass(frozen=True)
class FeatureSource:
    categories: np.ndarray
    """(patients, features) integer levels."""
    axes: int
    drop_noise_axes: bool

    def reduce(self, rows: np.ndarray) -> Points:
        return self._reduce(self.categories[rows])

    def fit_null(self, rows: np.ndarray, rng: np.random.Generator) -> DrawNull:
        """From the smooth gradients that explain the features best."""
        categories = self.categories[rows]
        mca = fit_mca(categories, np.ones(len(rows)), axes=MAX_GRADIENTS)
        traits = fit_traits(categories, mca.transform(categories)[:, : max(mca.count_signals(len(rows)), 1)])
        return lambda rng: self._reduce(traits.draw(len(rows), rng))

    def project(self, rows: np.ndarray) -> Points:
        """Every patient, on axes fitted to these."""
        return self._reduce(self.categories[rows], self.categories)

    def _reduce(self, fitted: np.ndarray, placed: np.ndarray | None = None) -> Points:
        placed = fitted if placed is None else placed
        mca = fit_mca(fitted, np.ones(len(fitted)), axes=self.axes)
        coordinates = mca.transform(placed) if mca.loadings.size else np.zeros((len(placed), 1))
        kept = mca.count_kept(len(fitted), drop_noise=self.drop_noise_axes)
        return Points(coordinates[:, :kept], np.ones(len(placed)), placed)
