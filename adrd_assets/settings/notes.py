"""How notes become vectors."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from adrd_assets.settings.base import Section


class NoteSettings(Section):
    """How notes become vectors."""

    PAPER: ClassVar[dict[str, Any]] = {
        "encoder": "emilyalsentzer/Bio_ClinicalBERT",
        "pooling": "entropy",
        "clean": False,
        "level": False,
        "alignment": "transport",
    }

    encoder: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    """A Hugging Face name, or a folder (relative to the study) that holds a copy of the model."""
    pooling: Literal["model", "mean", "cls", "entropy"] = "model"
    """How a chunk's tokens become one vector. `model` is what a sentence model declares, else the mean; `entropy`
    weighs tokens by the entropy of their attention."""
    chunk_chars: int = Field(1024, ge=64, le=8192)
    """The longest piece of a note that the encoder reads at once."""
    clean: bool = True
    """Encode a note without its template, names, sex, numbers, denied findings and function words."""
    level: bool = True
    """Give note vectors unit length, and take out the kind of document (operation, visit, imaging, discharge)."""
    alignment: Literal["linear", "transport"] = "linear"
    """`linear` drops the axes that tell only the provider, and keeps those that hold broad groups apart. `transport`
    is UMAP to two dimensions, then optimal transport onto the provider with most notes, whose case mix it imposes."""
