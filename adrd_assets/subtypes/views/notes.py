"""The view of notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.gradients import draw_gradients, match_shapes

SHAPED_AXES = 8


@dataclass(frozen=True)
class NoteSource:
    vectors: np.ndarray
    """(patients, dimensions) as the encoder gave them."""
    align: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Fits the whole reduction to (vectors, their rows in the sample) and returns their coordinates."""

    def reduce(self, rows: np.ndarray) -> Points:
        return Points(self.align(self.vectors[rows], rows), np.ones(len(rows)))

    def draw_nulls(self, rows: np.ndarray, rng: np.random.Generator) -> Iterator[Points]:
        """One cloud with the vectors' covariance and margins, as skewed or as flat as they are on its longest axes."""
        vectors = self.vectors[rows]
        scores, spread, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        shapes = match_shapes(scores[:, :SHAPED_AXES])
        margins = np.sort(vectors.T, axis=1)
        while True:
            drawn = rng.standard_normal(scores.shape, np.float32)
            drawn[:, :SHAPED_AXES] = draw_gradients(shapes, len(rows), rng)
            # Made orthonormal, the scores give the very same covariance rather than a noisy copy of it.
            square = np.linalg.qr(drawn - drawn.mean(axis=0))
            cloud = (axes.T * spread * np.sign(np.diag(square.R))) @ square.Q.T
            np.put_along_axis(cloud, cloud.argsort(axis=1), margins, axis=1)
            yield Points(self.align(cloud.T, rows), np.ones(len(rows)))
