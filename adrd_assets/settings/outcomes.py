"""How clusters' outcomes are compared."""

from adrd_assets.settings.base import Section


class OutcomeSettings(Section):
    """How clusters' outcomes are compared."""
