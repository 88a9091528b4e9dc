"""The tables that every source format ends in."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, SiteTable, column, optional

SEXES = ("female", "male", "unknown")
CODE_SYSTEMS = ("ICD9CM", "ICD10CM", "SNOMED", "READ2")
DRUG_SYSTEMS = ("RXNORM", "NDC", "ATC")


class Patients(PatientTable):
    """One row per patient."""

    birth_date: pl.Date = optional("Date of birth, where the extract gives one")
    birth_year: int = optional("Year of birth, given or taken from the date")
    sex: str = column("female, male or unknown", isin=SEXES)
    race: str = optional("As recorded")
    ethnicity: str = optional("As recorded")
    death_date: pl.Date = optional("Date of death")
    age_of_onset: float = optional("Age at the first symptoms, in years")
    smoking: str = optional("As recorded")
    drinking: str = optional("As recorded")
    practice_id: str = optional("The practice or care site")

    class Config:
        unique = PATIENT


class Diagnoses(PatientTable):
    """One row per recorded diagnosis."""

    date: pl.Date = column("When it was recorded")
    code: str = optional("The code as recorded, trimmed; null where only a name was recorded")
    system: str = optional("The code system, given or inferred; null where it is none of ours", isin=CODE_SYSTEMS)
    name: str = optional("The diagnosis name as recorded")
    clean_code: str = optional("The code without dots or padding, for matching")


class Encounters(PatientTable):
    """One row per visit or appointment."""

    date: pl.Date = column("The day it began")
    encounter_id: str = optional("Its id")
    type: str = optional("Office, video, inpatient and so on, as recorded")
    status: str = optional("Completed, missed, cancelled and so on, as recorded")
    department: str = optional("The department or clinic")
    provider_id: str = optional("The clinician")
    diagnosis_name: str = optional("The visit's diagnosis, in words")


class Notes(PatientTable):
    """One row per clinical note."""

    note_id: str = column("Its id")
    date: pl.Date = column("When it was written")
    text: str = column("The note")
    provider_id: str = optional("Its author")
    encounter_id: str = optional("Its visit")
    note_type: str = optional("Progress note, letter and so on, as recorded")


class Medications(PatientTable):
    """One row per prescription or dispensing."""

    date: pl.Date = column("When it began")
    name: str = optional("The drug's name as recorded")
    code: str = optional("The drug's code as recorded, trimmed")
    system: str = optional("The code system", isin=DRUG_SYSTEMS)
    end_date: pl.Date = optional("When it ended")


class Scores(PatientTable):
    """One row per test score."""

    date: pl.Date = column("When the test was taken")
    test: str = column("MMSE, MoCA, or another test's name as recorded")
    value: float = column("The score")


class Events(PatientTable):
    """One row per life event."""

    date: pl.Date = column("When it happened")
    event: str = column("care_home, or another event's name as recorded")


class MriScans(PatientTable):
    """One row per MRI scan."""

    scan_id: str = column("Its id")
    date: pl.Date = column("When it was taken")


class MriVolumes(SiteTable):
    """One row per scan and brain structure, from SynthSeg's or FreeSurfer's volume table."""

    subject: str = column("The scan_id")
    structure: str = column("The structure, as the table's header names it")
    volume_mm3: float = column("Its volume")


class MriQc(SiteTable):
    """One row per scan and group of structures, from SynthSeg's quality table."""

    subject: str = column("The scan_id")
    structure: str = column("The group, as the table's header names it")
    score: float = column("Predicted segmentation quality, from 0 to 1")


class CodeMaps(SiteTable):
    """Names and mappings of the site's codes, from the vocabulary tables that came with its extracts."""

    system: str = column("The code's system")
    code: str = column("The code without dots or padding")
    name: str = optional("Its name")
    target_system: str = optional("ICD9CM or ICD10CM for a diagnosis; ATC or INGREDIENT for a drug")
    target_code: str = optional("What it maps to")
    target_name: str = optional("The name of what it maps to")
