"""A cohort's windows as one sparse matrix, and what follows each prefix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from adrd_assets.schemas.trajectories import OUTCOMES

YEAR_DAYS = 365.25
WINDOW_DAYS = YEAR_DAYS / 4
PREFIX_DAYS = 2 * WINDOW_DAYS
MAX_PREFIXES = 20
ALWAYS = -1
"""The window number of what holds in every window: age, sex, race and the history before MCI."""
MAX_FEATURES = 2000
MIN_PATIENTS = 5

CENSORED, CONVERTED, DIED = range(3)
UNSEEN = -1
STATUS = pl.col("outcome").cast(pl.Enum(OUTCOMES)).to_physical().cast(pl.Int64)


def count_prefixes(days: np.ndarray) -> np.ndarray:
    """Half-years that end before follow-up does. A part-filled last window would show that the records stop."""
    return np.clip(np.ceil(days / PREFIX_DAYS) - 1, 0, MAX_PREFIXES).astype(int)


@dataclass(frozen=True)
class Sequences:
    """In the cohort's order. Prefix p, counted over all patients, ends with rows 2p and 2p + 1 of `windows`."""

    windows: sparse.csr_array
    features: list[str]
    days: np.ndarray
    status: np.ndarray

    @cached_property
    def lengths(self) -> np.ndarray:
        return count_prefixes(self.days)

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def owner(self) -> np.ndarray:
        """Each prefix's patient."""
        return np.repeat(np.arange(len(self.days)), self.lengths)

    @cached_property
    def half_years(self) -> np.ndarray:
        """Each prefix's length."""
        return np.arange(len(self.owner)) - self.starts[self.owner] + 1

    @cached_property
    def days_left(self) -> np.ndarray:
        """From the end of each prefix to the end of follow-up."""
        return self.days[self.owner] - self.half_years * PREFIX_DAYS

    def count_last_year(self, prefixes: np.ndarray) -> sparse.csr_array:
        """In how many of each prefix's last four windows each feature was recorded."""
        back = np.arange(4)
        rows, back = np.nonzero(back < 2 * self.half_years[prefixes, None])
        shape = (len(prefixes), self.windows.shape[0])
        return sparse.csr_array((np.ones(len(rows)), (rows, 2 * prefixes[rows] + 1 - back)), shape) @ self.windows


def build_sequences(cohort: pl.DataFrame, windows: pl.DataFrame, *, features: list[str] | None = None) -> Sequences:
    """`features` fixes the columns, for a model from another site; otherwise they are the commonest."""
    if features is None:
        held = windows.group_by("feature").agg(n=pl.col("patient_id").n_unique()).filter(pl.col("n") >= MIN_PATIENTS)
        features = sorted(held.sort("n", "feature", descending=[True, False])["feature"].head(MAX_FEATURES))
    days = cohort["days"].to_numpy()
    sizes = 2 * count_prefixes(days)
    patient, window, feature = (
        windows.join(cohort.select("patient_id").with_row_index("patient"), on="patient_id")
        .join(pl.Series("feature", features, pl.String).to_frame().with_row_index("column"), on="feature")
        .select("patient", "window", "column")
        .to_numpy()
        .T
    )

    def mark(rows: np.ndarray, where: np.ndarray, height: int) -> sparse.csr_array:
        return sparse.csr_array(
            (np.ones(where.sum(), np.float32), (rows[where], feature[where])), (height, len(features))
        )

    timed = mark((sizes.cumsum() - sizes)[patient] + window, (window >= 0) & (window < sizes[patient]), sizes.sum())
    constant = mark(patient, window == ALWAYS, len(days))[np.repeat(np.arange(len(days)), sizes)]
    status = cohort.select(STATUS).to_series().to_numpy()
    return Sequences((timed + constant).sorted_indices(), features, days, status)


def label_prefixes(sequences: Sequences, *, intervals: int, censor: bool) -> np.ndarray:
    """What happened in each half-year after each prefix: nothing (0), CONVERTED, DIED or UNSEEN.

    Without `censor` there is one interval, the rest of time, in which whoever has no AD code is a negative.
    """
    status = sequences.status[sequences.owner, None]
    if not censor:
        return (status == CONVERTED).astype(np.int64)
    final = np.ceil(sequences.days_left[:, None] / PREFIX_DAYS) - 1
    interval = np.arange(intervals)
    return np.select([interval < final, (interval == final) & (status != CENSORED)], [0, status], UNSEEN)
