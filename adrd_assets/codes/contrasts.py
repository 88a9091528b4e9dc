"""The few directions along which patients' codes differ by more than chance.

This is correspondence analysis with three changes: rare codes are damped, a code's co-occurrence with itself is left
out, and only co-occurrence among patients of like record size, site and coding era counts.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from adrd_assets.codes.hierarchy import link_groups
from adrd_assets.codes.histories import Histories

DAMPING = 5.0
"""Added to every code's number of patients."""
GROUP_WEIGHT = 0.5
MAX_AXES = 10
NOISE_MARGIN = 1.15
"""An axis is kept if it is this much stronger than the first one past `MAX_AXES`, which is taken to be noise."""


@dataclass(frozen=True)
class Contrasts:
    vectors: np.ndarray
    """(codes, axes) centred, so that a typical mix of codes averages to zero."""
    lifts: np.ndarray
    """(codes, axes) the relative change in a code's frequency for one standard deviation along an axis."""
    strengths: np.ndarray
    """(axes,) eigenvalues, largest first."""


def find_contrasts(histories: Histories, given: np.ndarray | None = None) -> Contrasts:
    """With `given` (codes, dimensions) vectors, the axes are sought within their span; else the hierarchy helps."""
    held = histories.held
    sizes = held.sum(axis=1)
    weights = 1 / (sizes + 3)
    if not held.nnz:
        return Contrasts(np.zeros((held.shape[1], 1)), np.zeros((held.shape[1], 1)), np.ones(1))
    weights *= sizes.sum() / (weights @ sizes)
    frequency = held.T @ weights
    basis = _span_hierarchy(histories.codes, frequency) if given is None else _span_given(given, frequency)

    scaled = sparse.diags_array(np.sqrt(weights)) @ held
    expected = scaled.T @ _span_nuisance(histories, sizes, weights)
    own = (frequency - (expected**2).sum(axis=1))[:, None]
    scaled_t, basis_t = scaled.T, basis.T

    def covary(vectors: np.ndarray) -> np.ndarray:
        return scaled_t @ (scaled @ vectors) - expected @ (expected.T @ vectors) - own * vectors

    def apply(terms: np.ndarray) -> np.ndarray:
        return basis_t @ covary(basis @ terms.reshape(len(terms), -1))

    width = basis.shape[1]
    if width <= 100:
        strengths, axes = np.linalg.eigh(apply(np.eye(width)))
    else:
        start = np.random.default_rng(0).normal(size=width)
        operator = LinearOperator((width, width), apply, dtype=np.float64)
        strengths, axes = eigsh(operator, MAX_AXES + 1, which="LA", tol=1e-2, v0=start, rng=0)
    strengths, axes = np.maximum(strengths[::-1][: MAX_AXES + 1], 1e-9), axes[:, ::-1]

    signal = 1 - NOISE_MARGIN * strengths[-1] / strengths
    kept = min(max(int((signal > 0).sum()), 2), width)
    vectors = basis @ axes[:, :kept]
    vectors *= np.where(vectors[np.abs(vectors).argmax(axis=0), np.arange(kept)] < 0, -1, 1)
    spread = sizes.sum() / np.sqrt(strengths[:kept] * (weights @ sizes**2))
    lifts = covary(vectors) * spread / (frequency + DAMPING)[:, None]
    vectors -= np.outer(abs(basis).sum(axis=1) > 0, frequency @ vectors / frequency.sum())
    return Contrasts(vectors * np.sqrt(np.maximum(signal[:kept], 0.05) * frequency.sum()), lifts, strengths[:kept])


def _span_hierarchy(codes: list[str], frequency: np.ndarray) -> sparse.csr_array:
    """A column for each code, and one for each group that is more than one code under another name."""
    own = sparse.diags_array((frequency + DAMPING) ** -0.5)
    groups, members = link_groups(codes)
    if not groups:
        return own.tocsr()
    total = members.T @ frequency
    largest = members.multiply(frequency[:, None]).max(axis=0).toarray()
    kept = np.flatnonzero(largest < 0.8 * total)
    return sparse.hstack([own, members[:, kept].multiply(GROUP_WEIGHT / np.sqrt(total[kept] + DAMPING))]).tocsr()


def _span_given(given: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    scale = np.sqrt(frequency + DAMPING)[:, None]
    return _orthonormalise(given * scale) / scale if given.any() else np.zeros((len(given), 1))


def _span_nuisance(histories: Histories, sizes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    log_size = np.log(np.maximum(sizes, 1))
    log_size -= log_size.mean()
    sites = histories.patients["site"].to_dummies().to_numpy()
    columns = np.column_stack([sites, log_size, log_size**2, histories.late_share])
    return _orthonormalise(columns * (sizes * np.sqrt(weights))[:, None])


def _orthonormalise(columns: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(columns.T @ columns)
    kept = values > 1e-10 * values[-1]
    return columns @ (vectors[:, kept] / np.sqrt(values[kept]))
