"""How symptoms are read from notes."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from adrd_assets.settings.base import Section
from adrd_assets.settings.sections import SectionKind

Diagnosis = Literal["AD", "DLB", "FTD", "PD", "PPA", "VCI", "unspecified", "other"]


class SymptomSettings(Section):
    """How symptoms are read from notes."""

    PAPER: ClassVar[dict[str, Any]] = {
        "diagnoses": ("AD", "DLB", "FTD", "PD", "PPA", "VCI"),
        "parkinsons_without_dementia": True,
        "exclude_mixed": True,
        "sections": ("history", "review", "examination", "impression"),
        "encoder": "dmis-lab/biobert-base-cased-v1.2",
        "separate_models": True,
        "trials": 20,
        "epochs": 10,
        "learning_rate": 3e-5,
    }

    diagnoses: tuple[Diagnosis, ...] = ()
    """Only patients with one of these diagnoses are read. Empty means any dementia."""
    parkinsons_without_dementia: bool = False
    """Let a Parkinson's disease code admit a patient, as PD, with no dementia code."""
    exclude_mixed: bool = False
    """Leave out patients who ever had a diagnosis of mixed dementia."""
    sections: tuple[SectionKind, ...] = Field(
        ("history", "review", "examination", "impression", "plan", "results", "social_history", "other", "untitled"),
        min_length=1,
    )
    """The kinds of section that are read. In a note that has none of them, text under no known header is read."""
    starter_encoder: str | None = Field(None, min_length=1)
    """A folder with a copy of sentence-transformers/all-MiniLM-L6-v2, which the starter model is built on. Without
    it, `notes.encoder` is used if it is such a copy, else the Hugging Face cache or hub."""
    encoder: str | None = Field(None, min_length=1)
    """A Hugging Face name or a folder, to train another encoder than the starter's. That is slow without a GPU."""
    separate_models: bool = False
    """Train eight models on your labels alone, as the paper does, rather than one that also learns the starter set."""
    min_labels: int = Field(200, ge=10)
    """Separate models need this many training labels. With fewer, the starter model is used and the report says so."""
    trials: int = Field(0, ge=0, le=200)
    """Optuna trials for each model, judged on a fifth of the labelled patients. With 0, the values below are used."""
    epochs: int = Field(4, ge=1, le=100)
    """Passes over your labels; in a search, the most that are tried."""
    batch_size: int = Field(16, ge=1, le=1024)
    """Sentences for each training step; a search also tries half and twice this."""
    learning_rate: float = Field(5e-5, gt=0, le=0.1)
    """The peak learning rate; a search tries from a third of this to three times this."""
    patience: int = Field(4, ge=1)
    """A trial stops after this many epochs without a better AUPRC."""
