"""Reads code vectors in word2vec's text format, as Choi et al. (2016) published theirs."""

import gzip
from pathlib import Path

import numpy as np

from adrd_assets.codes.vectors import CodeBook, add_groups
from adrd_assets.errors import InputError

_SYSTEMS = {"IDX_": "ICD9CM:"} | {f"{system}:": f"{system}:" for system in ("ICD9CM", "ICD10CM", "SNOMED", "READ2")}


def read_word2vec(path: Path) -> CodeBook:
    """The file's diagnosis codes. Drugs, procedures and laboratory tests are passed over."""
    where = f"codes.vectors: {path.name}"
    rows: dict[str, np.ndarray] = {}
    width = None
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                prefix = next((prefix for prefix in _SYSTEMS if line.startswith(prefix)), None)
                if prefix is None:
                    continue
                key, *numbers = line.split()
                vector = _read_numbers(numbers)
                width = width or len(vector)
                if not width or len(vector) != width:
                    raise InputError(f"{where}, row {number}: expected a code and a full row of numbers. Fix the row.")
                rows[_SYSTEMS[prefix] + key.removeprefix(prefix)] = vector
    except (OSError, EOFError, UnicodeDecodeError):
        raise InputError(f"{where} cannot be read. Name a word2vec text file, plain or ending in .gz.") from None
    if not rows:
        raise InputError(f"{where} holds no diagnosis code. Its keys must look like IDX_331.0 or ICD10CM:G30.9.")
    codes = sorted(rows)
    return add_groups(codes, np.array([rows[code] for code in codes]))


def _read_numbers(words: list[str]) -> np.ndarray:
    """Empty unless every word is a finite number."""
    try:
        numbers = np.array(words, dtype=np.float64)
    except ValueError:
        return np.empty(0)
    return numbers if np.isfinite(numbers).all() else np.empty(0)
