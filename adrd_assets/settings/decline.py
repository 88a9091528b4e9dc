"""Cognitive decline in notes, before it is coded."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from adrd_assets.settings.base import Section

_KEYWORDS = (
    "agitat* alter alzheimer attention cognit* confus* decline delirium dementia difficult disorientation drive "
    "evaluat* exam forget* function impairment loss memory mental mild mmse moca montreal mood neuro* orientation "
    "psych* question recall remember score sleep speech word worse"
)


class DeclineSettings(Section):
    """Cognitive decline in notes, before it is coded."""

    PAPER: ClassVar[dict[str, Any]] = {
        "index_codes": ("G31.84",),
        "exclude_earlier_dementia": False,
        "model": "network",
    }

    min_age: float = Field(50, ge=0, le=120)
    """The youngest age at the first MCI code. The screening list takes those who are older at their latest note."""
    lookback_years: int = Field(4, ge=1, le=100)
    """Notes are read from this long before the first MCI code; for screening, before the patient's latest note."""
    index_codes: tuple[str, ...] = ()
    """Only these codes count as the first MCI code. Empty means every MCI code or name in the vocabulary."""
    exclude_earlier_dementia: bool = True
    """Leave out patients whose dementia was coded before their MCI, since their decline was already on record."""
    model: Literal["cues", "network"] = "cues"
    """`cues` needs no labels. `network` is the paper's, and is used once there are enough labels to train it."""
    threshold: float = Field(0.5, gt=0, lt=1)
    """A section with this probability or more is evidence."""
    screening: bool = True
    """Write the screening list of patients who have evidence and no cognitive diagnosis."""
    screening_threshold: float = Field(0.7, gt=0, lt=1)
    """The lowest patient score that is listed."""


class DeclineLabelSettings(Section):
    """Labelling sections for cognitive decline, and comparing models on the labels."""

    keywords: tuple[str, ...] = Field(tuple(_KEYWORDS.split()), min_length=1)
    """A section of set I must hold one of these words. A closing `*` stands for any ending."""
    set_one_size: int = Field(4950, ge=0)
    """Sections with a keyword that are offered for labelling. They train the models."""
    set_two_size: int = Field(2000, ge=0)
    """Unfiltered sections, from other patients, that are offered for labelling. They only test."""
    min_per_class: int = Field(50, ge=10)
    """The network and baselines are trained once set I has this many sections labelled yes, and as many no."""
    compare: bool = True
    """Cross-validate the models whenever labels or notes change. It trains the network once more for each fold."""
    folds: int = Field(5, ge=2, le=10)
    """Folds of the cross-validation. A patient's sections stay in one."""
    epochs: int = Field(15, ge=1)
    """Passes of the network over set I."""
    resamples: int = Field(2000, ge=100)
    """Bootstrap samples of patients behind each interval."""
