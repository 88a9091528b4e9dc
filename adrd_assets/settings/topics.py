"""How note clusters are described."""

from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from adrd_assets.settings.base import Section


class TopicSettings(Section):
    """How note clusters are described."""

    PAPER: ClassVar[dict[str, Any]] = {"contrast": False}

    words: int = Field(10, ge=1, le=50)
    """Keywords per cluster."""
    max_share: float = Field(0.9, gt=0, le=1)
    """A word in a larger share of all notes is no keyword."""
    contrast: bool = True
    """Choose words for what sets a cluster apart from the others, rather than for what it is about."""
    allow_words: tuple[str, ...] = ()
    """Further words that may be shown, such as local abbreviations. Otherwise only dictionary words are."""
    endpoint: str | None = Field(None, pattern=r"^https?://[^\s@?#]+$")
    """An OpenAI-compatible base URL, such as `http://localhost:11434/v1`, that names the themes. It is sent the
    keywords alone, and the key in `ADRD_THEME_API_KEY` if that is set. Without it, themes are named locally."""
    endpoint_model: str | None = None
    """The model that the endpoint should use."""

    @model_validator(mode="after")
    def _name_the_model(self) -> Self:
        if self.endpoint and not self.endpoint_model:
            raise ValueError("set endpoint_model as well as endpoint")
        return self
