"""The time points of survival curves, and which of them may be shared."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_STEPS_YEARS = (1 / 12, 0.25, 0.5, 1, 2, 5, 10)


def choose_times(longest: float, *, intervals: int = 8) -> list[float]:
    """Round times in years, from 0 until past `longest`, in about that many intervals at most."""
    step = next((step for step in _STEPS_YEARS if longest <= step * intervals), longest / intervals)
    return [float(step * i) for i in range(int(longest // step) + 2)]


def round_counts(counts: pl.Expr, min_cell: int) -> pl.Expr:
    """To the nearest five, so that no difference of two counts is exact. Small ones are left for suppression."""
    if min_cell == 1:
        return counts
    return pl.when(counts >= min_cell).then(((counts + 2) // 5 * 5).clip(min_cell)).otherwise(counts)


def bin_curves(curves: pl.DataFrame, *, by: Sequence[str], min_cell: int) -> pl.DataFrame:
    """What may be shared of curves from `survival.kaplan_meier` or `cumulative_incidence`.

    A time stays if `min_cell` patients are still followed, and if, since the last time kept, both the events and the
    fall in the number at risk are none or at least `min_cell`. Numbers at risk and shares are rounded and the event
    counts dropped, so that the few who left in some other way cannot be worked out.
    """
    curves = curves.sort(*by, "time").with_columns(rounded=round_counts(pl.col("n_at_risk"), min_cell))
    parts = [curves.clear()]
    for curve in curves.filter(pl.col("n_at_risk") >= min_cell).partition_by(by):
        counts, kept = curve.select("n_events", "n_at_risk", "rounded").to_numpy(), [0]
        for row in range(1, curve.height):
            steps = np.abs(counts[row] - counts[kept[-1]])
            if ((steps == 0) | (steps >= min_cell)).all():
                kept.append(row)
        parts.append(curve[kept])
    shares = pl.col("estimate", "ci_low", "ci_high").round(2 if min_cell > 1 else 6)
    return pl.concat(parts).with_columns(shares, n_at_risk="rounded").drop("rounded", "n_events", "n_competing")
