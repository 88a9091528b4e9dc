"""Patients as rows of terms, for a placer. No term is held by fewer than `min_cell` patients."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse

from adrd_assets.codes.hierarchy import find_terms, list_groups
from adrd_assets.codes.histories import Histories
from adrd_assets.schemas.base import PATIENT

OTHER = "*"
"""The last term, for whatever is none of the others."""


def choose_code_terms(histories: Histories, min_cell: int) -> list[str]:
    """The common codes. Rarer ones are pooled in the narrowest group in which they have enough holders together."""
    held, chains = histories.held.tocsc(), [[code, *list_groups(code)] for code in histories.codes]
    terms: list[str] = []
    waiting = np.arange(len(chains))
    for depth in (0, -3, -2):
        names, column = np.unique(
            np.array([chains[i][depth if len(chains[i]) > -depth else 0] for i in waiting], str), return_inverse=True
        )
        is_common = (held[:, waiting] @ _link(column, len(names))).count_nonzero(axis=0) >= min_cell
        terms += names[is_common].tolist()
        waiting = waiting[~is_common[column]]
    return [*sorted(terms), OTHER]


def link_terms(codes: Sequence[str], terms: Sequence[str]) -> sparse.csr_array:
    """(codes, terms) 1 for the term that each code counts as."""
    return _link(find_terms(codes, terms) % len(terms), len(terms))


def design_codes(histories: Histories, terms: Sequence[str], *, every_record: bool) -> sparse.csr_array:
    return (histories.counts if every_record else histories.held) @ link_terms(histories.codes, terms)


def choose_feature_terms(matrix: pl.DataFrame, min_cell: int) -> list[str]:
    """A feature with one rare level is left out whole, since the other levels' counts would give its count away."""
    sizes = matrix.group_by("feature", "level").len().filter(pl.col("len").min().over("feature") >= min_cell)
    return [*sizes.select(_term()).to_series().sort(), OTHER]


def design_features(matrix: pl.DataFrame, patients: pl.DataFrame, terms: Sequence[str]) -> sparse.csr_array:
    known = pl.DataFrame({"term": terms}).with_row_index("column")
    cells = matrix.select(*PATIENT, term=_term()).join(known, on="term")
    cells = cells.join(patients.select(PATIENT).with_row_index("row"), on=PATIENT)
    places = tuple(cells[name].to_numpy().astype(np.int32) for name in ("row", "column"))
    return sparse.csr_array((np.ones(cells.height), places), shape=(patients.height, len(terms)))


def _term() -> pl.Expr:
    return pl.concat_str("feature", "level", separator=": ")


def _link(columns: np.ndarray, width: int) -> sparse.csr_array:
    starts = np.arange(len(columns) + 1, dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns)), columns.astype(np.int32), starts), shape=(len(columns), width))
