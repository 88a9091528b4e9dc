"""Time to an event: curves, the log-rank test and Cox's model, over lifelines and statsmodels.

Every function takes one row per patient with the columns `time` and `status`, and the column named by `by`.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.exceptions import ConvergenceError
from lifelines.statistics import proportional_hazard_test
from scipy import stats
from statsmodels.duration.survfunc import CumIncidenceRight, survdiff

from adrd_assets.stats.design import WIDEST_LOG_SE, Z95, adjusters, effects_table, indicators, is_full_rank

CENSORED, EVENT, COMPETING = 0, 1, 2
CHECKED_PATIENTS = 10_000
"""lifelines' Schoenfeld residuals take time in the square of the patients, so more are sampled."""
Estimator = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Cox(NamedTuple):
    effects: pl.DataFrame
    """Each group's hazard ratio against the reference; null for a group with no events, or if the fit failed."""
    chi2: float | None = None
    """The likelihood-ratio statistic for any difference between the groups."""
    p_value: float | None = None
    p_proportional: float | None = None
    """Schoenfeld's test, Bonferroni-corrected over the groups. Small where a hazard ratio changes with time."""


def kaplan_meier(follow_up: pl.DataFrame, *, by: str, times: Sequence[float]) -> pl.DataFrame:
    """The share still free of the event at each of `times`, as `estimate`, `ci_low` and `ci_high`.

    `n_at_risk` are followed beyond that time; `n_events` and `n_competing` count up to it. Before a curve is shared,
    pass it through `curves.bin_curves`.
    """

    def estimate(time: np.ndarray, status: np.ndarray) -> np.ndarray:
        fit = KaplanMeierFitter().fit(time, status == EVENT)
        curve = fit.survival_function_.join(fit.confidence_interval_)
        return curve.to_numpy()[curve.index.searchsorted(times, side="right") - 1]

    return _tabulate(follow_up, by, times, estimate)


def cumulative_incidence(follow_up: pl.DataFrame, *, by: str, times: Sequence[float]) -> pl.DataFrame:
    """As `kaplan_meier`, but the share who have had an event that a COMPETING one rules out (Aalen-Johansen)."""

    def estimate(time: np.ndarray, status: np.ndarray) -> np.ndarray:
        if not (status == EVENT).any():
            return np.zeros((len(times), 3))
        with np.errstate(all="ignore"):
            fit = CumIncidenceRight(time, status)
            at = np.searchsorted(fit.times, times, side="right")
            share, error = np.r_[0, fit.cinc[0]][at], np.r_[0, fit.cinc_se[0]][at]
            # The log(-log) scale keeps the interval between 0 and 1.
            power = np.where(share > 0, np.exp(Z95 * error / np.abs(share * np.log(share))), 1)
            return np.column_stack([share, share**power, share ** (1 / power)])

    return _tabulate(follow_up, by, times, estimate)


def _tabulate(follow_up: pl.DataFrame, by: str, times: Sequence[float], estimate: Estimator) -> pl.DataFrame:
    parts = []
    for (group,), members in follow_up.sort(by).group_by(by, maintain_order=True):
        time, status = members["time"].to_numpy(), members["status"].to_numpy()
        left = np.array([np.bincount(status[time <= at], minlength=3) for at in times])
        curve = pl.DataFrame(estimate(time, status), ["estimate", "ci_low", "ci_high"], orient="row").fill_nan(None)
        parts.append(
            curve.select(
                pl.lit(group, follow_up.schema[by]).alias(by),
                pl.Series("time", times, pl.Float64),
                pl.all(),
                n_at_risk=len(time) - left.sum(axis=1),
                n_events=left[:, EVENT],
                n_competing=left[:, COMPETING],
            )
        )
    return pl.concat(parts)


