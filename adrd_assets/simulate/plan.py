"""What to plant, and the lists that the simulator draws from."""

import zlib
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl
import yaml

from adrd_assets.errors import InputError

YEAR = 365.25
# Every history is drawn this far past its anchor and then cut, so that how dense it is says nothing of when it ends.
HORIZON_DAYS = 8 * 365


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Each effect is switched off by False, by 0 for a share, or by 1 for a ratio."""

    patients: int
    seed: int
    subtypes: int = 3
    site: str = "simulated"
    notes: bool = True
    mci_share: float = 0.3
    """Patients with an MCI history. Those who are neither these nor uncoded have dementia."""
    uncoded_share: float = 0.08
    """Patients with no cognitive diagnosis."""
    flawed_share: float = 0.06
    """Dementia and MCI patients made to fail a cohort criterion."""
    subtype_share: float = 1 / 3
    """How much of a patient's conditions comes from the subtype."""
    signatures: bool = True
    """Four conditions of each subtype are nearly always present, so that clinical features hold the subtypes too."""
    size_ratio: float = 30
    """The largest record over the smallest."""
    sickness: float = 0.7
    """The strength of a smooth gradient that favours acute conditions."""
    demographics: bool = True
    """Subtypes differ a little in sex, onset, diagnosis and symptom domains."""
    providers: int = 5
    """Not counting the one with a single patient."""
    templates: bool = True
    case_mix: bool = True
    practices: int = 12
    death_hazard_ratio: float = 3
    """Of subtype 1."""
    care_home_hazard_ratio: float = 2
    """Of subtype 2."""
    mmse_slope_ratio: float = 1.75
    """Of subtype 2; the others lose two points a year."""
    missed_ratio: float = 2.5
    """Of subtype 2's missed appointments."""
    stop_hazard_ratio: float = 2
    """Of subtype 3 stopping its cholinesterase inhibitor."""
    scan_share: float = 0.7
    hippocampus_odds_ratio: float = 0.5
    """Of memory impairment, per SD of hippocampal volume over intracranial volume."""
    pathways: bool = True
    """Fast and slow converters get marker diagnoses and drugs. Without them nothing foretells conversion."""
    announcements: bool = True
    """Half the converters start a dementia drug shortly before the AD code."""
    evidence_share: float = 0.75
    """MCI patients with earlier evidence in a note; uncoded patients have it at a third of this rate."""
    lead_days: int = 540
    """The mean time from that evidence to the first MCI code."""

    def __post_init__(self) -> None:
        most = len(load_yaml("clinic")["subtypes"])
        if self.subtypes not in (0, *range(2, most + 1)):
            raise InputError(f"The simulator plants 2 to {most} subtypes, or 0 for none.")
        if self.patients < 1 or self.seed < 0:
            raise InputError("The simulator needs at least one patient and a seed of 0 or more.")
        if min(self.mci_share, self.uncoded_share) < 0 or self.mci_share + self.uncoded_share > 1:
            raise InputError("mci_share and uncoded_share must be 0 or more and add up to 1 at most.")

    @property
    def profiles(self) -> list[dict[str, Any]]:
        """The subtypes in use. The no-subtypes mode shuffles three, which keeps their code frequencies."""
        return load_yaml("clinic")["subtypes"][: self.subtypes or 3]

    def rng(self, part: str) -> np.random.Generator:
        """A stream per site and part, so that switching one part off leaves the others as they were."""
        return np.random.default_rng([self.seed, zlib.crc32(self.site.encode()), zlib.crc32(part.encode())])


@cache
def load_yaml(name: str) -> Any:
    return yaml.safe_load(files("adrd_assets.simulate").joinpath(f"data/{name}.yaml").read_text(encoding="utf-8"))


@cache
def load_csv(name: str) -> pl.DataFrame:
    return pl.read_csv(
        files("adrd_assets.simulate").joinpath(f"data/{name}.csv").read_bytes(), infer_schema_length=None
    )


def day_of(year: int, month: int = 1) -> int:
    """Dates are days since 1970 until the tables are finished."""
    return (date(year, month, 1) - date(1970, 1, 1)).days


def choose(rng: np.random.Generator, weights: np.ndarray) -> np.ndarray:
    """One column index per row, in proportion to the row's weights."""
    return (weights / rng.exponential(size=weights.shape)).argmax(axis=1)


def pick(rng: np.random.Generator, values: list[str], size: int) -> pl.Series:
    return pl.Series(values, dtype=pl.String).gather(rng.integers(len(values), size=size))


def repeat_rows(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For `counts[i]` rows of each patient i: each row's patient, and its place among that patient's rows."""
    counts = np.maximum(counts, 0).astype(int)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
