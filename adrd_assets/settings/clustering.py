"""How patients are clustered."""

from adrd_assets.settings.base import Section


class ClusteringSettings(Section):
    """How patients are clustered."""
