"""Weighing the inputs before training.

A few hundred converters cannot teach a network which of hundreds of codes to ignore: left alone, it trails a lasso.
"""

import numpy as np
from scipy import sparse, special

from adrd_assets.progression.sequences import CONVERTED, DIED, UNSEEN, Sequences

LEAST_WEIGHT = 0.05
"""No input is shut out, so a large cohort can still learn from one that matters only in company."""
HALF_WEIGHT_CHI2 = 10


def weigh_features(sequences: Sequences, labels: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """From LEAST_WEIGHT to 1, by how surely each feature alone foretells early AD, later AD or death in `patients`."""
    prefixes = np.flatnonzero(np.isin(sequences.owner, patients))
    labels, owner, counts = labels[prefixes], sequences.owner[prefixes], sequences.count_last_year(prefixes)
    is_seen = labels != UNSEEN

    def surprise(outcome: int) -> np.ndarray:
        happened = labels == outcome
        return happened - is_seen * happened.sum(axis=0) / np.maximum(is_seen.sum(axis=0), 1)

    residuals = [*np.array_split(surprise(CONVERTED), 2, axis=1), surprise(DIED)]
    chi2 = np.max([_score_test(counts, each.sum(axis=1), owner) for each in residuals], axis=0)
    return np.maximum(special.expit((chi2 - HALF_WEIGHT_CHI2) / 2), LEAST_WEIGHT)


def _score_test(counts: sparse.csr_array, residual: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Each column's squared covariance with `residual`, over a variance that takes a patient's prefixes as one."""
    mean = counts.mean(axis=0)

    def sum_by_patient(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The weighted sum of each centred column, its patients' sums squared, and the same for a column of ones."""
        by_patient = sparse.csr_array((weights, (owner, np.arange(len(owner)))))
        sums, totals = by_patient @ counts, by_patient.sum(axis=1)
        squares = (sums * sums).sum(axis=0) - 2 * mean * (totals @ sums) + mean**2 * (totals @ totals)
        return sums.sum(axis=0) - mean * totals.sum(), squares, totals @ totals

    score, observed, scale = sum_by_patient(residual)
    _, spread, size = sum_by_patient(np.ones(len(owner)))
    # The observed variance is too small for a rare feature whose few holders happen to share an outcome.
    return score**2 / np.maximum(np.maximum(observed, spread * scale / size), 1e-9)
