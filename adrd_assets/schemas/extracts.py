"""What reading a site's extracts found."""

from adrd_assets.schemas import canonical
from adrd_assets.schemas.base import SiteTable, column, optional

MEASURES = ("rows", "patients", "first_year", "last_year", "missing", "system", "unmapped", "damaged", "rejected")


class Rejects(SiteTable):
    """One row per source row that could not be used, with where it is and why."""

    patient_id: str = optional("The patient that the row names, if any")
    table: str = column("The table it was meant for")
    file: str = column("The file, sheet or database table")
    row: int = column("Its row number, as a spreadsheet would show it")
    reason: str = column("Why it was left out")
    column: str = optional("The column at fault")


class ExtractProfile(SiteTable):
    """Counts that describe each table of a site."""

    table: str = column("The table")
    measure: str = column("What is counted", isin=MEASURES)
    detail: str = optional("The column, code system, kind of damage or reason that the count is for")
    value: int = column("The count, or the year")


TABLES = (
    *(canonical.Patients, canonical.Diagnoses, canonical.Encounters, canonical.Notes, canonical.Medications),
    *(canonical.Scores, canonical.Events, canonical.MriScans, canonical.MriVolumes, canonical.MriQc),
    *(canonical.CodeMaps, Rejects, ExtractProfile),
)
"""Everything that reading a site yields."""
