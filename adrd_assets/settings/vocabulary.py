"""Which codes and names mean which dementia."""

from adrd_assets.settings.base import Section


class VocabularySettings(Section):
    """Which codes and names mean which dementia."""
