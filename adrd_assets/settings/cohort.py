"""Who enters the subtype cohort."""

from adrd_assets.settings.base import Section


class CohortSettings(Section):
    """Who enters the subtype cohort."""
