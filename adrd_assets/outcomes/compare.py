"""One outcome compared between the clusters of one clustering."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from adrd_assets.schemas.outcomes import COX, LOG_RANK
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.stats.curves import choose_times
from adrd_assets.stats.regression import compare_means, compare_rates
from adrd_assets.stats.survival import EVENT, cumulative_incidence, fit_cox, kaplan_meier, log_rank

_IS_EVENT = pl.col("status") == EVENT


class Compared(NamedTuple):
    summary: dict[str, Any]
    effects: pl.DataFrame
    curves: pl.DataFrame | None = None


def keep_comparable(followed: pl.DataFrame, settings: OutcomeSettings) -> pl.DataFrame | None:
    """The patients of clusters large enough for the tests to hold; None if there is too little to compare."""
    kept = followed.filter(pl.len().over("cluster") >= settings.min_cluster_patients)
    if kept["cluster"].n_unique() < 2 or kept.height < settings.min_patients:
        return None
    if "value" in kept.columns:
        return kept
    n_events = kept.select((_IS_EVENT if "status" in kept.columns else pl.col("count")).sum()).item()
    return kept if n_events >= settings.min_events else None


def compare_outcome(outcome: str, followed: pl.DataFrame, settings: OutcomeSettings) -> Compared:
    """`followed` is one of `follow_outcomes`' frames, with each patient's `cluster`."""
    adjust = ["age", "sex", *(["site"] if settings.adjust_for_site else [])]
    if "status" in followed.columns:
        return _compare_times(outcome, followed, adjust)
    if "count" in followed.columns:
        effects, p_value = compare_rates(followed, by="cluster", adjust=adjust)
        test, measure, per_year = "Poisson regression", "rate ratio", pl.sum("count") / pl.sum("time")
    else:
        effects, p_value = compare_means(followed, by="cluster", adjust=adjust)
        test, measure, per_year = "linear regression", "difference", pl.mean("value")
    summary = {"n_patients": followed.height, "test": None if p_value is None else test, "p_value": p_value}
    return Compared(summary, _describe(followed, effects, measure, per_year=per_year))


def _compare_times(outcome: str, followed: pl.DataFrame, adjust: list[str]) -> Compared:
    cox = fit_cox(followed, by="cluster", adjust=adjust)
    _, p_log_rank = log_rank(followed, by="cluster") or (None, None)
    test, p_value = (COX, cox.p_value) if cox.p_value is not None else (LOG_RANK, p_log_rank)
    summary = {
        "n_patients": followed.height,
        "n_events": followed.filter(_IS_EVENT).height,
        "test": None if p_value is None else test,
        "p_value": p_value,
        "p_log_rank": p_log_rank,
        "p_proportional": cox.p_proportional,
    }
    n_events = _IS_EVENT.sum()
    effects = _describe(followed, cox.effects, "hazard ratio", n_events=n_events, per_year=n_events / pl.sum("time"))
    estimate = kaplan_meier if outcome == "mortality" else cumulative_incidence
    # A few very long records should not coarsen everyone's curve.
    times = choose_times(float(np.quantile(followed["time"].to_numpy(), 0.98)))
    return Compared(summary, effects, estimate(followed, by="cluster", times=times))


def _describe(followed: pl.DataFrame, effects: pl.DataFrame, measure: str, **columns: pl.Expr) -> pl.DataFrame:
    crude = followed.group_by("cluster").agg(n_patients=pl.len(), **columns)
    return effects.join(crude, on="cluster", maintain_order="left").with_columns(measure=pl.lit(measure))
