"""The cohort of the decline analysis (Wang et al. 2021), and the patients that its screening list draws on."""

import polars as pl

from adrd_assets.cohorts.criteria import Selection, apply_criteria
from adrd_assets.cohorts.records import find_diagnosed
from adrd_assets.cohorts.visits import age_at
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.decline import DeclineCohort
from adrd_assets.settings.decline import DeclineSettings
from adrd_assets.vocabulary.dementia import MCI, Definitions


def date_first_diagnoses(
    diagnoses: pl.LazyFrame, encounters: pl.LazyFrame, code_maps: pl.DataFrame, definitions: Definitions
) -> pl.DataFrame:
    """`mci_date` and `dementia_date` of each patient who has either."""
    found = find_diagnosed(diagnoses, encounters, code_maps, definitions)
    day, is_mci = pl.col("date"), pl.col("kind") == MCI
    return found.group_by(PATIENT).agg(mci_date=day.filter(is_mci).min(), dementia_date=day.filter(~is_mci).min())


def keep_notes_before(notes: pl.LazyFrame, people: pl.DataFrame, *, years: int) -> pl.LazyFrame:
    """Notes from the years before each patient's `index_date`. One from that day is no earlier than the code."""
    index = pl.col("index_date")
    window = pl.col("date").is_between(index.dt.offset_by(f"-{years}y"), index, closed="left")
    return notes.join(people.lazy().select(*PATIENT, index), on=PATIENT).filter(window)


def select_decline_cohort(
    patients: pl.DataFrame,
    firsts: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    notes: pl.LazyFrame,
    *,
    settings: DeclineSettings,
    site: str,
) -> Selection:
    """One site's cohort. `firsts` is from `date_first_diagnoses`."""
    indexed = firsts.select(*PATIENT, index_date="mci_date")
    if settings.index_codes:
        wanted = [code.replace(".", "").strip().upper() for code in settings.index_codes]
        coded = diagnoses.filter(pl.col("clean_code").str.to_uppercase().is_in(wanted))
        indexed = coded.group_by(PATIENT).agg(index_date=pl.col("date").min()).collect(engine="streaming")
    earlier = keep_notes_before(notes, indexed, years=settings.lookback_years)
    counts = earlier.group_by(PATIENT).agg(n_notes=pl.len().cast(pl.Int64)).collect(engine="streaming")
    candidates = patients
    for facts in (firsts, indexed, counts):
        candidates = candidates.join(facts, on=PATIENT, how="left")
    index = pl.col("index_date")
    criteria = {"A diagnosis of mild cognitive impairment (MCI)": index.is_not_null()}
    criteria[f"Aged {settings.min_age:g} or more at the first MCI code"] = pl.col("age") >= settings.min_age
    if settings.exclude_earlier_dementia:
        criteria["No earlier dementia diagnosis"] = (pl.col("dementia_date") >= index).fill_null(True)
    criteria[f"A note in the {settings.lookback_years} years before the code"] = pl.col("n_notes") > 0
    selection = apply_criteria(candidates.with_columns(age=age_at(index)), criteria, site=site)
    return selection._replace(members=selection.members.select(*DeclineCohort.polars_schema()))


def select_for_screening(
    patients: pl.DataFrame, firsts: pl.DataFrame, notes: pl.LazyFrame, *, min_age: float
) -> pl.DataFrame:
    """Living patients over `min_age` with no cognitive diagnosis. `index_date` is the day after their latest note."""
    latest = notes.group_by(PATIENT).agg(latest=pl.col("date").max()).collect(engine="streaming")
    return (
        patients.join(firsts, on=PATIENT, how="anti")
        .join(latest, on=PATIENT)
        .filter(pl.col("death_date").is_null())
        .select(*PATIENT, age=age_at(pl.col("latest")), index_date=pl.col("latest").dt.offset_by("1d"))
        .filter(pl.col("age") > min_age)
    )
