"""How clusters are judged."""

from pydantic import Field

from adrd_assets.settings.base import Section


class ValidationSettings(Section):
    """How clusters are judged."""

    bootstraps: int = Field(100, ge=1)
    """Resamples for each cluster's stability."""
    null_cohorts: int = Field(99, ge=1)
    """The most simulated cohorts without subtypes to compare with. Under 99, no clustering can be supported."""
    null_patients: int = Field(2_000, ge=100)
    """A larger cohort is compared with the simulated ones on a random sample of this size."""
    resampled_patients: int = Field(10_000, ge=100)
    """A larger cohort's stability and replication are measured on a random sample of this size."""
