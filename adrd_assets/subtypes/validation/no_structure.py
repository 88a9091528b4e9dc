"""A Monte Carlo test of whether a cohort's clusters stand further apart than those of cohorts without subtypes.

The statistic is the gap, not the silhouette: a gradient cut in two has a high silhouette, and higher still if skewed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from adrd_assets.progress import track
from adrd_assets.subtypes.clusterers import Clusterer
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.validation.gaps import measure_gap
from adrd_assets.subtypes.views.base import Source

ALPHA = 0.01


@dataclass
class NullTest:
    observed: float
    limit: int
    """Drawing stops once this many null cohorts have scored as well, since P can no longer reach `ALPHA`."""
    scores: list[float] = field(default_factory=list)

    @property
    def matches(self) -> int:
        return sum(score >= self.observed for score in self.scores)

    @property
    def is_settled(self) -> bool:
        return self.matches >= self.limit

    @property
    def p_value(self) -> float:
        """By Besag and Clifford (1991), which keeps P valid under early stopping."""
        return self.matches / len(self.scores) if self.is_settled else (self.matches + 1) / (len(self.scores) + 1)


def compare_with_nulls(
    source: Source, rows: np.ndarray, clusterers: Sequence[Clusterer], *, draws: int, seed: int
) -> dict[str, NullTest]:
    """Each method's gap on these patients and on null cohorts, after the same reduction and choice of k."""

    def score(points: Points, clusterer: Clusterer) -> float:
        return measure_gap(points, clusterer.cluster(points, seed=seed, quick=True).labels)

    real, limit = source.reduce(rows), max(int(ALPHA * (draws + 1)), 1)
    tests = {clusterer.method: NullTest(score(real, clusterer), limit) for clusterer in clusterers}
    nulls = islice(source.draw_nulls(rows, np.random.default_rng([seed, 1])), draws)
    for null in track(nulls, "Clustering cohorts without subtypes", total=draws):
        for clusterer in clusterers:
            if not tests[clusterer.method].is_settled:
                tests[clusterer.method].scores.append(score(null, clusterer))
        if all(test.is_settled for test in tests.values()):
            break
    return tests
