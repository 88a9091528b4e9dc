"""PCORnet CDM, versions 3 to 7."""

import polars as pl

from adrd_assets.extracts.feeds import Feed, decode, first
from adrd_assets.extracts.values import recognise_test

RACES = {
    "1": "American Indian or Alaska Native",
    "2": "Asian",
    "3": "Black or African American",
    "4": "Native Hawaiian or Other Pacific Islander",
    "5": "White",
    "6": "Multiple race",
    "OT": "Other",
}
ETHNICITIES = {"Y": "Hispanic or Latino", "N": "Not Hispanic or Latino"}
# OA covers calls, e-mails and laboratory visits, so its name must not pass for an outpatient visit.
VISITS = {
    **{"AV": "outpatient", "OA": "other contact", "ED": "emergency", "EI": "inpatient", "IP": "inpatient"},
    **{"IS": "institutional stay", "OS": "observation", "IC": "consultation", "TH": "telehealth", "OT": "other"},
}
CARE_HOMES = ["NH", "AL", "RS", "AF"]
"""Nursing home, assisted living, residential facility and adult foster home; skilled nursing is mostly a short stay."""


def _test(*columns: str) -> pl.Expr:
    return first(*(recognise_test(pl.col(name)) for name in columns))


def _scores(source: str, codes: tuple[str, ...], value: str, dates: tuple[str, ...]) -> Feed:
    test = _test(*codes)
    columns = {"patient_id": pl.col("patid"), "date": first(*dates), "test": test, "value": pl.col(value)}
    return Feed("scores", (source,), columns, ("patid",), where=test.is_not_null())


# PRO_CM has a row for each item; from version 4 the row also carries the whole instrument's score.
_ITEM = _test("pro_item_loinc", "pro_loinc", "pro_code", "pro_item_name")
_MEASURE = pl.when(pl.col("pro_measure_score").is_not_null()).then(
    _test("pro_measure_loinc", "pro_measure_name", "pro_measure_fullname")
)

FEEDS = [
    Feed(
        "patients",
        ("demographic",),
        {
            "patient_id": "patid",
            "birth_date": "birth_date",
            "sex": "sex",
            "race": decode(pl.col("race").str.strip_chars_start("0"), RACES),
            "ethnicity": decode("hispanic", ETHNICITIES),
        },
        ("patid", "birth_date", "sex"),
    ),
    Feed("deaths", ("death",), {"patient_id": "patid", "death_date": "death_date"}, ("patid", "death_date")),
    Feed(
        "diagnoses",
        ("diagnosis",),
        {"patient_id": "patid", "date": first("dx_date", "admit_date"), "code": "dx", "system": "dx_type"},
        ("patid", "dx", "dx_date|admit_date"),
    ),
    Feed(
        "diagnoses",
        ("condition",),
        {
            "patient_id": "patid",
            "date": first("report_date", "onset_date"),
            "code": "condition",
            "system": "condition_type",
        },
        ("patid", "condition", "report_date|onset_date"),
    ),
    Feed(
        "encounters",
        ("encounter",),
        {
            "patient_id": "patid",
            "date": "admit_date",
            "encounter_id": "encounterid",
            "type": decode("enc_type", VISITS),
            "department": first("facility_type", "facilityid"),
            "provider_id": "providerid",
        },
        ("patid", "admit_date"),
    ),
    Feed(
        "events",
        ("encounter",),
        {"patient_id": "patid", "date": first("discharge_date", "admit_date"), "event": pl.lit("care_home")},
        ("patid", "admit_date"),
        where=pl.col("discharge_status").is_in(CARE_HOMES),
    ),
    Feed(
        "medications",
        ("prescribing",),
        {
            "patient_id": "patid",
            "date": first("rx_start_date", "rx_order_date"),
            "end_date": "rx_end_date",
            "name": "raw_rx_med_name",
            "code": "rxnorm_cui",
            "system": pl.lit("RXNORM"),
        },
        ("patid", "rx_start_date|rx_order_date", "rxnorm_cui|raw_rx_med_name"),
    ),
    Feed(
        "medications",
        ("dispensing",),
        {"patient_id": "patid", "date": "dispense_date", "code": "ndc", "system": pl.lit("NDC")},
        ("patid", "dispense_date", "ndc"),
    ),
    Feed(
        "medications",
        ("med_admin",),
        {
            "patient_id": "patid",
            "date": "medadmin_start_date",
            "end_date": "medadmin_stop_date",
            "name": "raw_medadmin_med_name",
            "code": "medadmin_code",
            "system": pl.col("medadmin_type").replace({"RX": "RXNORM", "ND": "NDC"}),
        },
        ("patid", "medadmin_start_date"),
    ),
    _scores(
        "obs_clin", ("obsclin_code", "raw_obsclin_name"), "obsclin_result_num", ("obsclin_start_date", "obsclin_date")
    ),
    _scores("obs_gen", ("obsgen_code", "raw_obsgen_name"), "obsgen_result_num", ("obsgen_start_date", "obsgen_date")),
    Feed(
        "scores",
        ("pro_cm",),
        {
            "patient_id": "patid",
            "date": "pro_date",
            "test": first(_MEASURE, _ITEM),
            "value": pl.when(_MEASURE.is_not_null())
            .then("pro_measure_score")
            .otherwise(first("pro_response_num", "pro_response")),
        },
        ("patid",),
        where=first(_MEASURE, _ITEM).is_not_null(),
    ),
]
