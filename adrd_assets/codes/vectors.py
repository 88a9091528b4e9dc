"""A vector for each code, and from those a vector for each patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from adrd_assets.codes.contrasts import find_contrasts
from adrd_assets.codes.hierarchy import find_terms, link_groups
from adrd_assets.codes.histories import Histories

Pooling = Literal["profile", "sum"]
STAND_IN_DIMENSIONS = 50


@dataclass(frozen=True)
class CodeBook:
    terms: list[str]
    """Codes, and groups of codes, which stand in for any member that is not listed."""
    vectors: np.ndarray
    """(terms, dimensions)"""

    def look_up(self, codes: Sequence[str]) -> np.ndarray:
        """(codes, dimensions); zero for a code with no relative in the book."""
        return np.vstack([self.vectors, np.zeros(self.vectors.shape[1])])[find_terms(codes, self.terms)]


def add_groups(codes: list[str], vectors: np.ndarray) -> CodeBook:
    groups, members = link_groups(codes)
    return CodeBook(codes + groups, np.vstack([vectors, members.T @ vectors / members.sum(axis=0)[:, None]]))


def fit_vectors(histories: Histories, *, pooling: Pooling, given: np.ndarray | None = None) -> np.ndarray:
    """(codes, dimensions), from the `given` vectors of the same codes if there are any."""
    if pooling == "profile":
        return find_contrasts(histories, given).vectors
    return _learn_stand_ins(histories.held) if given is None else given


def weigh_codes(histories: Histories, pooling: Pooling) -> sparse.csr_array:
    """(patients, codes) how much each code's vector counts. A profile of few codes is drawn towards the average."""
    if pooling == "sum":
        return histories.counts
    held = histories.held
    return sparse.diags_array(1 / (held.sum(axis=1) + 1)) @ held


def embed_patients(histories: Histories, vectors: np.ndarray, *, pooling: Pooling) -> np.ndarray:
    return weigh_codes(histories, pooling) @ vectors


def _learn_stand_ins(held: sparse.csr_array) -> np.ndarray:
    """General-purpose vectors of unit length, like word2vec's: codes that occur together point the same way."""
    _, strengths, axes = randomized_svd(
        normalize(held, axis=0), min(STAND_IN_DIMENSIONS, *held.shape), n_iter=2, random_state=0
    )
    return normalize(axes.T * strengths)
