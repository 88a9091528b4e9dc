"""MIMIC-III, and MIMIC-IV with its discharge notes. Diagnoses are coded at discharge, and dated then."""

import polars as pl

from adrd_assets.extracts import reasons
from adrd_assets.extracts.feeds import Feed, Lookup, first
from adrd_assets.extracts.sources.base import BROKEN

AGE_SHIFT_YEARS = 209
"""MIMIC-III makes everyone over 89 three hundred years old; their true median age is 91."""

_YEAR = pl.col("dob").str.extract(r"\b(\d{4})\b").cast(pl.Int64)
_ANCHORED = pl.col("anchor_year").cast(pl.Float64, strict=False) - pl.col("anchor_age").cast(pl.Float64, strict=False)
# Race is recorded at each admission, and one that failed to ask must not displace one that did.
_HAS_RACE = ~first("race", "ethnicity").str.contains("UNKNOWN|UNABLE|DECLINED")

FEEDS = [
    Feed(
        "patients",
        ("patients",),
        {
            "patient_id": "subject_id",
            "birth_date": pl.when((_YEAR >= 1950) | _YEAR.is_null()).then("dob"),
            "birth_year": first(_ANCHORED, pl.when(_YEAR < 1950).then(_YEAR + AGE_SHIFT_YEARS)).cast(pl.String),
            "sex": "gender",
            "race": first("race_iv", "race_iii"),
            "death_date": "dod",
        },
        ("subject_id", "gender", "anchor_age|dob", "anchor_year|dob"),
        lookups=(Lookup("admissions", "subject_id", {"race_iv": "race", "race_iii": "ethnicity"}, where=_HAS_RACE),),
    ),
    Feed(
        "diagnoses",
        ("diagnoses_icd",),
        {
            "patient_id": "subject_id",
            "date": first("discharged", "admitted"),
            "code": first("icd_code", "icd9_code"),
            "system": pl.when(pl.col("icd9_code").is_null()).then("icd_version").otherwise(pl.lit("ICD9CM")),
        },
        ("subject_id", "hadm_id", "icd_code|icd9_code"),
        lookups=(
            Lookup("admissions", "hadm_id", {"discharged": "dischtime", "admitted": "admittime"}, is_required=True),
        ),
    ),
    Feed(
        "encounters",
        ("admissions",),
        {
            "patient_id": "subject_id",
            "date": "admittime",
            "encounter_id": "hadm_id",
            "type": pl.lit("inpatient"),
            "provider_id": "admit_provider_id",
        },
        ("subject_id", "hadm_id", "admittime"),
    ),
    Feed(
        "medications",
        ("prescriptions",),
        {
            "patient_id": "subject_id",
            "date": first("starttime", "startdate", "admitted"),
            "end_date": first("stoptime", "enddate"),
            "name": "drug",
            "code": pl.col("ndc").str.strip_suffix(".0").replace("0", None).str.zfill(11),
            "system": pl.lit("NDC"),
        },
        ("subject_id", "drug", "starttime|startdate"),
        lookups=(Lookup("admissions", "hadm_id", {"admitted": "admittime"}),),
    ),
    Feed(
        "notes",
        ("noteevents", "discharge"),
        {
            "patient_id": "subject_id",
            "note_id": first("note_id", "row_id"),
            "date": first("chartdate", "charttime"),
            "text": "text",
            "provider_id": "cgid",
            "encounter_id": "hadm_id",
            "note_type": first("category", "note_type"),
            BROKEN: pl.when(pl.col("iserror").is_in(["1", "1.0"])).then(pl.lit(reasons.RETRACTED)),
        },
        ("subject_id", "note_id|row_id", "chartdate|charttime", "text"),
    ),
]
