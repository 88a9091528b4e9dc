"""Clusters as mixtures of codes: each cluster draws its patients' codes at its own rates."""

import numpy as np
from scipy import sparse

from adrd_assets.codes.hierarchy import list_groups

PRIOR = 0.4
"""Imaginary patients added to each code's tally, per cluster."""
MAX_PASSES = 12
MAX_MOVED = 0.25
"""If more patients than this move, the passes have left for some other split, such as one by site, and are undone."""


def number_families(codes: list[str]) -> np.ndarray:
    """For each code, a number that it shares with the other codes of its three-character category."""
    names = [chain[-2] if len(chain := list_groups(code)) > 1 else code for code in codes]
    return np.unique(names, return_inverse=True)[1]


def reassign_by_likelihood(
    held: sparse.csr_array, families: np.ndarray, labels: np.ndarray, *, min_size: float = 1
) -> np.ndarray:
    """Move each patient to the cluster under which their codes are likeliest, until few move.

    A patient's own codes are left out of their cluster's rates, or their rare codes would hold them in place.
    """
    k, start = labels.max() + 1, labels
    everyone, n_codes = np.arange(len(labels)), held.sum(axis=1)
    for _ in range(MAX_PASSES):
        tally = held.T @ np.eye(k)[labels]
        if not tally.sum(axis=0).all():
            break
        prior = find_prior(tally, families)
        scores = held @ np.log(tally + prior)
        scores[everyone, labels] = (held @ np.log(np.maximum(tally - 1, 0) + prior))[everyone, labels]
        scores += np.log(np.bincount(labels)) - np.outer(n_codes, np.log(tally.sum(axis=0)))
        moved = scores.argmax(axis=1)
        if np.bincount(moved, minlength=k).min() < min_size:
            break
        if (moved != start).mean() > MAX_MOVED:
            return start
        settled = (moved != labels).mean() <= 0.002
        labels = moved
        if settled:
            break
    return labels


def find_prior(tally: np.ndarray, families: np.ndarray) -> np.ndarray:
    """What to add to a (codes, clusters) tally. It leans towards a code's siblings as far as siblings prove alike."""
    shares = tally.sum(axis=0) / tally.sum()
    siblings = np.column_stack([np.bincount(families, column) for column in tally.T])[families] - tally
    own_lean, sibling_lean = (
        (counts + shares) / (counts.sum(axis=1, keepdims=True) + 1) - shares for counts in (tally, siblings)
    )
    likeness = np.clip(np.vdot(own_lean, sibling_lean) / max(np.vdot(sibling_lean, sibling_lean), 1e-12), 0, 0.9)
    return PRIOR * len(shares) * (1 + 4 * likeness) * (shares + likeness * sibling_lean)
