"""The time points of survival curves, and which of them may be shared."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_STEPS_YEARS = (1 / 12, 0.25, 0.5, 1, 2, 5, 10)


def choose_times(longest: float, *, intervals: int = 8) -> list[float]:
    """Round times in years, from 0 until past `longest`, in about that many intervals at most."""
    step = next((step for step in _STEPS_YEARS if longest <= step * intervals), longest / intervals)
    return [float(step * i) for i in range(int(longest // step) + 2)]


def bin_curves(curves: pl.DataFrame, *, by: Sequence[str], min_cell: int) -> pl.DataFrame:
    """Drop the times at which a curve from `survival.kaplan_meier` or `cumulative_incidence` would expose a few people.

    A time stays if `min_cell` patients are still followed, and each way of leaving (the event, a competing one,
    censoring) was taken since the last time kept by nobody or by at least `min_cell`. The same goes for the events
    still to come, since their total is published beside the curve.
    """
    parts = []
    for curve in curves.sort(*by, "time").partition_by(by):
        at_risk, events, competing = (curve[name].to_numpy() for name in ("n_at_risk", "n_events", "n_competing"))
        ways = np.column_stack([events, competing, -(at_risk + events + competing)])
        kept = [0]
        for row in range(1, curve.height):
            cells = np.r_[ways[row] - ways[kept[-1]], events[-1] - events[row]]
            if ((cells == 0) | (cells >= min_cell)).all():
                kept.append(row)
        parts.append(curve[kept].filter(pl.col("n_at_risk") >= min_cell))
    return pl.concat(parts) if parts else curves
