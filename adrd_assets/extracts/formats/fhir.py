"""FHIR R4 bulk data, read through the flat rows of `fhir_rows`."""

import polars as pl

from adrd_assets.extracts import reasons
from adrd_assets.extracts.feeds import Feed, Lookup, first
from adrd_assets.extracts.formats.fhir_rows import DRUG_TYPES, MARK, RETRACTIONS
from adrd_assets.extracts.sources.base import BROKEN
from adrd_assets.extracts.values import recognise_test

_VISIT = Lookup("Encounter", "id", {"visit_start": "start"}, by="encounter")
_DRUG = Lookup("Medication", "id", {f"its_{name}": name for name in ("name", "code", "system")}, by="medication")
_IS_RETRACTED = pl.col("status").is_in(RETRACTIONS)
_RETRACTED = pl.when(_IS_RETRACTED).then(pl.lit(reasons.RETRACTED))
_TEST = first(recognise_test(pl.col("code")), recognise_test(pl.col("name")))
_TEXT = first("text", "binary_text")
_CLASSES = {"AMB": "outpatient", "IMP": "inpatient", "EMER": "emergency", "VR": "telehealth", "HH": "home"}


def _feed(
    table: str,
    *types: str,
    where: pl.Expr | None = None,
    lookups: tuple[Lookup, ...] = (),
    rejected: pl.Expr = _RETRACTED,
    **columns: pl.Expr | str,
) -> Feed:
    return Feed(table, types, {"patient_id": "subject", BROKEN: rejected, **columns}, (MARK,), where, lookups)


FEEDS = [
    _feed(
        "patients",
        "Patient",
        patient_id="id",
        birth_date="birthDate",
        sex="gender",
        death_date="deceasedDateTime",
        race="race",
        ethnicity="ethnicity",
        practice_id="organization",
    ),
    _feed(
        "diagnoses",
        "Condition",
        date=first("recordedDate", "visit_start", "onset"),
        code="code",
        system="system",
        name="name",
        lookups=(_VISIT,),
    ),
    _feed(
        "encounters",
        "Encounter",
        date="start",
        encounter_id="id",
        type=pl.col("class").replace(_CLASSES),
        status="status",
        department="department",
        provider_id="practitioner",
        rejected=pl.when(pl.col("start").is_null()).then(_RETRACTED),
    ),
    _feed(
        "events",
        "Encounter",
        date=first("end", "start"),
        event=pl.lit("care_home"),
        where=pl.col("disposition") == "long",
    ),
    _feed(
        "notes",
        "DocumentReference",
        note_id="id",
        date=first("date", "visit_start"),
        text=_TEXT,
        provider_id="author",
        encounter_id="encounter",
        note_type="type",
        rejected=first(_RETRACTED, pl.when(_TEXT.is_null()).then(pl.lit(reasons.NOT_TEXT))),
        lookups=(_VISIT, Lookup("Binary", "id", {"binary_text": "text"}, by="binary")),
    ),
    _feed(
        "medications",
        *DRUG_TYPES,
        date=first("start", "visit_start"),
        end_date="end",
        name=first("name", "its_name", "label"),
        code=first("code", "its_code"),
        system=first("system", "its_system"),
        lookups=(_VISIT, _DRUG),
    ),
    _feed("scores", "Observation", date="date", test=_TEST, value="value", where=_TEST.is_not_null()),
]
