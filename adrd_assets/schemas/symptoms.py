"""Symptoms read from notes."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, column

DOMAINS = ("memory", "executive", "motor", "language", "visuospatial", "neuropsychiatric", "sleep")


class DomainCounts(PatientTable):
    note_id: str = column("The patient's latest note that is long enough")
    memory: int = column("Sentences that report impaired memory or orientation", ge=0)
    executive: int = column("Sentences that report impaired attention, judgment or planning", ge=0)
    motor: int = column("Sentences that report impaired strength, gait or movement", ge=0)
    language: int = column("Sentences that report impaired language", ge=0)
    visuospatial: int = column("Sentences that report impaired perception, construction or way-finding", ge=0)
    neuropsychiatric: int = column("Sentences that report disturbed mood, thought or behaviour", ge=0)
    sleep: int = column("Sentences that report disturbed sleep", ge=0)

    class Config:
        unique = PATIENT


class SymptomCounts(DomainCounts):
    """How many sentences of each patient's latest note report an impairment, by domain."""

    date: pl.Date = column("The note's date")
    is_in_training: bool = column("Whether labels from this patient's notes trained the model")
