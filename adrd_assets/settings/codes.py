"""How diagnosis histories become vectors."""

from adrd_assets.settings.base import Section


class CodeSettings(Section):
    """How diagnosis histories become vectors."""
