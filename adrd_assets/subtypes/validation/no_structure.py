"""A Monte Carlo test of whether a cohort's clusters stand further apart than those of cohorts without subtypes.

The statistic is the gap, not the silhouette: a gradient cut in two has a high silhouette, and higher still if skewed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from adrd_assets.progress import track
from adrd_assets.subtypes.clusterers import Clusterer
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.validation.gaps import measure_gap
from adrd_assets.subtypes.validation.resampling import Spread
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
    source: Source, rows: np.ndarray, clusterers: Sequence[Clusterer], *, draws: int, seed: int, spread: Spread = map
) -> dict[str, NullTest]:
    """Each method's gap on these patients and on null cohorts, after the same reduction and choice of k."""
    draw_null = source.fit_null(rows, np.random.default_rng([seed, 1]))

    def score(points: Points, methods: Sequence[Clusterer]) -> dict[str, float]:
        return {
            each.method: measure_gap(points, each.cluster(points, seed=seed, quick=True).labels) for each in methods
        }

    def score_null(job: tuple[int, list[Clusterer]]) -> dict[str, float]:
        return score(draw_null(np.random.default_rng([seed, 3, job[0]])), job[1])

    limit = max(int(ALPHA * (draws + 1)), 1)
    tests = {method: NullTest(gap, limit) for method, gap in score(source.reduce(rows), clusterers).items()}
    jobs = ((draw, [each for each in clusterers if not tests[each.method].is_settled]) for draw in range(draws))
    for gaps in track(spread(score_null, jobs), "Clustering cohorts without subtypes", total=draws):
        for method, gap in gaps.items():
            # Workers may run ahead of the draw that settled it.
            if not tests[method].is_settled:
                tests[method].scores.append(gap)
        if all(test.is_settled for test in tests.values()):
            break
    return tests
