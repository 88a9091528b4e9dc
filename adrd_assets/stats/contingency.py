"""Chi-square tests on counts of patients."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class TwoByTwo(NamedTuple):
    prevalence_ratio: np.ndarray
    """Against everyone outside the group; infinite where none of them has the feature."""
    ci_low: np.ndarray
    ci_high: np.ndarray
    chi2: np.ndarray
    p_value: np.ndarray


class Association(NamedTuple):
    chi2: float
    dof: int
    p_value: float
    cramers_v: float
    expected: np.ndarray
    residuals: np.ndarray
    """Standardised, so that each is a standard normal under independence."""


def compare_prevalence(n_with: ArrayLike, n_group: ArrayLike, n_with_all: ArrayLike, n_all: ArrayLike) -> TwoByTwo:
    """Many 2×2 tables at once: `n_with` of `n_group` have the feature, as do `n_with_all` of `n_all`, group included.

    Chi-square has Yates' correction, and is 0 where a margin is empty. The 95% interval is Katz's, on the log scale.
    """
    a, group, holders, total = (np.asarray(count, np.float64) for count in (n_with, n_group, n_with_all, n_all))
    c, rest = holders - a, total - group
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = np.maximum(np.abs(a * total - group * holders) - total / 2, 0)
        margins = group * rest * holders * (total - holders)
        chi2 = np.where(margins > 0, total * excess**2 / margins, 0.0)
        ratio = (a / group) / (c / rest)
        spread = np.exp(stats.norm.isf(0.025) * np.sqrt(1 / a - 1 / group + 1 / c - 1 / rest))
        spread = np.where(np.isfinite(spread), spread, np.nan)
    return TwoByTwo(ratio, ratio / spread, ratio * spread, chi2, stats.chi2.sf(chi2, 1))


def compare_within_strata(
    n_with: np.ndarray, n_group: np.ndarray, n_with_all: np.ndarray, n_all: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mantel and Haenszel's prevalence ratio, corrected chi-square and P, with one stratum to a row of the counts."""
    share = n_group / n_all
    excess = np.abs((n_with - share * n_with_all).sum(axis=0))
    variance = (share * (1 - share) * n_with_all * (n_all - n_with_all) / np.maximum(n_all - 1, 1)).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        chi2 = np.where(variance > 0, np.maximum(excess - 0.5, 0) ** 2 / variance, 0.0)
        ratio = (n_with * (1 - share)).sum(axis=0) / ((n_with_all - n_with) * share).sum(axis=0)
    return ratio, chi2, stats.chi2.sf(chi2, 1)


def cramers_v(chi2: float, n: float, shape: tuple[int, ...]) -> float:
    return float(np.sqrt(chi2 / (n * (min(shape) - 1)))) if min(shape) > 1 else 0.0


def measure_association(counts: ArrayLike) -> Association:
    """Pearson's test on an r × c table, uncorrected. Empty rows and columns take no part."""
    observed = np.asarray(counts, np.float64)
    rows, columns, total = observed.sum(1, keepdims=True), observed.sum(0, keepdims=True), max(observed.sum(), 1)
    expected = rows * columns / total
    variance = expected * (1 - rows / total) * (1 - columns / total)
    residuals = np.divide(observed - expected, np.sqrt(variance), out=np.zeros_like(expected), where=variance > 0)
    filled = observed[rows.ravel() > 0][:, columns.ravel() > 0]
    if min(filled.shape) < 2:
        return Association(0.0, 0, 1.0, 0.0, expected, residuals)
    test = stats.chi2_contingency(filled, correction=False)
    strength = cramers_v(test.statistic, total, filled.shape)
    return Association(float(test.statistic), int(test.dof), float(test.pvalue), strength, expected, residuals)


def cross_tabulate(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Counts of each pair of labels, with rows and columns in sorted order."""
    return stats.contingency.crosstab(first, second).count


def adjust_p(p_values: ArrayLike, method: Literal["bonferroni", "fdr_bh"]) -> np.ndarray:
    """Bonferroni's or Benjamini and Hochberg's adjustment. A NaN stays one, and is not counted as a test."""
    adjusted = np.array(p_values, np.float64)
    tested = ~np.isnan(adjusted)
    if method == "bonferroni":
        return np.minimum(adjusted * tested.sum(), 1)
    if tested.any():
        adjusted[tested] = stats.false_discovery_control(adjusted[tested])
    return adjusted
