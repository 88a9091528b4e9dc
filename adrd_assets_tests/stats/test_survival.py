import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import AalenJohansenFitter
from lifelines.datasets import load_rossi
from lifelines.statistics import multivariate_logrank_test
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

from adrd_assets.stats.curves import bin_curves, choose_times
from adrd_assets.stats.survival import cumulative_incidence, fit_cox, kaplan_meier, log_rank


def simulate(n=300, *, seed=0, ratios=(1, 3, 1), competing=0.1):
    rng = np.random.default_rng(seed)
    group, age = rng.integers(len(ratios), size=n), rng.normal(75, 8, n)
    hazard = 0.1 * np.array(ratios)[group] * np.exp(0.04 * (age - 75))
    waits = np.column_stack([rng.uniform(0.1, 8, n), rng.exponential(1 / hazard), rng.exponential(1 / competing, n)])
    sex = rng.choice(["female", "male"], n)
    return pl.DataFrame({"group": group, "age": age, "sex": sex, "time": waits.min(1), "status": waits.argmin(1)})


def test_kaplan_meier_matches_statsmodels_and_counts_those_at_risk():
    data = simulate(ratios=[1])
    curve = kaplan_meier(data, by="group", times=[0, 1, 4])
    theirs = SurvfuncRight(data["time"].to_numpy(), (data["status"] == 1).to_numpy())
    assert curve["estimate"].to_list() == pytest.approx(
        [1, *(theirs.surv_prob[theirs.surv_times <= t][-1] for t in (1, 4))]
    )
    assert curve["n_at_risk"].to_list() == [(data["time"] > t).sum() for t in (0, 1, 4)]
    assert (curve["ci_low"] <= curve["estimate"]).all() and (curve["estimate"] <= curve["ci_high"]).all()


def test_cumulative_incidence_matches_lifelines_and_stays_below_one_minus_kaplan_meier():
    data = simulate(ratios=[1], competing=0.3)
    ours = cumulative_incidence(data, by="group", times=[0, 2, 5])
    theirs = AalenJohansenFitter().fit(data["time"].to_numpy(), data["status"].to_numpy(), 1)
    np.testing.assert_allclose(ours["estimate"], theirs.predict([0, 2, 5]))
    np.testing.assert_allclose(
        ours[1, ["ci_low", "ci_high"]].row(0), sorted(theirs.confidence_interval_.asof(2)), atol=0.005
    )
    assert ours["estimate"][2] < 1 - kaplan_meier(data, by="group", times=[5])["estimate"][0] - 0.05


def test_log_rank_matches_lifelines():
    data = simulate().with_columns(pl.col("time").round(1))
    theirs = multivariate_logrank_test(*data.select("time", "group", pl.col("status") == 1).to_numpy().T)
    assert log_rank(data, by="group") == pytest.approx((theirs.test_statistic, theirs.p_value))


def test_cox_gives_the_published_effect_of_aid_in_the_rossi_study():
    rossi = pl.from_pandas(load_rossi()).rename({"week": "time", "arrest": "status"})
    effects = fit_cox(rossi, by="fin", adjust=["age", "race", "wexp", "mar", "paro", "prio"]).effects
    assert effects.row(1)[2:5] == pytest.approx((0.684, 0.470, 0.996), abs=0.001)


def test_cox_matches_statsmodels():
    data = simulate()
    design = data.select(a=pl.col("group") == 1, b=pl.col("group") == 2, age="age", male=pl.col("sex") == "male")
    models = [
        PHReg(data["time"].to_numpy(), columns.to_numpy().astype(float), (data["status"] == 1).to_numpy()).fit()
        for columns in (design, design.select("age", "male"))
    ]
    ours = fit_cox(data, by="group", adjust=["age", "sex"])
    np.testing.assert_allclose(ours.effects[1:, ["ci_low", "ci_high"]], np.exp(models[0].conf_int()[:2]), rtol=1e-3)
    assert ours.chi2 == pytest.approx(2 * (models[0].llf - models[1].llf), rel=1e-4)


@pytest.mark.parametrize("checked", [200, 20_000])
def test_crossing_hazards_fail_the_check_and_proportional_ones_pass(checked, monkeypatch):
    monkeypatch.setattr("adrd_assets.stats.survival.CHECKED_PATIENTS", checked)
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=300)
    crossing = pl.DataFrame({"group": group, "time": rng.weibull(np.where(group, 0.6, 2)), "status": 1})
    assert fit_cox(crossing, by="group").p_proportional < 0.001
    assert fit_cox(simulate(), by="group").p_proportional > 0.05


@pytest.mark.parametrize("ratios", [(1, 1, 1e-9), (1e-9, 1, 1), (1, 1e-9)])
def test_a_group_without_events_has_no_ratio_but_still_counts_in_the_test(ratios):
    fit = fit_cox(simulate(ratios=ratios), by="group", adjust=["age"])
    assert fit.effects["estimate"].is_null().to_list() == [ratio < 1 for ratio in ratios]
    assert fit.p_value < 1e-4


@pytest.mark.parametrize(
    "change",
    [
        {"status": pl.lit(0)},
        {"group": pl.lit(1)},
        {"group": (pl.col("sex") == "male").cast(int)},
        {"time": pl.col("time") + 100 * pl.col("group")},
    ],
    ids=["no events", "one group", "the group is the sex", "separation"],
)
def test_what_cannot_be_estimated_is_null(change):
    fit = fit_cox(simulate(100).with_columns(**change), by="group", adjust=["age", "sex"])
    assert fit.p_value is None
    assert fit.effects["estimate"].is_null().all()


def test_log_rank_has_no_answer_without_events_or_a_second_group():
    assert log_rank(simulate().with_columns(status=0), by="group") is None
    assert log_rank(simulate(ratios=[1]), by="group") is None


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 400), st.integers(0, 1000))
def test_no_difference_between_binned_rows_is_a_small_count(n, seed):
    data = simulate(n, seed=seed, ratios=[2])
    curve = bin_curves(cumulative_incidence(data, by="group", times=choose_times(8)), by=["group"], min_cell=11)
    assert curve.height >= (n >= 11)
    times = curve["time"].to_numpy()
    for who in (data, data.filter(status=1)):
        left = np.diff((who["time"].to_numpy() <= times[:, None]).sum(axis=1))
        assert ((left == 0) | (left >= 11)).all()
    assert not curve["n_at_risk"].diff().abs().is_between(1, 10).any()
    assert (curve["n_at_risk"] >= 11).all()


def test_a_site_without_events_changes_nothing():
    data = simulate().with_columns(site=pl.lit("a"))
    both = pl.concat([data, simulate(20, seed=1).with_columns(pl.col("status") * 0, site=pl.lit("b"))])
    assert fit_cox(both, by="group", adjust=["site"]).chi2 == pytest.approx(fit_cox(data, by="group").chi2)


def test_a_rare_category_with_an_early_event_does_not_defeat_the_fit():
    data = simulate().sort("time").with_columns(status=1, is_rare=pl.int_range(pl.len()) == 3)
    design = data.select(a=pl.col("group") == 1, b=pl.col("group") == 2, is_rare="is_rare").to_numpy().astype(float)
    theirs = PHReg(data["time"].to_numpy(), design).fit(method="bfgs")
    ours = fit_cox(data.cast({"is_rare": pl.String}), by="group", adjust=["is_rare"])
    np.testing.assert_allclose(ours.effects["estimate"][1:], np.exp(theirs.params[:2]), rtol=1e-3)
