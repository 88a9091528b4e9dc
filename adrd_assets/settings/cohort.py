"""Who enters the subtype cohort."""

from datetime import date
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from adrd_assets.settings.base import Section


class CohortSettings(Section):
    """Who enters the subtype cohort."""

    PAPER: ClassVar[dict[str, Any]] = {
        "visit_types": ("office", "video", "outpatient", "amb", "telemed", "telehealth", "virtual"),
        "note_types": ("progress",),
        "at_latest_visit": True,
        "require_note": True,
        "require_other_code": True,
    }

    min_age: float = Field(50, ge=0, le=120)
    """Patients must be older than this at their first qualifying visit."""
    min_visits: int = Field(2, ge=0)
    """The fewest qualifying visits. With 0, a patient who has none is aged at the first dementia diagnosis."""
    start_date: date | None = None
    """The first day on which a visit qualifies."""
    end_date: date | None = None
    """The last day on which a visit qualifies."""
    departments: tuple[str, ...] = ()
    """Only visits to these departments qualify, in any letter case. Empty means any."""
    visit_types: tuple[str, ...] = ()
    """Only visits whose type is blank or has a word starting with one of these qualify. Empty means any."""
    min_note_chars: int = Field(512, ge=1)
    """The shortest note that can stand for a patient."""
    note_types: tuple[str, ...] = ()
    """Only notes whose type is blank or has a word starting with one of these are used. Empty means any."""
    at_latest_visit: bool = False
    """Take the dementia diagnosis and the note from the latest qualifying visit, rather than from any time."""
    require_note: bool = False
    """Leave patients without such a note out of the whole cohort, not only out of the note analyses."""
    require_other_code: bool = False
    """Leave out patients who have no code other than dementia."""

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        if self.start_date and self.end_date and self.start_date > self.end_date:
            raise ValueError("start_date is after end_date")
        return self
