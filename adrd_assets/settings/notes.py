"""How notes become vectors."""

from adrd_assets.settings.base import Section


class NoteSettings(Section):
    """How notes become vectors."""
