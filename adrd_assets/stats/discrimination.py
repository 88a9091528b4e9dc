"""How well scores separate two classes: AUROC and AUPRC with bootstrap intervals, and binned curves."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse

CELLS_AT_ONCE = 2_000_000


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Discrimination(NamedTuple):
    auroc: Interval
    auprc: Interval
    n: int
    n_positive: int


def measure_discrimination(
    labels: ArrayLike, scores: ArrayLike, *, groups: ArrayLike | None = None, resamples: int = 2000, seed: int = 0
) -> Discrimination:
    """AUROC and average precision with 95% percentile intervals. All are NaN unless both classes occur.

    Rows with the same value in `groups`, such as one patient's, are resampled together. The scores are ranked once
    and a resample is only a vector of weights, so none is sorted again. With `resamples=0` the limits are NaN.
    """
    is_positive, _, level = _rank(labels, scores)
    n, n_positive = len(level), int(is_positive.sum())
    limits = np.full((2, 2), np.nan)
    if n_positive in (0, n):
        return Discrimination(Interval(np.nan, *limits[0]), Interval(np.nan, *limits[1]), n, n_positive)
    if groups is None:
        # Numbered by rank, so that row order cannot change what a seed draws.
        unit = np.lexsort((is_positive, level)).argsort()
    else:
        unit = np.unique(np.asarray(groups), return_inverse=True)[1]
    n_units = unit.max() + 1
    positives, negatives = (
        sparse.csr_array((weight.astype(float), (level, unit))) for weight in (is_positive, ~is_positive)
    )

    def areas(weights: np.ndarray) -> np.ndarray:
        return _areas(positives @ weights, negatives @ weights)

    rng, step = np.random.default_rng(seed), max(CELLS_AT_ONCE // n, 1)
    drawn = [np.empty((2, 0))]
    for start in range(0, resamples, step):
        size = min(step, resamples - start)
        cells = rng.integers(n_units, size=(n_units, size)) * size + np.arange(size)
        drawn.append(areas(np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)))
    resampled = np.hstack(drawn)
    if (has_both := np.isfinite(resampled[0])).any():
        limits = np.quantile(resampled[:, has_both], [0.025, 0.975], axis=1).T
    auroc, auprc = np.hstack([areas(np.ones((n_units, 1))), limits]).tolist()
    return Discrimination(Interval(*auroc), Interval(*auprc), n, n_positive)


def bin_scores(labels: ArrayLike, scores: ArrayLike, *, bins: int = 20, min_count: int = 1) -> pl.DataFrame:
    """ROC, precision-recall and calibration curves as one row per band of scores, from the highest band down.

    Bands are quantiles, merged until each holds either none or at least `min_count` of each class, so the table
    gives away no small count. `sensitivity`, `false_positive_rate` and `precision` are cumulative: they call this
    band and those above it positive. `mean_score` against `observed` is the calibration curve.
    """
    is_positive, values, level = _rank(labels, scores)
    sizes = np.bincount(level)
    quantile = ((sizes.cumsum() - sizes) * bins // max(len(level), 1))[level]
    counts = np.stack([np.bincount(quantile, weights=side, minlength=bins) for side in (is_positive, ~is_positive)], 1)

    def is_safe(start: int, stop: int) -> bool:
        held = counts[start:stop].sum(axis=0)
        return bool(held.any() and ((held == 0) | (held >= min_count)).all())

    edges = [0]
    for stop in range(1, bins):
        if is_safe(edges[-1], stop) and is_safe(stop, bins):
            edges.append(stop)
    rows = pl.DataFrame({"band": np.searchsorted(edges, quantile, side="right"), "y": is_positive, "score": values})
    positive, total = pl.col("n_positive"), pl.col("n")
    return (
        rows.sort("score")
        .group_by("band")
        .agg(n=pl.len().cast(pl.Int64), n_positive=pl.col("y").sum().cast(pl.Int64), mean_score=pl.col("score").mean())
        .sort("band")
        .with_columns(
            observed=positive / total,
            sensitivity=positive.cum_sum() / positive.sum(),
            false_positive_rate=(total - positive).cum_sum() / (total - positive).sum(),
            precision=positive.cum_sum() / total.cum_sum(),
        )
        .fill_nan(None)
    )


def _rank(labels: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels, the scores, and each score's level: 0 for the highest, and the same for ties."""
    is_positive, values = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    if is_positive.shape != values.shape or np.isnan(values).any():
        raise ValueError("Every label needs one score that is a number.")
    return is_positive, values, np.unique(-values, return_inverse=True)[1]


def _areas(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """AUROC and average precision for each column of counts by level."""
    true, false = positives.cumsum(axis=0), negatives.cumsum(axis=0)
    with np.errstate(invalid="ignore"):
        auroc = (negatives * (true - positives / 2)).sum(axis=0) / (true[-1] * false[-1])
        auprc = (positives * true / np.maximum(true + false, 1)).sum(axis=0) / true[-1]
    return np.stack([auroc, auprc])
