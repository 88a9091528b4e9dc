"""How clusters are tested."""

from adrd_assets.settings.base import Section


class ValidationSettings(Section):
    """How clusters are tested."""
