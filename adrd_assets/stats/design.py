"""What regressions that compare groups share: their columns going in, and their table of effects coming out."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from scipy import stats

Z95 = float(stats.norm.ppf(0.975))
WIDEST_LOG_SE = 5.0
"""A log ratio with a standard error above this has run off towards infinity."""


def indicators(values: pl.Series, levels: pl.Series) -> dict[str, np.ndarray]:
    """One column per level, named by position so that no value can reach a library's messages."""
    return {f"{values.name}_{i}": (values == level).to_numpy().astype(float) for i, level in enumerate(levels)}


def is_full_rank(columns: Iterable[np.ndarray]) -> bool:
    """False where a constant and the other columns give one of them, as when a cluster is simply a site or a sex."""
    centred = [column - column.mean() for column in columns]
    return not centred or bool(np.linalg.matrix_rank(np.column_stack(centred)) == len(centred))


def adjusters(frame: pl.DataFrame, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Numbers centred and text as indicators, less any column that adds nothing to those before it."""
    candidates: dict[str, np.ndarray] = {}
    for values in frame.select(names):
        if values.dtype.is_numeric():
            candidates[values.name] = values.to_numpy() - values.to_numpy().mean()
        else:
            levels = values.value_counts(name="__n").sort("__n", values.name).to_series()
            candidates |= indicators(values, levels[:-1])
    kept: dict[str, np.ndarray] = {}
    for name, column in candidates.items():
        if np.ptp(column) > 0 and is_full_rank([*kept.values(), column]):
            kept[name] = column
    return kept


def effects_table(
    groups: pl.Series,
    estimated: pl.Series | None = None,
    coefficients: np.ndarray | None = None,
    errors: np.ndarray | None = None,
    *,
    is_ratio: bool = False,
    df: float = np.inf,
) -> pl.DataFrame:
    """One row per group, with a 95% interval. `estimated` is the reference, then those with a coefficient."""
    table = groups.to_frame()
    if estimated is None or coefficients is None or errors is None:
        nulls = dict.fromkeys(("estimate", "ci_low", "ci_high", "p_value"), pl.lit(None, pl.Float64))
        return table.with_columns(is_reference=False, **nulls)
    centre, error = np.r_[0, coefficients], np.r_[np.nan, errors]
    margin, scale = stats.t.ppf(0.975, df) * error, np.exp if is_ratio else np.asarray
    found = estimated.to_frame().with_columns(
        is_reference=np.arange(len(centre)) == 0,
        estimate=scale(centre),
        ci_low=scale(centre - margin),
        ci_high=scale(centre + margin),
        p_value=2 * stats.t.sf(np.abs(centre / error), df),
    )
    joined = table.join(found.fill_nan(None), on=groups.name, how="left", maintain_order="left")
    return joined.with_columns(pl.col("is_reference").fill_null(False))
