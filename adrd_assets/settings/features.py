"""The cohort and clinical features of the four-method comparison."""

from adrd_assets.settings.base import Section


class FeatureSettings(Section):
    """The cohort and clinical features of the four-method comparison."""
