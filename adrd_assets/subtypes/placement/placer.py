"""A linear rule that imitates a clustering. It holds a few numbers per term and nothing per patient."""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse, special
from sklearn.covariance import ledoit_wolf
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from adrd_assets.stats.ward import average_rows
from adrd_assets.subtypes.views.base import sample_rows

Design: TypeAlias = np.ndarray | sparse.csr_array
"""(patients, terms): sparse for codes and categories, dense for vectors."""

ODD_SHARE = 0.01
"""A patient fits no cluster if less typical than all but this share of the cohort."""
MIN_CONFIDENCE = 0.5
"""Or if no cluster is more likely than all the others together."""
MAX_TAUGHT = 50_000


class Placement(NamedTuple):
    cluster: np.ndarray
    confidence: np.ndarray
    fits_none: np.ndarray


@dataclass(frozen=True)
class Placer:
    clusters: np.ndarray
    """(k,) the clusters' numbers."""
    weights: np.ndarray
    """(terms, k) what each term adds to each cluster's log odds."""
    bias: np.ndarray
    profiles: np.ndarray
    """(terms, any) what typical patients look like: log frequencies of terms, or clusters' mean directions."""
    least_typical: np.ndarray
    """(1,) the least typicality that still counts as a fit."""

    def place(self, design: Design) -> Placement:
        chances = special.softmax(design @ self.weights + self.bias, axis=1)
        confidence = chances.max(axis=1)
        is_odd = (self.measure_typicality(design) < self.least_typical) | ~_is_known(design)
        return Placement(self.clusters[chances.argmax(axis=1)], confidence, is_odd | (confidence < MIN_CONFIDENCE))

    def measure_typicality(self, design: Design) -> np.ndarray:
        if not design.shape[0]:
            return np.empty(0)
        return (normalize(design, "l1" if sparse.issparse(design) else "l2") @ self.profiles).max(axis=1)


def fit_placer(design: Design, clusters: np.ndarray, *, vectors: np.ndarray | None = None, seed: int = 0) -> Placer:
    """Learn to give these patients their `clusters`, of which there are two or more.

    A sparse design's last term is "anything else", which sways no choice and counts as very rare. Where the patients
    were clustered on `design @ vectors`, or nearly so, give the (terms, axes) `vectors`.
    """
    rows = sample_rows(np.arange(len(clusters)), MAX_TAUGHT, seed)
    design, clusters = design[rows], clusters[rows]
    numbers, labels = np.unique(clusters, return_inverse=True)
    if not sparse.issparse(design):
        profiles = normalize(average_rows(design, labels)).T
    else:
        shares = np.r_[(design[:, :-1] > 0).sum(axis=0), 0] + 1
        profiles = np.log(shares / shares.sum())[:, None]
    if vectors is None:
        weights, bias = _regress(design, labels)
    else:
        by_axis, bias = _discriminate(design @ vectors, labels)
        weights = vectors @ by_axis
    placer = Placer(numbers, weights, bias, profiles, np.zeros(1))
    is_known = _is_known(design)
    typicality = np.quantile(placer.measure_typicality(design)[is_known], ODD_SHARE) if is_known.any() else 0
    # Rounded down, so that the limit is no one patient's value.
    return replace(placer, least_typical=np.floor([100 * typicality - 0.5]) / 100)


def _is_known(design: Design) -> np.ndarray:
    """Whether each patient has any term but "anything else"."""
    return abs(design[:, :-1]).sum(axis=1) > 0


def _regress(design: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Penalised logistic regression. Unlike a table of rates, its weights do not give back small counts."""
    k = labels.max() + 1
    weights, bias = np.zeros((design.shape[1], k)), np.log(np.bincount(labels))
    if design.shape[1] > 1:
        fit = LogisticRegression(C=1.0, max_iter=300).fit(design[:, :-1], labels)
        weights[:-1, -len(fit.coef_) :] = fit.coef_.T
        bias = np.r_[np.zeros(k - len(fit.intercept_)), fit.intercept_]
    return weights, bias


def _discriminate(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Linear discriminant analysis, which sees only the clusters' means and their shared, shrunken covariance."""
    means = average_rows(rows, labels)
    covariance, _ = ledoit_wolf(rows - means[labels], assume_centered=True)
    covariance += np.eye(len(covariance)) * (np.trace(covariance) / len(covariance) * 0.01 + 1e-9)
    middle = means.mean(axis=0)
    weights = np.linalg.solve(covariance, (means - middle).T)
    return weights, np.log(np.bincount(labels)) - ((means + middle).T * weights).sum(axis=0) / 2
