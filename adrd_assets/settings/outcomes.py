"""How clusters' outcomes are compared."""

from typing import Any, ClassVar

from pydantic import Field

from adrd_assets.settings.base import Section


class OutcomeSettings(Section):
    """How clusters' outcomes are compared."""

    PAPER: ClassVar[dict[str, Any]] = {"adjust_for_site": False}

    landmark_months: int = Field(12, ge=0, le=1200)
    """Patients are placed in clusters on what is recorded by this long after diagnosis, and followed from then."""
    death_window_days: int = Field(730, ge=0)
    """A death longer than this after the last record is not counted, since a survivor would not have been seen."""
    deaths_are_linked: bool = False
    """Every death is known, from a registry. Survival is then followed to the end of the site's extract."""
    supply_days: int = Field(90, ge=1)
    """How long a prescription with no end date lasts."""
    stop_gap_days: int = Field(180, ge=1)
    """A cholinesterase inhibitor has been stopped once the patient has had none for this long."""
    min_score_span_days: int = Field(180, ge=1)
    """A patient's MMSE slope needs scores at least this far apart."""
    adjust_for_site: bool = True
    """Adjust for the site as well as for age and sex."""
    min_patients: int = Field(30, ge=10)
    """An outcome is compared only where this many patients can be followed for it."""
    min_events: int = Field(10, ge=1)
    """And only where they had this many events."""
    min_cluster_patients: int = Field(11, ge=2)
    """A cluster with fewer followed patients is left out of the comparison."""
