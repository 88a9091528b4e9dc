import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import Table
from statsmodels.stats.multitest import multipletests

from adrd_assets.stats.contingency import adjust_p, compare_prevalence, cramers_v, measure_association

# West et al. 2025: in cluster, cluster size, in cohort, chi-square, prevalence ratio. They print 290.5 for the last.
PUBLISHED = [
    (200, 356, 1678, 8.8, 1.178),
    (540, 1501, 1101, 20.2, 1.252),
    (121, 1597, 190, 23.9, 2.039),
    (19, 356, 96, 8.6, 2.147),
    (812, 1280, 1678, 178.7, 1.593),
    (834, 1161, 1776, 290.6, 1.749),
]


def test_the_published_tables_reproduce():
    n_with, n_group, n_with_all, chi2, ratio = zip(*PUBLISHED, strict=True)
    found = compare_prevalence(n_with, n_group, n_with_all, 3454)
    assert tuple(found.chi2.round(1)) == chi2
    assert tuple(found.prevalence_ratio.round(3)) == ratio
    assert round(cramers_v(89.43, 3454, (3, 3)), 3) == 0.114


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.tuples(*[st.integers(1, 20) | st.integers(1, 10**6)] * 4))
def test_two_by_two_agrees_with_scipy(cells):
    a, b, c, d = cells
    found = compare_prevalence(a, a + b, a + c, sum(cells))
    test, risk = stats.chi2_contingency([[a, b], [c, d]]), stats.contingency.relative_risk(a, a + b, c, c + d)
    expected = (risk.relative_risk, *risk.confidence_interval(), test.statistic, test.pvalue)
    assert tuple(map(float, found)) == pytest.approx(expected, rel=1e-6, abs=1e-9)


def test_empty_cells_and_margins():
    found = compare_prevalence([5, 0, 10, 0], 10, [5, 5, 30, 0], 30)
    np.testing.assert_array_equal(found.prevalence_ratio, [np.inf, 0, 1, np.nan])
    assert found.p_value[2:].tolist() == [1, 1]


def test_larger_tables_agree_with_statsmodels_and_ignore_empty_rows():
    counts = np.random.default_rng(0).integers(1, 90, (3, 4))
    found = measure_association(np.vstack([counts, np.zeros(4)]))
    np.testing.assert_allclose(found.residuals[:3], Table(counts).standardized_resids)
    assert found.p_value == pytest.approx(Table(counts).test_nominal_association().pvalue, abs=1e-12)
    assert found.cramers_v == pytest.approx(stats.contingency.association(counts))
    assert measure_association([[3, 4]])[:4] == (0, 0, 1, 0)


@pytest.mark.parametrize("method", ["bonferroni", "fdr_bh"])
def test_adjustment_agrees_with_statsmodels_and_skips_nan(method):
    p_values = np.random.default_rng(0).random(30) ** 4
    expected = [*multipletests(p_values, method=method)[1], np.nan]
    np.testing.assert_allclose(adjust_p([*p_values, np.nan], method), expected)
    assert adjust_p([], method).size == 0
