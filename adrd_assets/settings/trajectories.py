"""Pathways from mild cognitive impairment (MCI) to Alzheimer's disease (AD)."""

from typing import Any, ClassVar

from pydantic import Field

from adrd_assets.settings.base import Section, UserFile


class ProgressionSettings(Section):
    """Who is followed from MCI, and what the pathway model may read."""

    PAPER: ClassVar[dict[str, Any]] = {
        "from_year": 2012,
        "exclude_other_dementia": False,
        "history_days": 0,
        "hide_announcements": False,
    }

    min_age: int = Field(50, ge=0)
    """At least this old at the first MCI diagnosis."""
    from_year: int | None = None
    """Leave out patients whose first MCI diagnosis came before this year."""
    days_before: int = Field(365, ge=0)
    """Records must start this long before the first MCI diagnosis."""
    days_after: int = Field(365, ge=183)
    """Records must go on this long after it."""
    exclude_other_dementia: bool = True
    """Leave out patients who already had a dementia other than AD."""
    history_days: int = Field(365, ge=0)
    """Records from this long before the first MCI diagnosis are read too, as features of their own."""
    hide_announcements: bool = True
    """Keep dementia codes and drugs out of the input, and drug codes that nothing identifies."""
    phecode_map: UserFile | None = None
    """A Phecode 1.2 or PhecodeX CSV file. Without it, diagnoses are grouped in ICD categories."""
    atc_map: UserFile | None = None
    """A CSV file of `atc` and a drug's `code` or `name`. Without it or OMOP's vocabulary, drugs are ingredients."""


class TrajectorySettings(Section):
    """The pathway model and its states."""

    PAPER: ClassVar[dict[str, Any]] = {"censor": False, "select_features": False, "refine_states": False}

    censor: bool = True
    """Learn the hazards of AD and death while a patient is followed. Off, everyone without an AD code is a negative."""
    hidden_size: int = Field(32, ge=2, le=512)
    """The size of the LSTM's state."""
    select_features: bool = True
    """Turn down the inputs that say nothing of the outcome in the training patients."""
    max_updates: int = Field(1500, ge=1)
    """The most training steps per network. Training stops sooner once validation patients no longer gain."""
    folds: int = Field(5, ge=3, le=10)
    """Patients are split in this many groups, and each is scored by a network trained on the others."""
    states: int | None = Field(None, ge=2, le=12)
    """The number of states. Left out, the silhouette chooses from 4 to 6."""
    refine_states: bool = True
    """Polish Ward's cut with k-means."""
    min_converters: int = Field(30, ge=20)
    """A site needs this many patients who reach AD, and as many who do not."""
