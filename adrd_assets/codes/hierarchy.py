"""The code hierarchy, read from the codes' own prefixes."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

# Characters kept at each step up. SNOMED's identifiers say nothing of its hierarchy.
_PREFIXES = {"ICD9CM": (4, 3, 2), "ICD10CM": (4, 3, 2), "READ2": (4, 3, 2)}


def list_groups(code: str) -> list[str]:
    """The groups that hold a code, narrowest first: 'ICD9CM:250.00' is in 'ICD9CM:2500*', '...250*' and '...25*'."""
    system, _, own = code.partition(":")
    bare = own.replace(".", "")
    shift = int(system == "ICD9CM" and bare.startswith("E"))  # E880 is a category, as 250 is
    return [f"{system}:{bare[: n + shift]}*" for n in _PREFIXES.get(system, ()) if n + shift <= len(bare)]


def link_groups(codes: Sequence[str]) -> tuple[list[str], sparse.csr_array]:
    """The groups of these codes, and a codes-by-groups matrix of which holds which."""
    chains = [list_groups(code) for code in codes]
    groups = sorted({group for chain in chains for group in chain})
    place = {group: i for i, group in enumerate(groups)}
    columns = np.array([place[group] for chain in chains for group in chain], dtype=np.int32)
    starts = np.cumsum([0, *map(len, chains)])
    return groups, sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(codes), len(groups)))


def find_terms(codes: Sequence[str], terms: Sequence[str]) -> np.ndarray:
    """For each code, its place in `terms`, else that of its narrowest group there, else -1."""
    place = {term: i for i, term in enumerate(terms)}
    found = (next((place[t] for t in (code, *list_groups(code)) if t in place), -1) for code in codes)
    return np.fromiter(found, np.intp, len(codes))
