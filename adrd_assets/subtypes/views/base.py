"""What clustering and validation need of a view."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from adrd_assets.subtypes.methods.base import Points

DrawNull = Callable[[np.random.Generator], Points]


@dataclass(frozen=True)
class Sample:
    """A view's patients, in sorted order, and the points that are clustered."""

    view: str
    patients: pl.DataFrame
    """site and patient_id, a row for each point."""
    points: Points
    fitted: np.ndarray
    """The rows that the clusters are fitted on."""


class Source(Protocol):
    """A view's data before any reduction. `rows` are rows of its `Sample`."""

    def reduce(self, rows: np.ndarray) -> Points:
        """Reduce these patients afresh, as if there were no others."""

    def fit_null(self, rows: np.ndarray, rng: np.random.Generator) -> DrawNull:
        """A maker of cohorts like these patients but without subtypes, each reduced afresh."""


def sample_rows(rows: np.ndarray, size: int, seed: int) -> np.ndarray:
    return rows if len(rows) <= size else np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))
