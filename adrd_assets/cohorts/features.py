"""The cohort of the four-method comparison, and its clinical features (Alexander et al. 2021)."""

from typing import NamedTuple

import polars as pl

from adrd_assets.cohorts.criteria import Selection, apply_criteria
from adrd_assets.cohorts.visits import age_at
from adrd_assets.features.conditions import add_months, find_first_dates, flag_conditions, load_lists
from adrd_assets.features.habits import DRINKING, SMOKING, name_habit
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.features import CONDITION
from adrd_assets.settings.features import FeatureSettings

_KINDS = ["AD", "unspecified"]


class Features(NamedTuple):
    whole: pl.DataFrame
    """What is clustered."""
    at_landmark: pl.DataFrame
    """The same with no symptom from after `landmark_date`."""


def derive_features(
    patients: pl.DataFrame,
    dementia: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    code_maps: pl.DataFrame,
    *,
    settings: FeatureSettings,
    landmark_months: int,
) -> Features:
    """The features of everyone in `dementia`, which `find_dementia` returns. No criterion is applied."""
    kind = pl.col("diagnosis")
    summary = dementia.group_by(PATIENT).agg(
        diagnosis_date=pl.col("date").min(),
        diagnosis=pl.when(~kind.is_in(_KINDS).all()).then(pl.lit("other")).otherwise(kind.min()),  # AD sorts first
    )
    people = (
        patients.join(summary, on=PATIENT)
        .with_columns(
            age_of_onset=age_at(pl.col("diagnosis_date")),
            landmark_date=add_months(pl.col("diagnosis_date"), landmark_months),
            smoking=name_habit(pl.col("smoking"), SMOKING),
            drinking=name_habit(pl.col("drinking"), DRINKING),
        )
        .sort(PATIENT)
    )
    lists = load_lists(settings)
    first_dates = find_first_dates(people, diagnoses, code_maps, lists)
    at_landmark = flag_conditions(people, first_dates, lists, settings, symptom_months=landmark_months)
    if settings.symptoms_to_landmark:
        return Features(at_landmark, at_landmark)
    return Features(flag_conditions(people, first_dates, lists, settings, symptom_months=None), at_landmark)


def select_feature_cohort(
    patients: pl.DataFrame, features: pl.DataFrame, *, settings: FeatureSettings, site: str
) -> tuple[Selection, bool]:
    """The selection, and whether the months of records were waived. `features` has been through `span_records`."""
    diagnosed = pl.col("diagnosis_date")
    who = {
        "A dementia code or diagnosis name": diagnosed.is_not_null(),
        "Alzheimer's disease or unspecified dementia, and no other kind": pl.col("diagnosis").is_in(_KINDS),
        "Known sex and year of birth": (pl.col("sex") != "unknown") & pl.col("age_of_onset").is_not_null(),
        f"Older than {settings.min_age:g} at the diagnosis": pl.col("age_of_onset") > settings.min_age,
    }
    records = {}
    if months := settings.months_before:
        records[f"{months} months of records before it"] = pl.col("first_record") <= add_months(diagnosed, -months)
    if months := settings.months_after:
        records[f"{months} months of records after it"] = pl.col("last_record") >= add_months(diagnosed, months)
    eligible = features.filter(*who.values())
    is_waived = eligible.filter(True, *records.values()).height < settings.waive_months_below * eligible.height
    # A waived criterion keeps its place, so that sites' flows add up.
    records = {name: rule | is_waived for name, rule in records.items()}
    candidates = patients.select(PATIENT).join(features, on=PATIENT, how="left")
    criteria = who | records | {"A listed symptom or comorbidity": has_any_condition()}
    return apply_criteria(candidates, criteria, site=site), is_waived


def has_any_condition() -> pl.Expr:
    return pl.any_horizontal(pl.col(CONDITION))
