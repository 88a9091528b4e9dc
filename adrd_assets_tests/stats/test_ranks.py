import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from adrd_assets.stats.ranks import dunn, eta_squared, kruskal_wallis


def test_the_published_eta_squared_reproduces():
    assert round(eta_squared(182.6, 3, 3454), 3) == 0.052


def test_zars_ponds_reproduce(shared_data):
    ponds = pl.read_csv(shared_data / "ref_dunn" / "ponds.csv")
    expected = pl.read_csv(shared_data / "ref_dunn" / "ponds_expected.csv").sort("a", "b")
    expected = expected.rename({"p_two_sided": "p_value", "p_bonferroni": "p_adjusted"})
    assert_frame_equal(dunn(ponds["pH"], ponds["pond"]), expected, rel_tol=1e-6)
    assert kruskal_wallis(ponds["pH"], ponds["pond"]).h == pytest.approx(11.94, abs=0.01)


def test_dunn_agrees_with_scikit_posthocs_under_heavy_ties():
    posthocs = pytest.importorskip("scikit_posthocs")
    values = np.random.default_rng(0).integers(0, 5, (3, 40)) + np.array([[0], [0], [1]])
    expected = posthocs.posthoc_dunn(values.tolist()).to_numpy()[np.triu_indices(3, 1)]
    np.testing.assert_allclose(dunn(values.ravel(), np.repeat([1, 2, 3], 40))["p_value"], expected)


def test_one_group_or_one_value_shows_no_difference():
    assert kruskal_wallis([1, 2, 3], [1, 1, 1]).p_value == kruskal_wallis([7, 7, 7], [1, 1, 2]).p_value == 1
    assert dunn([1, 2, 3], [1, 1, 1]).is_empty()
    assert dunn([7, 7, 7], [1, 1, 2])["p_value"].to_list() == [1]
