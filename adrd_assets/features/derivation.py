"""Each dementia patient's clinical features (Alexander et al. 2021)."""

from typing import NamedTuple

import polars as pl

from adrd_assets.cohorts.features import KINDS
from adrd_assets.cohorts.visits import add_months, age_at
from adrd_assets.features.conditions import find_first_dates, flag_conditions, load_lists
from adrd_assets.features.habits import DRINKING, SMOKING, name_habit
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.features import FeatureSettings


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
        diagnosis=pl.when(~kind.is_in(KINDS).all()).then(pl.lit("other")).otherwise(kind.min()),  # AD sorts first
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
