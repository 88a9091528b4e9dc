"""The cohort of the four-method comparison (Alexander et al. 2021)."""

import polars as pl

from adrd_assets.cohorts.criteria import Selection, apply_criteria
from adrd_assets.cohorts.visits import add_months
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.features import CONDITION
from adrd_assets.settings.features import FeatureSettings

KINDS = ["AD", "unspecified"]


def select_feature_cohort(
    patients: pl.DataFrame, features: pl.DataFrame, *, settings: FeatureSettings, site: str
) -> tuple[Selection, bool]:
    """The selection, and whether the months of records were waived. `features` has been through `span_records`."""
    diagnosed = pl.col("diagnosis_date")
    who = {
        "A dementia code or diagnosis name": diagnosed.is_not_null(),
        "Alzheimer's disease or unspecified dementia, and no other kind": pl.col("diagnosis").is_in(KINDS),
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
