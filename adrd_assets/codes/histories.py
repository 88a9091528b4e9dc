"""Patients' codes as a sparse matrix."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse

from adrd_assets.schemas.base import PATIENT
from adrd_assets.vocabulary.codes import ICD10_START


@dataclass(frozen=True)
class Histories:
    patients: pl.DataFrame
    """site and patient_id, a row for each row of `counts`."""
    codes: list[str]
    counts: sparse.csr_array
    """(patients, codes) how often each was recorded."""
    late_share: np.ndarray
    """(patients,) the share of their codes first recorded in the ICD-10 era."""

    @property
    def held(self) -> sparse.csr_array:
        """(patients, codes) 1 where the code was ever recorded."""
        return self.counts.sign()

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, patients=self.patients[rows], counts=self.counts[rows], late_share=self.late_share[rows])


def collect_histories(patient_codes: pl.DataFrame, patients: pl.DataFrame | None = None) -> Histories:
    """The histories of `patients` in their order, or of everyone who has a code, sorted."""
    keys = patient_codes.select(PATIENT).unique().sort(PATIENT) if patients is None else patients.select(PATIENT)
    cells = patient_codes.join(keys.with_row_index("row"), on=PATIENT)
    codes = cells["code"].unique().sort()
    rows = cells["row"].to_numpy().astype(np.int32)
    columns = cells["code"].cast(pl.Enum(codes)).to_physical().to_numpy().astype(np.int32)
    records = cells["n_records"].to_numpy().astype(np.float64)
    counts = sparse.csr_array((records, (rows, columns)), shape=(keys.height, len(codes)))
    late = np.bincount(rows, (cells["first_date"] >= ICD10_START).to_numpy(), keys.height)
    return Histories(keys, codes.to_list(), counts, late / np.maximum(np.bincount(rows, minlength=keys.height), 1))
