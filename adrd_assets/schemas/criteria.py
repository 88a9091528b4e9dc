"""The two tables that account for everyone a cohort leaves out. Each cohort subclasses both."""

from adrd_assets.schemas.base import PatientTable, SiteTable, column


class Flow(SiteTable):
    position: int = column("The criterion's place in the order; 0 is everyone in the extract")
    criterion: str = column("What a patient must have to stay")
    n_excluded: int = column("Patients for whom this is the first criterion they fail", ge=0)
    n_remaining: int = column("Patients left after it", ge=0)


class Exclusions(PatientTable):
    criterion: str = column("The first criterion that the patient fails")
