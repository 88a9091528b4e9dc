"""What every clustering method takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Points:
    """Rows to cluster. Identical patients, and a bootstrap's repeats, are one row with a weight."""

    coordinates: np.ndarray
    """(rows, axes) floats."""
    weights: np.ndarray
    """(rows,) how many patients each row stands for."""
    categories: np.ndarray | None = None
    """(rows, features) integer levels from 0, for methods that model categories."""


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray
    """(rows,) integers from 0."""
    scores: dict[str, dict[int, float]] = field(default_factory=dict)
    """Each criterion (silhouette, BIC, ...) at each k that was tried."""


class Method(Protocol):
    def __call__(self, points: Points, *, ks: Sequence[int], seed: int) -> Clustering:
        """Cluster with the method's own choice among `ks`."""
