"""OMOP CDM 5.2 to 5.4."""

import polars as pl

from adrd_assets.extracts.feeds import Feed, Lookup, decode, first
from adrd_assets.extracts.values import recognise_test

DIAGNOSIS_VOCABULARIES = {
    "ICD9CM": "ICD9CM",
    "ICD10CM": "ICD10CM",
    "ICD10": "ICD10CM",
    "SNOMED": "SNOMED",
    "Read": "READ2",
}
DRUG_VOCABULARIES = {"RxNorm": "RXNORM", "RxNorm Extension": "RXNORM", "NDC": "NDC", "ATC": "ATC"}

# The few concepts that must be understood even where no vocabulary tables came along.
SEXES = {"8532": "female", "8507": "male"}
RACES = {
    "8527": "White",
    "8516": "Black or African American",
    "8515": "Asian",
    "8657": "American Indian or Alaska Native",
    "8557": "Native Hawaiian or Other Pacific Islander",
}
ETHNICITIES = {"38003563": "Hispanic or Latino", "38003564": "Not Hispanic or Latino"}
VISITS = {
    **{"9201": "inpatient", "9202": "outpatient", "9203": "emergency", "262": "inpatient", "581477": "office"},
    **{"5083": "telehealth", "581476": "home", "42898160": "long-term care", "8676": "long-term care"},
    **{"8717": "inpatient", "32037": "inpatient", "8756": "outpatient", "5084": "outpatient", "8940": "office"},
    **{"8870": "emergency", "8863": "skilled nursing", "8827": "long-term care", "8615": "long-term care"},
}
VISIT_VOCABULARIES = ["Visit", "CMS Place of Service", "Place of Service", "NUCC", "Medicare Specialty"]
TESTS = {
    **dict.fromkeys(("42869860", "4169175", "40491929"), "MMSE"),
    **dict.fromkeys(("43054915", "44808666", "37174522", "606671", "606673"), "MoCA"),
}
DEMENTIAS = {
    **{"378419": "26929004", "4043241": "230265002", "4182210": "52448006", "374888": "191519005"},
    **{"375791": "191449005", "443605": "429998004", "439276": "191463004", "380701": "80098002"},
    **{"4196433": "312991009", "4043378": "230270009", "4297400": "386805003"},
    **{"436092": "13092008", "376094": "191464005", "4100252": "191465006", "381832": "191452002"},
    **{"377527": "191455000", "379784": "191459006", "380986": "371024007", "439795": "110352000"},
}


def _id(column: str) -> pl.Expr:
    """0 is OMOP's null."""
    bare = pl.col(column).str.strip_suffix(".0")
    return pl.when(bare != "0").then(bare)


def _concept(by: str, prefix: str, where: pl.Expr) -> Lookup:
    columns = {f"{prefix}_{name}": source for name, source in CONCEPT_COLUMNS.items()}
    return Lookup("concept", "concept_id", columns, by=by, where=where)


CONCEPT_COLUMNS = {"code": "concept_code", "name": "concept_name", "vocabulary": "vocabulary_id"}


def _bare(code: pl.Expr) -> pl.Expr:
    return code.str.replace_all(".", "", literal=True).str.to_uppercase()


