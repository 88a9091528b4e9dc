"""Means and rates compared between groups, with statsmodels. Errors are robust (HC3) to unequal spread."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from statsmodels.genmod.families import Poisson
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS

from adrd_assets.stats.design import WIDEST_LOG_SE, adjusters, effects_table, indicators, is_full_rank


class Comparison(NamedTuple):
    effects: pl.DataFrame
    """Each group against the first; null where it cannot be estimated."""
    p_value: float | None = None
    """Of any difference between the groups."""


def compare_means(frame: pl.DataFrame, *, by: str, adjust: Sequence[str] = ()) -> Comparison:
    """Differences in the mean of `value`."""
    return _compare(frame, frame, by, adjust, is_rate=False)


def compare_rates(frame: pl.DataFrame, *, by: str, adjust: Sequence[str] = ()) -> Comparison:
    """Ratios of `count` per unit of `time`, by Poisson regression. A group with no counts at all has no estimate."""
    return _compare(frame, frame.filter(pl.col("count").sum().over(by) > 0), by, adjust, is_rate=True)


def explain_variance(frame: pl.DataFrame, *, by: str) -> float | None:
    """The adjusted R² of `value` on the groups."""
    terms = indicators(frame[by], frame[by].unique().sort()[1:])
    if frame["value"].n_unique() < 2 or frame.height <= len(terms) + 1:
        return None
    return float(OLS(frame["value"].to_numpy(), _stack(frame, terms)).fit().rsquared_adj)


def _stack(frame: pl.DataFrame, columns: dict[str, np.ndarray]) -> np.ndarray:
    return np.column_stack([*columns.values(), np.ones(frame.height)])


def _compare(whole: pl.DataFrame, frame: pl.DataFrame, by: str, adjust: Sequence[str], *, is_rate: bool) -> Comparison:
    # The only patient of a site or a sex is fitted exactly, which adds nothing and leaves the errors undefined.
    for name in (name for name in adjust if not frame.schema[name].is_numeric()):
        frame = frame.filter(pl.len().over(name) > 1, pl.col("count").sum().over(name) > 0 if is_rate else True)
    groups, estimated = whole[by].unique().sort(), frame[by].unique().sort()
    failed = Comparison(effects_table(groups))
    if len(estimated) < 2:
        return failed
    terms = indicators(frame[by], estimated[1:])
    columns = terms | adjusters(frame, adjust)
    if not is_full_rank(columns.values()):
        return failed
    design = _stack(frame, columns)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            response, weights = _linearise(frame, design) if is_rate else (frame["value"].to_numpy(), 1.0)
            fit = WLS(response, design, weights).fit(cov_type="HC3", use_t=True)
            p_value = float(fit.f_test(np.eye(len(terms), design.shape[1])).pvalue)
            coefficients, errors = fit.params[: len(terms)], fit.bse[: len(terms)]
    except (np.linalg.LinAlgError, ValueError):
        return failed
    if not (np.isfinite(p_value) and ((errors > 1e-9) & (errors < (WIDEST_LOG_SE if is_rate else np.inf))).all()):
        return failed
    effects = effects_table(groups, estimated, coefficients, errors, is_ratio=is_rate, df=fit.df_resid)
    return Comparison(effects, p_value)


def _linearise(frame: pl.DataFrame, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Poisson fit's last least-squares problem, since statsmodels offers HC3 errors for least squares only."""
    counts = frame["count"].to_numpy()
    fit = GLM(counts, design, Poisson(), exposure=frame["time"].to_numpy()).fit()
    if not fit.converged:
        raise ValueError("No convergence")
    return design @ fit.params + (counts - fit.mu) / fit.mu, fit.mu
