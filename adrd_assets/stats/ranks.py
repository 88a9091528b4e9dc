"""Rank tests of a number across groups."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import stats

from adrd_assets.stats.contingency import adjust_p


class KruskalWallis(NamedTuple):
    h: float
    dof: int
    p_value: float
    eta_squared: float


def _known(values: ArrayLike, groups: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values that are not NaN, the sorted labels, and each value's place among the labels."""
    numbers = np.asarray(values, np.float64)
    known = ~np.isnan(numbers)
    labels, index = np.unique(np.asarray(groups)[known], return_inverse=True)
    return numbers[known], labels, index


def eta_squared(h: float, k: int, n: int) -> float:
    """The share of the ranks' variance that `k` groups explain; 0 where H is below its expectation."""
    return max((h - k + 1) / (n - k), 0.0) if n > k else 0.0


def kruskal_wallis(values: ArrayLike, groups: ArrayLike) -> KruskalWallis:
    numbers, labels, index = _known(values, groups)
    k = len(labels)
    if k < 2 or np.ptp(numbers) == 0:
        return KruskalWallis(0.0, max(k - 1, 0), 1.0, 0.0)
    h, p_value = map(float, stats.kruskal(*(numbers[index == group] for group in range(k))))
    return KruskalWallis(h, k - 1, p_value, eta_squared(h, k, len(numbers)))


def dunn(values: ArrayLike, groups: ArrayLike) -> pl.DataFrame:
    """Dunn's test of each pair `a` < `b`, corrected for ties: `z`, `p_value` and Bonferroni's `p_adjusted`.

    scikit-posthocs gives the same P values but not z, whose sign says which group ranks higher.
    """
    numbers, labels, index = _known(values, groups)
    ranks, sizes = stats.rankdata(numbers), np.bincount(index)
    means = np.bincount(index, ranks) / sizes
    a, b = np.triu_indices(len(labels), 1)
    variance = (ranks.var(ddof=1) if len(a) else 0.0) * (1 / sizes[a] + 1 / sizes[b])
    z = np.divide(means[a] - means[b], np.sqrt(variance), out=np.zeros(len(a)), where=variance > 0)
    p_value = 2 * stats.norm.sf(np.abs(z))
    return pl.DataFrame(
        {"a": labels[a], "b": labels[b], "z": z, "p_value": p_value, "p_adjusted": adjust_p(p_value, "bonferroni")}
    )
