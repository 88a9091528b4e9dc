"""The cohort of the code and note subtypes (West et al. 2025)."""

import polars as pl

from adrd_assets.cohorts.criteria import Selection, apply_criteria
from adrd_assets.cohorts.patient_codes import count_codes
from adrd_assets.cohorts.records import find_dementia
from adrd_assets.cohorts.visits import age_at, is_of_type, keep_qualifying, list_visits
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.cohort import DIAGNOSES, Cohort
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.vocabulary.dementia import UNSPECIFIED, Definitions, gather_diagnoses


def categorise(dementia: pl.DataFrame, *, among: pl.DataFrame | None = None) -> pl.DataFrame:
    """Each patient's latest specific `diagnosis`, else unspecified; only on the dates in `among`, if given.

    Of two on one day, the one recorded on more days wins, and then the first of AD, FTD, LBD, VCI, other.
    """
    ranked = dementia.with_columns(
        is_specific=pl.col("diagnosis") != UNSPECIFIED,
        n_days=pl.len().over(*PATIENT, "diagnosis"),
        precedence=-pl.col("diagnosis").cast(pl.Enum(DIAGNOSES)).to_physical().cast(pl.Int8),
    )
    if among is not None:
        ranked = ranked.join(among, on=[*PATIENT, "date"], how="semi")
    ranked = ranked.sort("is_specific", "date", "n_days", "precedence")
    return ranked.unique(PATIENT, keep="last").select(*PATIENT, "diagnosis")


def _deciding_days(records: pl.LazyFrame, latest: pl.DataFrame, settings: CohortSettings) -> pl.DataFrame:
    """The latest visit's day, or, if it has no diagnosis of any kind, the latest day that has one."""
    records = records.join(latest.lazy().select(*PATIENT, "last_visit"), on=PATIENT)
    if settings.end_date:
        records = records.filter(pl.col("date") <= settings.end_date)
    day = pl.col("date")
    return (
        records.group_by(PATIENT)
        .agg(date=pl.coalesce(day.filter(day == pl.col("last_visit")).max(), day.max()))
        .collect(engine="streaming")
    )


def choose_notes(
    notes: pl.LazyFrame, visits: pl.LazyFrame, people: pl.DataFrame, settings: CohortSettings
) -> pl.DataFrame:
    """Each patient's latest note that is long enough; of several on one day, the longest."""
    eligible = (
        notes.filter(is_of_type(pl.col("note_type"), settings.note_types))
        .select(*PATIENT, "note_id", "date", "encounter_id", n_chars=pl.col("text").str.len_chars())
        .filter(pl.col("n_chars") >= settings.min_note_chars)
        .join(people.lazy().select(*PATIENT, "last_visit"), on=PATIENT)
    )
    if settings.at_latest_visit:
        # A note may be signed days after the visit that it names.
        days = visits.group_by(*PATIENT, "encounter_id").agg(visit_date=pl.col("date").max())
        eligible = eligible.join(days, on=[*PATIENT, "encounter_id"], how="left")
        eligible = eligible.filter(pl.coalesce("visit_date", "date") == pl.col("last_visit"))
    ranked = eligible.collect(engine="streaming").sort("date", "n_chars", "note_id")
    return ranked.unique(PATIENT, keep="last").select(*PATIENT, "note_id")


def _criteria(settings: CohortSettings) -> dict[str, pl.Expr]:
    criteria = {"A dementia code or diagnosis name": pl.col("diagnosis_date").is_not_null()}
    if settings.min_visits:
        visits = (
            "A qualifying visit" if settings.min_visits == 1 else f"{settings.min_visits} or more qualifying visits"
        )
        criteria[visits] = pl.col("n_visits") >= settings.min_visits
    criteria[f"Older than {settings.min_age:g} at the first visit"] = pl.col("age") > settings.min_age
    if settings.require_note:
        when = " at the latest visit" if settings.at_latest_visit else ""
        criteria[f"A note of {settings.min_note_chars} or more characters{when}"] = pl.col("note_id").is_not_null()
    if settings.at_latest_visit:
        criteria["Dementia at the latest visit"] = pl.col("diagnosis").is_not_null()
    if settings.require_other_code:
        criteria["A code other than dementia"] = pl.col("has_other_code")
    return criteria


def select_cohort(
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    code_maps: pl.DataFrame,
    *,
    definitions: Definitions,
    settings: CohortSettings,
    site: str,
) -> Selection:
    """One site's cohort, the count at each criterion, and who was left out."""
    dementia = find_dementia(diagnoses, encounters, code_maps, definitions)
    people = dementia.group_by(PATIENT).agg(diagnosis_date=pl.col("date").min())
    ids = people.lazy().select(PATIENT)
    diagnoses, notes = (table.join(ids, on=PATIENT, how="semi") for table in (diagnoses, notes))
    held = list_visits(encounters, diagnoses, notes).join(ids, on=PATIENT, how="semi")
    attendance = (
        keep_qualifying(held, settings)
        .group_by(PATIENT)
        .agg(n_visits=pl.len().cast(pl.Int64), first_visit=pl.col("date").min(), last_visit=pl.col("date").max())
    )
    people = people.join(attendance.collect(engine="streaming"), on=PATIENT, how="left")
    days = _deciding_days(gather_diagnoses(diagnoses, held), people, settings) if settings.at_latest_visit else None
    candidates = (
        patients.join(people, on=PATIENT, how="left")
        .join(categorise(dementia, among=days), on=PATIENT, how="left")
        .join(choose_notes(notes, held, people, settings), on=PATIENT, how="left")
        .with_columns(pl.col("n_visits").fill_null(0), age=age_at(pl.coalesce("first_visit", "diagnosis_date")))
        .with_columns(age_of_onset=pl.coalesce("age_of_onset", "age"))
    )
    if settings.require_other_code:
        coded = count_codes(diagnoses, people, definitions, code_maps=code_maps).patient_codes
        candidates = candidates.join(coded.select(*PATIENT, has_other_code=True).unique(), on=PATIENT, how="left")
    selection = apply_criteria(candidates, _criteria(settings), site=site)
    return selection._replace(members=selection.members.select(*Cohort.polars_schema()))
