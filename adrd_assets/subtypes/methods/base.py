"""What every clustering method takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Points:
    """Rows to cluster. Identical patients, and a bootstrap's repeats, are one row with a weight."""

    coordinates: np.ndarray
    """(rows, axes) floats."""
    weights: np.ndarray
    """(rows,) how many patients each row stands for."""
    categories: np.ndarray | None = None
    """(rows, features) integer levels from 0, for methods that model categories."""
    held: sparse.csr_array | None = None
    """(rows, codes) 1 where a code was recorded, for methods that model codes."""
    families: np.ndarray | None = None
    """(codes,) equal for the codes of one category."""
    straight: np.ndarray | None = None
    """(rows, axes) the coordinates' closest likeness that is linear in the data, where they are not so themselves."""

    def take(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Self:
        return replace(
            self,
            coordinates=self.coordinates[rows],
            weights=self.weights[rows] if weights is None else weights.astype(np.float64),
            categories=None if self.categories is None else self.categories[rows],
            held=None if self.held is None else self.held[rows],
            straight=None if self.straight is None else self.straight[rows],
        )


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray
    """(rows,) integers from 0."""
    scores: dict[str, dict[int, float]] = field(default_factory=dict)
    """Each criterion (silhouette, BIC, ...) at each k that was tried."""


class Method(Protocol):
    def __call__(self, points: Points, *, ks: Sequence[int], seed: int) -> Clustering:
        """Cluster with the method's own choice among `ks`."""