def log_rank(follow_up: pl.DataFrame, *, by: str, strata: str | None = None) -> tuple[float, float] | None:
    """Chi-square and P, or None where there is nothing to compare. A competing event counts as censoring."""
    is_event = follow_up["status"] == EVENT
    # A group that is gone before the first event says nothing, and would make the variance singular.
    first_event = pl.col("time").filter(pl.col("status") == EVENT).min()
    informative = follow_up.filter(pl.col("time") >= (first_event.over(strata) if strata else first_event))
    if not is_event.any() or informative[by].n_unique() < 2:
        return None
    try:
        chi2, _ = survdiff(
            informative["time"].to_numpy(),
            (informative["status"] == EVENT).to_numpy().astype(int),
            informative[by].rank("dense").to_numpy(),
            strata=informative[strata].rank("dense").to_numpy() if strata else None,
        )
    except np.linalg.LinAlgError:
        return None
    return (float(chi2), float(stats.chi2.sf(chi2, informative[by].n_unique() - 1))) if np.isfinite(chi2) else None


def fit_cox(follow_up: pl.DataFrame, *, by: str, adjust: Sequence[str] = (), check: bool = True) -> Cox:
    """Cause-specific hazard ratios of the groups against the first that has an event, adjusted for `adjust`."""
    groups = follow_up[by].unique().sort()
    with_events = follow_up.filter(status=EVENT)[by].unique().sort()
    failed = Cox(effects_table(groups))
    # Without events a category's ratio tends to zero, and at that limit its patients drop out of the likelihood.
    for name in (name for name in adjust if not follow_up.schema[name].is_numeric()):
        follow_up = follow_up.filter((pl.col("status") == EVENT).any().over(name))
    df = follow_up[by].n_unique() - 1
    if with_events.is_empty() or df < 1:
        return failed
    estimable = follow_up.filter(pl.col(by).is_in(with_events.implode()))
    terms = indicators(estimable[by], with_events[1:])
    columns = terms | adjusters(estimable, adjust)
    if not is_full_rank(columns.values()):
        return failed
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # lifelines' warnings quote the data; the errors are checked below
            data = _gather(estimable, columns)
            full = _fit(data)
            base = _fit(_gather(follow_up, adjusters(follow_up, adjust)))
            gain = float(full.log_likelihood_ - base.log_likelihood_)
            names = list(terms)
            logs, errors = full.params_[names].to_numpy(), full.standard_errors_[names].to_numpy()
            p_proportional = None
            if check and terms:
                p_proportional = _test_proportional(full, data, names)
    except (ConvergenceError, np.linalg.LinAlgError, ZeroDivisionError, ValueError):
        return failed
    if not (np.isfinite(gain) and (errors < WIDEST_LOG_SE).all()):
        return failed
    chi2 = max(2 * gain, 0.0)
    effects = effects_table(groups, with_events, logs, errors, is_ratio=True)
    return Cox(effects, chi2, float(stats.chi2.sf(chi2, df)), p_proportional)


def _test_proportional(fit: CoxPHFitter, data: pd.DataFrame, names: list[str]) -> float | None:
    if len(data) > CHECKED_PATIENTS:
        data = data.sample(CHECKED_PATIENTS, random_state=0)
        try:
            fit = _fit(data)
        except (ConvergenceError, np.linalg.LinAlgError):  # the sample lacks a rare category
            return None
    tested = proportional_hazard_test(fit, data, time_transform="km").summary["p"]
    return float(np.minimum(tested[names].min() * len(names), 1))


def _gather(follow_up: pl.DataFrame, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(
        columns | {"time": follow_up["time"].to_numpy(), "event": follow_up["status"].to_numpy() == EVENT}
    )


def _fit(data: pd.DataFrame) -> CoxPHFitter:
    try:
        return CoxPHFitter().fit(data, "time", "event")
    except ConvergenceError:
        # Newton's first step overshoots on a category with a patient or two.
        return CoxPHFitter().fit(data, "time", "event", fit_options={"step_size": 0.1})