def _condition() -> dict[str, pl.Expr]:
    """The code as the clinician recorded it, where it can be known; else the standard concept's."""
    recorded = pl.col("condition_source_value").str.replace(
        r"(?i)^(?:ICD-?(?:9|10)(?:-?CM)?|SNOMED(?:-?CT)?)[:/|]+", ""
    )
    standard = first("standard_code", decode(_id("condition_concept_id"), DEMENTIAS))
    # Bare digits may be a warehouse's own key, so they count only where the standard code is unknown.
    is_icd = recorded.str.contains(r"^(?:[A-Z]\d[0-9A-Z]\.?[0-9A-Z]{0,4}|(?:\d{3}|E\d{3})\.\d\d?)$")
    is_number = recorded.str.contains(r"^\d{3,18}$") & (pl.col("standard_code").is_null())
    is_known = _id("condition_source_concept_id").is_not_null() | standard.is_null() | (recorded == standard)
    is_icd9_dementia = recorded.str.contains(r"^(?:29[04]|331)\d\d?$")
    choices = [
        (
            pl.col("source_code").is_not_null(),
            pl.when(_bare(recorded) == _bare(pl.col("source_code"))).then(recorded).otherwise("source_code"),
            decode("source_vocabulary", DIAGNOSIS_VOCABULARIES),
        ),
        (is_icd | (is_number & (is_known | is_icd9_dementia)), recorded, pl.lit(None, pl.String)),
        (
            standard.is_not_null(),
            standard,
            first(decode("standard_vocabulary", DIAGNOSIS_VOCABULARIES), pl.lit("SNOMED")),
        ),
        (_id("condition_concept_id").is_not_null(), "OMOP" + _id("condition_concept_id"), pl.lit("OMOP")),
        (~recorded.str.contains(" "), recorded, pl.lit(None, pl.String)),
    ]
    code, system = (pl.lit(None, pl.String),) * 2
    for applies, its_code, its_system in reversed(choices):
        code = pl.when(applies).then(its_code).otherwise(code)
        system = pl.when(applies).then(its_system).otherwise(system)
    return {"code": code, "system": system, "name": pl.when(recorded.str.contains("[a-zA-Z]{4} ?")).then(recorded)}


def _observed_diagnoses() -> Feed:
    """OMOP files many history, status and symptom codes, such as Z86.73 for a past stroke, under observation."""
    recorded = pl.col("observation_source_value")
    as_recorded = pl.when(_bare(recorded) == _bare(pl.col("source_code"))).then(recorded)
    # Without its dot or its concept, V2020 could as well be a HCPCS code.
    code = first(as_recorded, "source_code", recorded.str.extract(r"^([A-Z]\d\d\.[0-9A-Z]{1,4})$"))
    return Feed(
        "diagnoses",
        ("observation",),
        {
            "patient_id": "person_id",
            "date": first("observation_date", "observation_datetime"),
            "code": code,
            "system": decode("source_vocabulary", DIAGNOSIS_VOCABULARIES),
        },
        (
            "person_id",
            "observation_date|observation_datetime",
            "observation_source_value|observation_source_concept_id",
        ),
        # A disease's own code in this table may be a relative's, so only these chapters count.
        where=code.str.contains(r"^(?:[RV-Z]\d|E[89]\d\d|7[89]\d)"),
        lookups=(_concept("observation_source_concept_id", "source", pl.col("vocabulary_id").is_in(_ICD)),),
        is_supplement=True,
    )


def _scores(table: str) -> Feed:
    concept, source_value = f"{table}_concept_id", pl.col(f"{table}_source_value")
    test = first(
        decode(_id(concept), TESTS), *map(recognise_test, (pl.col("test_code"), pl.col("test_name"), source_value))
    )
    is_test = first(recognise_test(pl.col("concept_code")), recognise_test(pl.col("concept_name"))).is_not_null()
    return Feed(
        "scores",
        (table,),
        {
            "patient_id": "person_id",
            "date": first(f"{table}_date", f"{table}_datetime"),
            "test": test,
            "value": first("value_as_number", pl.col("value_as_string").str.extract(r"^(\d\d?)(?:\s*/\s*30)?$")),
        },
        ("person_id", concept, f"{table}_date|{table}_datetime"),
        where=test.is_not_null(),
        lookups=(_concept(concept, "test", is_test),),
    )


_ICD = ["ICD9CM", "ICD10CM", "ICD10"]
_IS_DIAGNOSIS = pl.col("vocabulary_id").is_in(list(DIAGNOSIS_VOCABULARIES))
_IS_DRUG = pl.col("vocabulary_id").is_in([*DRUG_VOCABULARIES, "CVX"])
_VISIT_DATE = first("visit_start_date", "visit_start_datetime")
_VISIT_NEEDS = ("person_id", "visit_start_date|visit_start_datetime")
_VISIT_TYPE = decode(_id("visit_concept_id"), VISITS)
_DESTINATION = decode(first(_id("discharged_to_concept_id"), _id("discharge_to_concept_id")), VISITS)
_IS_IN_CARE = _VISIT_TYPE == "long-term care"

