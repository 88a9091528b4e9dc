"""How notes are split into sections."""

from typing import Literal

from pydantic import Field

from adrd_assets.settings.base import Section

SectionKind = Literal[
    "history",
    "review",
    "examination",
    "impression",
    "plan",
    "past_history",
    "family_history",
    "social_history",
    "medications",
    "allergies",
    "results",
    "procedure",
    "instructions",
    "other",
    "untitled",
]


class HeaderSettings(Section):
    """Your own section headers, for the symptom and decline analyses."""

    everyone: dict[str, SectionKind] = Field({})
    """Further headers and their kinds, such as `{Story so far: history}`. Letter case and punctuation do not matter."""
    by_provider: dict[str, dict[str, SectionKind]] = Field({})
    """The same for one `provider_id`, or one `site/provider_id`. These win over `everyone`."""

    def of(self, site: str, provider_id: str | None) -> dict[str, SectionKind]:
        """The headers in force in one provider's notes."""
        own = self.by_provider
        return self.everyone | own.get(provider_id or "", {}) | own.get(f"{site}/{provider_id}", {})
