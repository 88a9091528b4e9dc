"""How extracts are read."""

from adrd_assets.settings.base import Section


class ExtractSettings(Section):
    """How extracts are read."""
