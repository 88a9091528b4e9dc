"""The view of notes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adrd_assets.stats.axes import find_principal_axes
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.base import DrawNull
from adrd_assets.subtypes.views.gradients import draw_gradients, match_shapes

SHAPED_AXES = 8
STRAIGHT_AXES = 20


def make_points(vectors: np.ndarray, coordinates: np.ndarray) -> Points:
    """Unit length and UMAP both tear a gradient apart, so the points carry a linear likeness to seek gaps in."""
    rows = vectors - vectors.mean(axis=0, dtype=np.float64)
    scores = rows @ find_principal_axes(rows, min(STRAIGHT_AXES, max(2, len(rows) // 10)))
    return Points(coordinates, np.ones(len(rows)), straight=scores @ np.linalg.lstsq(scores, coordinates)[0])


@dataclass(frozen=True)
class NoteSource:
    vectors: np.ndarray
    """(patients, dimensions) as the encoder gave them."""
    align: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Fits the whole reduction to (vectors, their rows in the sample) and returns their coordinates."""

    def reduce(self, rows: np.ndarray) -> Points:
        return make_points(self.vectors[rows], self.align(self.vectors[rows], rows))

    def fit_null(self, rows: np.ndarray, rng: np.random.Generator) -> DrawNull:
        """One cloud with the vectors' covariance and margins, as skewed or as flat as they are on its longest axes."""
        vectors = self.vectors[rows]
        scores, spread, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        shapes = match_shapes(scores[:, :SHAPED_AXES])
        margins = np.sort(vectors.T, axis=1)
        align = self.align

        def draw(rng: np.random.Generator) -> Points:
            drawn = rng.standard_normal(scores.shape, np.float32)
            drawn[:, :SHAPED_AXES] = draw_gradients(shapes, len(rows), rng)
            # Made orthonormal, the scores give the very same covariance rather than a noisy copy of it.
            square = np.linalg.qr(drawn - drawn.mean(axis=0))
            cloud = (axes.T * spread * np.sign(np.diag(square.R))) @ square.Q.T
            np.put_along_axis(cloud, cloud.argsort(axis=1), margins, axis=1)
            return make_points(cloud.T, align(cloud.T, rows))

        return draw
