"""Synthea's CSV export."""

import polars as pl

from adrd_assets.extracts.feeds import Feed, Lookup, first
from adrd_assets.extracts.values import recognise_test

_TEST = first(recognise_test(pl.col("code")), recognise_test(pl.col("description")))

FEEDS = [
    Feed(
        "patients",
        ("patients",),
        {
            "patient_id": "id",
            "birth_date": "birthdate",
            "sex": "gender",
            "race": "race",
            "ethnicity": "ethnicity",
            "death_date": "deathdate",
        },
        ("id", "birthdate", "gender", "deathdate"),
    ),
    Feed(
        "diagnoses",
        ("conditions",),
        {"patient_id": "patient", "date": "start", "code": "code", "system": "system", "name": "description"},
        ("patient", "start", "code"),
    ),
    Feed(
        "encounters",
        ("encounters",),
        {
            "patient_id": "patient",
            "date": "start",
            "encounter_id": "id",
            "type": pl.col("encounterclass").replace("wellness", "outpatient wellness"),
            "department": "department",
            "provider_id": "provider",
        },
        ("patient", "start", "id"),
        lookups=(Lookup("organizations", "id", {"department": "name"}, by="organization"),),
    ),
    Feed(
        "medications",
        ("medications",),
        {
            "patient_id": "patient",
            "date": "start",
            "end_date": "stop",
            "name": "description",
            "code": "code",
            "system": pl.lit("RXNORM"),
        },
        ("patient", "start", "code"),
    ),
    Feed(
        "scores",
        ("observations",),
        {"patient_id": "patient", "date": "date", "test": _TEST, "value": "value"},
        ("patient", "date", "code", "value"),
        where=_TEST.is_not_null(),
    ),
]
