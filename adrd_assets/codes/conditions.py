"""Codes that are one condition under several names.

The crosswalk turns E11.43 into two codes, and one illness is often coded two ways. Such codes always come together,
so whoever has the illness would look like a subtype of their own.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from adrd_assets.codes.histories import Histories
from adrd_assets.codes.mixture import number_families

COMMONEST = 1_000
"""Rarer codes are too rare to make a cluster."""
MIN_TOGETHER = 5
MIN_CORRELATION = 0.3
LEAD = 2.0
"""Two codes are one condition if they correlate this many times more than either does with its third closest code
from another category. A subtype's many codes all correlate alike, so they stay apart."""


def name_conditions(histories: Histories) -> list[str]:
    """For each code, the commonest code of its condition; for most, that is itself."""
    held, names = histories.held, list(histories.codes)
    holders = held.sum(axis=0)
    common = np.argsort(-holders, kind="stable")[:COMMONEST]
    common = common[holders[common] >= MIN_TOGETHER]
    if len(common) < 4:
        return names
    n, share = held.shape[0], holders[common] / held.shape[0]
    together = (held[:, common].T @ held[:, common]).toarray()
    spread = np.sqrt(np.maximum(share * (1 - share), 1e-12))
    correlation = (together / n - np.outer(share, share)) / np.outer(spread, spread)

    family = number_families([names[i] for i in common])
    rival = np.partition(np.abs(correlation) * (family[:, None] != family), -3, axis=1)[:, -3]
    needed = np.maximum(LEAD * np.maximum.outer(rival, rival), MIN_CORRELATION)
    _, condition = connected_components(sparse.csr_array((correlation >= needed) & (together >= MIN_TOGETHER)))
    leaders = common[np.unique(condition, return_index=True)[1]]
    for code, leader in zip(common, leaders[condition], strict=True):
        names[code] = histories.codes[leader]
    return names


def merge_codes(histories: Histories, names: list[str]) -> Histories:
    """The same histories with each code under its new name."""
    merged, column = np.unique(np.array(names, dtype=str), return_inverse=True)
    rename = sparse.csr_array((np.ones(len(names)), column, np.arange(len(names) + 1)), shape=(len(names), len(merged)))
    return replace(histories, codes=merged.tolist(), counts=(histories.counts @ rename).sorted_indices())
