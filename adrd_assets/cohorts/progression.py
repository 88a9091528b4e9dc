"""The cohort followed from mild cognitive impairment (Xu et al. 2023)."""

import polars as pl

from adrd_assets.cohorts.criteria import Selection, apply_criteria
from adrd_assets.cohorts.records import find_diagnosed, span_records
from adrd_assets.cohorts.visits import age_at
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.trajectories import ProgressionCohort
from adrd_assets.settings.trajectories import ProgressionSettings
from adrd_assets.vocabulary.dementia import MCI, Definitions

AD_KINDS = ["AD", "mixed"]
HALF_YEAR_DAYS = 183
DEATH_GAP_DAYS = 365
"""Someone who died longer than this after their last record was lost first, and may have had AD unseen."""


def select_progression_cohort(
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    medications: pl.LazyFrame,
    code_maps: pl.DataFrame,
    *,
    definitions: Definitions,
    settings: ProgressionSettings,
    site: str,
) -> Selection:
    """One site's cohort with each patient's follow-up, the count at each criterion, and who was left out."""
    day, kind = pl.col("date"), pl.col("kind")
    firsts = (
        find_diagnosed(diagnoses, encounters, code_maps, definitions)
        .group_by(PATIENT)
        .agg(
            index_date=day.filter(kind == MCI).min(),
            ad_date=day.filter(kind.is_in(AD_KINDS)).min(),
            dementia_date=day.filter(kind != MCI).min(),
        )
    )
    has_ad, has_died = pl.col("ad_date").is_not_null(), _day("death_date") - _day("last_record") <= DEATH_GAP_DAYS
    candidates = (
        span_records(patients, encounters, diagnoses, medications)
        .join(firsts, on=PATIENT, how="left")
        .with_columns(
            age=age_at(pl.col("index_date")),
            # An AD code dated after death, as on a final claim, counts on the day of death.
            days=pl.min_horizontal(
                _day("ad_date"), pl.when(has_died).then(_day("death_date")).otherwise(_day("last_record"))
            ),
            outcome=pl.when(has_ad)
            .then(pl.lit("AD"))
            .when(has_died)
            .then(pl.lit("died"))
            .otherwise(pl.lit("censored")),
        )
    )
    selection = apply_criteria(candidates, _criteria(settings), site=site)
    return selection._replace(members=selection.members.select(*ProgressionCohort.polars_schema()))


def summarise_cohort(cohort: pl.DataFrame) -> pl.DataFrame:
    return (
        cohort.group_by("site", "outcome")
        .agg(
            n=pl.len(),
            n_female=(pl.col("sex") == "female").sum(),
            median_age=pl.col("age").median().round(),
            median_years=(pl.col("days").median() / 365.25).round(1),
        )
        .sort("site", "outcome")
    )


def _day(name: str) -> pl.Expr:
    return (pl.col(name) - pl.col("index_date")).dt.total_days()


def _criteria(settings: ProgressionSettings) -> dict[str, pl.Expr]:
    criteria = {"A diagnosis of mild cognitive impairment (MCI)": pl.col("index_date").is_not_null()}
    if settings.from_year:
        criteria[f"First MCI in {settings.from_year} or later"] = pl.col("index_date").dt.year() >= settings.from_year
    criteria[f"Aged {settings.min_age} or more at the first MCI"] = pl.col("age") >= settings.min_age
    criteria["No Alzheimer's disease by then"] = (_day("ad_date") > 0).fill_null(True)
    if settings.exclude_other_dementia:
        criteria["No other dementia by then"] = (_day("dementia_date") > 0).fill_null(True)
    return criteria | {
        f"Records from {settings.days_before} days before": _day("first_record") <= -settings.days_before,
        f"Records until {settings.days_after} days after": _day("last_record") >= settings.days_after,
        "Alive and free of Alzheimer's disease for half a year": pl.col("days") >= HALF_YEAR_DAYS,
    }