FEEDS = [
    Feed(
        "patients",
        ("person",),
        {
            "patient_id": "person_id",
            "birth_date": first(
                pl.concat_str(map(_id, ("year_of_birth", "month_of_birth", "day_of_birth")), separator="-"),
                "birth_datetime",
            ),
            "birth_year": "year_of_birth",
            "sex": first(
                decode(_id("gender_concept_id"), SEXES),
                pl.col("gender_source_value").str.extract(r"(?i)^(f|m|female|male)$"),
            ),
            "race": first(decode(_id("race_concept_id"), RACES), "race_source_value"),
            "ethnicity": first(decode(_id("ethnicity_concept_id"), ETHNICITIES), "ethnicity_source_value"),
            "death_date": "death_datetime",
            "practice_id": _id("care_site_id"),
        },
        ("person_id", "year_of_birth|birth_datetime", "gender_concept_id|gender_source_value"),
    ),
    Feed(
        "deaths",
        ("death",),
        {"patient_id": "person_id", "death_date": first("death_date", "death_datetime")},
        ("person_id", "death_date|death_datetime"),
    ),
    Feed(
        "diagnoses",
        ("condition_occurrence",),
        {"patient_id": "person_id", "date": first("condition_start_date", "condition_start_datetime"), **_condition()},
        ("person_id", "condition_start_date|condition_start_datetime", "condition_concept_id|condition_source_value"),
        lookups=(
            _concept("condition_source_concept_id", "source", _IS_DIAGNOSIS),
            _concept("condition_concept_id", "standard", _IS_DIAGNOSIS),
        ),
    ),
    _observed_diagnoses(),
    Feed(
        "encounters",
        ("visit_occurrence",),
        {
            "patient_id": "person_id",
            "date": _VISIT_DATE,
            "encounter_id": "visit_occurrence_id",
            "type": first(_VISIT_TYPE, "visit_name"),
            "department": "department",
            "provider_id": _id("provider_id"),
        },
        _VISIT_NEEDS,
        lookups=(
            Lookup("care_site", "care_site_id", {"department": "care_site_name"}),
            _concept("visit_concept_id", "visit", pl.col("vocabulary_id").is_in(VISIT_VOCABULARIES)),
        ),
    ),
    Feed(
        "events",
        ("visit_occurrence",),
        {
            "patient_id": "person_id",
            "date": pl.when(_IS_IN_CARE)
            .then(_VISIT_DATE)
            .otherwise(first("visit_end_date", "visit_end_datetime", _VISIT_DATE)),
            "event": pl.lit("care_home"),
        },
        _VISIT_NEEDS,
        where=_IS_IN_CARE | (_DESTINATION == "long-term care"),
    ),
    Feed(
        "notes",
        ("note",),
        {
            "patient_id": "person_id",
            "note_id": "note_id",
            "date": first("note_date", "note_datetime"),
            "text": "note_text",
            "provider_id": _id("provider_id"),
            "encounter_id": _id("visit_occurrence_id"),
            "note_type": first("note_title", "note_source_value"),
        },
        ("person_id", "note_id", "note_date|note_datetime", "note_text"),
    ),
    Feed(
        "medications",
        ("drug_exposure",),
        {
            "patient_id": "person_id",
            "date": first("drug_exposure_start_date", "drug_exposure_start_datetime"),
            "end_date": first("drug_exposure_end_date", "drug_exposure_end_datetime"),
            "name": first("standard_name", "source_name", pl.col("drug_source_value").str.extract("(.*[A-Za-z]{4}.*)")),
            "code": first(
                "standard_code",
                "source_code",
                pl.col("drug_source_value").str.extract(r"^(\S*\d)$"),
                "OMOP" + _id("drug_concept_id"),
            ),
            "system": first("standard_vocabulary", "source_vocabulary").replace(DRUG_VOCABULARIES),
        },
        ("person_id", "drug_exposure_start_date|drug_exposure_start_datetime", "drug_concept_id|drug_source_value"),
        lookups=(
            _concept("drug_concept_id", "standard", _IS_DRUG),
            _concept("drug_source_concept_id", "source", _IS_DRUG),
        ),
    ),
    _scores("measurement"),
    _scores("observation"),
]
