"""How note clusters are described."""

from adrd_assets.settings.base import Section


class TopicSettings(Section):
    """How note clusters are described."""
