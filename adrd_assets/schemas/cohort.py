"""The subtype cohort and its codes."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, SiteTable, column, optional
from adrd_assets.schemas.canonical import SEXES
from adrd_assets.schemas.criteria import Exclusions, Flow

DIAGNOSES = ("AD", "FTD", "LBD", "VCI", "unspecified", "other")


class Cohort(PatientTable):
    """Patients with dementia who meet the criteria for the code and note subtypes."""

    sex: str = column("female, male or unknown", isin=SEXES)
    age_of_onset: float = column("As recorded, else age at the first qualifying visit")
    diagnosis: str = column("The dementia category", isin=DIAGNOSES)
    diagnosis_date: pl.Date = column("The first dementia diagnosis")
    n_visits: int = column("Qualifying visits", ge=0)
    note_id: str = optional("The note that stands for the patient; null where none is long enough")

    class Config:
        unique = PATIENT


class CohortFlow(Flow):
    """How many patients each criterion of the subtype cohort excluded."""


class CohortExclusions(Exclusions):
    """Who was left out of the subtype cohort, and by which criterion."""


class PatientCodes(PatientTable):
    """Each cohort patient's diagnoses other than dementia, with ICD-9 and ICD-10 brought to one vocabulary."""

    code: str = column("System and code, such as 'ICD9CM:250.00'")
    n_records: int = column("How often it was recorded", ge=1)
    first_date: pl.Date = column("When it was first recorded")
    recorded_as: str = column("The code it was most often recorded as, such as 'ICD10CM:E11.9'")


class CodeCoverage(SiteTable):
    """What became of the cohort's diagnosis records on the way to `patient_codes`."""

    system: str = column("The system they were recorded in; OTHER if none of ours")
    route: str = column("as recorded, crosswalk, parent code, site's map, unmapped (kept as recorded) or dementia")
    n_records: int = column("Records that took this route", ge=1)
    n_patients: int = column("Patients who have such a record", ge=1)
