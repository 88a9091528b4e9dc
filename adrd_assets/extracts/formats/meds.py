"""MEDS: one stream of events. The standard fixes only birth and death; the other codes are its usual converters'."""

import polars as pl

from adrd_assets.extracts.feeds import Feed, first
from adrd_assets.extracts.values import recognise_test

_CODE = pl.col("code")
_BIRTH = _CODE.str.contains(r"^(?:MEDS_BIRTH|SNOMED/+184099003$)")
_DEATH = _CODE.str.contains(r"^(?:MEDS_DEATH|SNOMED/+419620001$)")
_DIAGNOSIS = (
    r"(?i)^(?:(?:DIAGNOSIS|DX|CONDITION)/+)?(ICD[/_-]*(?:9|10)(?:[_-]?CM)?|SNOMED(?:[_-]?CT)?|READ2?)[/:]+([^/]+)"
)
_DRUG = r"(?i)^(?:(?:MEDICATION|DRUG)/+)?(RXNORM|NDC|ATC)(?: Extension)?[/:]+([^/]+)"
_VISIT = r"(?i)^(HOSPITAL_ADMISSION|ED_REGISTRATION|VISIT|ENCOUNTER)(?:/|$)"
_VISIT_TYPES = {
    "inpatient": r"^HOSPITAL_ADMISSION|^Visit/+(?:ER)?IP$",
    "emergency": r"^ED_REGISTRATION|^Visit/+ER$",
    "outpatient": r"^Visit/+OP$",
}
_VALUE = first("numeric_value", "value")
_TEST = first(recognise_test(_CODE.str.extract(r"^(?:[^/]+/+)?([^/]+)")), recognise_test(_CODE.str.extract("^([^/]+)")))


def _trait(names: str) -> pl.Expr:
    return first(
        _CODE.str.extract(rf"(?i)^(?:{names})/+(.+)"),
        pl.when(_CODE.str.contains(rf"(?i)^(?:{names})$")).then("text_value"),
    )


def _feed(table: str, where: pl.Expr, **columns: pl.Expr | str) -> Feed:
    dated = {} if table in ("patients", "deaths") else {"date": "time"}
    return Feed(
        table, (), {"patient_id": "subject_id", **dated, **columns}, ("subject_id", "time", "code"), where=where
    )


_TRAITS = {"sex": _trait("gender|sex"), "race": _trait("race"), "ethnicity": _trait("ethnicity")}
_DIAGNOSIS_CODE = first(_CODE.str.extract(_DIAGNOSIS, 2), _CODE.str.extract(r"(?i)^(?:DIAGNOSIS|DX)/+([^/]+)$"))
_DRUG_NAME = pl.when(~_CODE.str.contains(f"{_DRUG}|/STOP/")).then(
    _CODE.str.extract(r"(?i)^(?:MEDICATION|DRUG)//(?:START//)?(.+?)(?://.*)?$")
)

FEEDS = [
    _feed(
        "patients",
        _BIRTH | first(*_TRAITS.values()).is_not_null(),
        birth_date=pl.when(_BIRTH).then("time"),
        **_TRAITS,
    ),
    _feed("deaths", _DEATH, death_date="time"),
    _feed(
        "diagnoses",
        _DIAGNOSIS_CODE.is_not_null() & ~_BIRTH & ~_DEATH,
        code=_DIAGNOSIS_CODE,
        system=_CODE.str.extract(_DIAGNOSIS, 1),
    ),
    _feed(
        "encounters",
        _CODE.str.contains(_VISIT),
        type=first(
            *(pl.when(_CODE.str.contains(code)).then(pl.lit(name)) for name, code in _VISIT_TYPES.items()), _CODE
        ),
    ),
    _feed(
        "medications",
        _CODE.str.contains(_DRUG) | _DRUG_NAME.is_not_null(),
        name=_DRUG_NAME,
        code=_CODE.str.extract(_DRUG, 2),
        system=_CODE.str.extract(_DRUG, 1),
    ),
    _feed("scores", _TEST.is_not_null(), test=_TEST, value=_VALUE),
    _feed(
        "notes",
        _CODE.str.contains(r"(?i)^(?:CLINICAL_)?NOTE") & pl.col("text_value").is_not_null(),
        note_id=pl.concat_str("subject_id", "time", "text_value", separator="|").hash().cast(pl.String),
        text="text_value",
        note_type=_CODE.str.extract("/+(.+)"),
    ),
]
