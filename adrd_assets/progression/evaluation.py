"""Judging risks and states at one moment, 12 months after the first MCI diagnosis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from adrd_assets.progression.sequences import CENSORED, CONVERTED, PREFIX_DAYS, Sequences
from adrd_assets.stats.discrimination import Discrimination, measure_discrimination
from adrd_assets.stats.survival import log_rank

LANDMARK_HALF_YEARS = 2
HORIZON_DAYS = 4 * PREFIX_DAYS
FEWEST_PER_CLASS = 5
FEWEST_PER_STATE = 5
"""In a smaller group, one early conversion gives the log-rank statistic a far tail that it should not have."""


class Split(NamedTuple):
    """Patients by their part in fitting one network."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def label_landmark(sequences: Sequences) -> tuple[np.ndarray, np.ndarray]:
    """The 12-month prefixes whose outcome 24 months on is known, and whether it was AD. Dying first is not."""
    status, is_over = sequences.status[sequences.owner], sequences.days_left <= HORIZON_DAYS
    prefixes = np.flatnonzero((sequences.half_years == LANDMARK_HALF_YEARS) & ~(is_over & (status == CENSORED)))
    return prefixes, (is_over & (status == CONVERTED))[prefixes]


def score_landmark(sequences: Sequences, risk: np.ndarray, *, seed: int, resamples: int = 2000) -> Discrimination:
    """NaN where either outcome is too rare to judge by."""
    prefixes, labels = label_landmark(sequences)
    found = measure_discrimination(labels, risk[prefixes], resamples=resamples, seed=seed)
    if np.bincount(labels, minlength=2).min() < FEWEST_PER_CLASS:
        return measure_discrimination([], [])._replace(n=found.n, n_positive=found.n_positive)
    return found


def score_pooled(sequences: Sequences, scores: np.ndarray) -> float:
    """The paper's figure. Converters' records stop, so a short prefix is itself a sign of conversion."""
    return measure_discrimination(sequences.status[sequences.owner] == CONVERTED, scores, resamples=0).auroc.estimate


def predict_by_lasso(sequences: Sequences, splits: Sequence[Split]) -> np.ndarray:
    """Held-out risks at the landmark, from the first year's counts. The validation patients choose the penalty."""
    prefixes, labels = label_landmark(sequences)
    counts = sequences.count_last_year(prefixes)
    counts.indices, counts.indptr = counts.indices.astype(np.int32), counts.indptr.astype(np.int32)  # for liblinear
    risk = np.zeros(len(sequences.owner))
    for split in splits:
        train, validation, test = (np.isin(sequences.owner[prefixes], patients) for patients in split)
        if len(set(labels[train])) < 2 or not (validation.any() and test.any()):
            continue
        fits = [
            LogisticRegression(
                C=c / np.sqrt(train.sum()), l1_ratio=1, solver="liblinear", intercept_scaling=10, random_state=0
            ).fit(counts[train], labels[train])
            for c in (1, 3, 9)
        ]
        losses = [
            log_loss(labels[validation], fit.predict_proba(counts[validation]), labels=[False, True]) for fit in fits
        ]
        risk[prefixes[test]] = fits[np.argmin(losses)].predict_proba(counts[test])[:, 1]
    return risk


def compare_landmark_states(sequences: Sequences, states: np.ndarray, fold: np.ndarray | None = None) -> float | None:
    """The log-rank P for conversion by the state at 12 months.

    One fold's outcomes trained the other folds' networks, so a test over all of them would reject too often. Each
    fold is tested alone, and the smallest P is multiplied by their number.
    """
    at = sequences.half_years == LANDMARK_HALF_YEARS
    owner = sequences.owner[at]
    follow_up = pl.DataFrame(
        {
            "state": states[at],
            "time": sequences.days_left[at],
            "status": sequences.status[owner],
            "fold": np.zeros(len(owner)) if fold is None else fold[owner],
        }
    ).filter(pl.len().over("fold", "state") >= FEWEST_PER_STATE)
    p_values = [found[1] for part in follow_up.partition_by("fold") if (found := log_rank(part, by="state"))]
    return min(min(p_values) * len(p_values), 1) if p_values else None
