import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from adrd_assets.stats.regression import compare_means, compare_rates, explain_variance


def simulate(seed, *, ratio=1.0, n=200):
    """Counts are overdispersed, and the small group's values are the more spread out."""
    rng = np.random.default_rng(seed)
    group, age, time = rng.choice(3, n, p=[0.5, 0.3, 0.2]), rng.normal(75, 8, n), rng.uniform(0.2, 6, n)
    count = rng.poisson(3 * time * np.where(group == 1, ratio, 1) * rng.gamma(3, 1 / 3, n))
    value = np.where(group == 1, 1 - ratio, 0) + rng.normal(size=n) * (1 + group)
    return pl.DataFrame({"group": group, "age": age, "time": time, "count": count, "value": value})


def test_estimates_match_formulas_run_by_hand():
    data = simulate(0, ratio=2)
    linear = smf.ols("value ~ C(group) + age", data.to_pandas()).fit(cov_type="HC3", use_t=True)
    effects = compare_means(data, by="group", adjust=["age"]).effects
    np.testing.assert_allclose(effects[1:, ["ci_low", "ci_high"]], linear.conf_int()[1:3])
    poisson = smf.poisson("count ~ C(group) + age", data.to_pandas(), exposure=data["time"].to_numpy()).fit(disp=0)
    ratios = compare_rates(data, by="group", adjust=["age"]).effects["estimate"][1:]
    np.testing.assert_allclose(ratios, np.exp(poisson.params[1:3]), rtol=1e-5)
    expected = smf.ols("value ~ C(group)", data.to_pandas()).fit().rsquared_adj
    assert explain_variance(data, by="group") == pytest.approx(expected)


@pytest.mark.parametrize("compare", [compare_means, compare_rates])
def test_p_values_are_uniform_when_groups_do_not_differ(compare):
    p_values = [compare(simulate(seed), by="group", adjust=["age"]).p_value for seed in range(150)]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_a_group_with_no_counts_and_values_with_no_spread_give_nulls():
    data = simulate(0).with_columns(count=pl.col("count") * (pl.col("group") > 0), value=pl.lit(2.0))
    assert compare_rates(data, by="group").effects["estimate"].is_null().to_list() == [True, False, False]
    assert compare_means(data, by="group").p_value is None
    assert explain_variance(data, by="group") is None


@pytest.mark.parametrize("compare", [compare_means, compare_rates])
def test_the_only_patient_of_a_sex_changes_nothing(compare):
    data = simulate(0).with_columns(sex=pl.Series(["unknown"] + ["female"] * 199))
    assert compare(data, by="group", adjust=["sex"]).p_value == pytest.approx(compare(data[1:], by="group").p_value)
