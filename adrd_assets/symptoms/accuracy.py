"""The model against labels, for each state and domain."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from adrd_assets.schemas.symptoms import DOMAINS, STATES, SymptomAccuracy
from adrd_assets.symptoms.domains import IMPAIRED, INTACT, UNKNOWN

MEAN = "mean"


def measure_accuracy(
    labelled: np.ndarray, answered: np.ndarray, groups: Sequence[str], *, resamples: int = 2000, seed: int = 0
) -> pl.DataFrame:
    """Precision, recall and F1 from states by sentence and domain. The intervals resample whole `groups`."""
    if not len(labelled):
        return SymptomAccuracy.blank()
    distinct, group = np.unique(np.asarray(groups), return_inverse=True)
    draws = np.random.default_rng(seed).multinomial(len(distinct), [1 / len(distinct)] * len(distinct), resamples)
    weights = np.vstack([np.ones(len(distinct)), draws])
    is_known = labelled != UNKNOWN
    tables = []
    for state in (IMPAIRED, INTACT):
        is_true, is_called = labelled == state, (answered == state) & is_known
        true, called, right = (weights @ _sum_by(group, each) for each in (is_true, is_called, is_true & is_called))
        precision, recall, f1 = (
            _divide(*pair) for pair in ((right, called), (right, true), (2 * right, true + called))
        )
        limits = pl.DataFrame(f1[1:], orient="row").fill_nan(None)
        columns = {
            "state": STATES[state],
            "domain": [*DOMAINS, MEAN],
            "n_sentences": [*is_known.sum(0).tolist(), len(labelled)],
            "n_labelled": [*is_true.sum(0).tolist(), int(is_true.sum())],
            "precision": precision[0],
            "recall": recall[0],
            "f1": f1[0],
            "ci_low": np.array(limits.quantile(0.025, "linear").row(0), float),
            "ci_high": np.array(limits.quantile(0.975, "linear").row(0), float),
        }
        tables.append(pl.DataFrame(columns).fill_nan(None))
    return pl.concat(tables)


def _sum_by(group: np.ndarray, flags: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(group, column) for column in flags.T])


def _divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """The ratios, and in one more column the mean of those that exist."""
    with np.errstate(invalid="ignore"):
        ratios = top / bottom
        return np.column_stack([ratios, np.nansum(ratios, 1) / (bottom > 0).sum(1)])
