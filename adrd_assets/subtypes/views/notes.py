"""The view of notes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from adrd_assets.stats.axes import find_principal_axes
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.base import DrawNull
from adrd_assets.subtypes.views.gradients import draw_gradients, match_shapes

SHAPED_AXES = 8
STRAIGHT_AXES = 20


def make_points(vectors: np.ndarray, coordinates: np.ndarray) -> Points:
    """Unit length and UMAP both tear a gradient apart, so the points carry a linear likeness to seek gaps in."""
    rows = (vectors - vectors.mean(axis=0, dtype=np.float64)).astype(np.float32)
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
        shapes, loadings = match_shapes(scores[:, :SHAPED_AXES]), spread[:, None] * axes
        margins = np.sort(vectors.T, axis=1)
        align = self.align

        def draw(rng: np.random.Generator) -> Points:
            drawn = rng.standard_normal((len(rows), len(loadings)), np.float32)
            drawn[:, :SHAPED_AXES] = draw_gradients(shapes, len(rows), rng)
            # Made orthonormal, the scores give the very same covariance rather than a noisy copy of it.
            cloud = _mix_orthonormal(drawn - drawn.mean(axis=0), loadings)
            np.put_along_axis(cloud, cloud.argsort(axis=1), margins, axis=1)
            return make_points(cloud.T, align(cloud.T, rows))

        return draw


def _mix_orthonormal(scores: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """(Q @ loadings).T, where scores = QR. Cholesky finds R without the cost of forming Q."""
    # Only nearly square scores are ill-conditioned enough to need double precision.
    exact = scores if len(scores) > 2 * scores.shape[1] else scores.astype(np.float64)
    # With no more rows than columns, centring leaves the last column dependent. Its loadings are zero.
    upper = linalg.cholesky(exact.T @ exact + 1e-9 * np.eye(scores.shape[1]))
    return linalg.solve_triangular(upper, loadings).T.astype(loadings.dtype) @ scores.T
