"""Each patient's outcomes, from the landmark to the end of their records.

Every function returns one row per patient and landmark, for those who can be followed for that outcome. A site that
never records an outcome is left out of it, since its patients would all seem to have been spared.
"""

from typing import NamedTuple

import polars as pl

from adrd_assets.cohorts.records import span_records
from adrd_assets.cohorts.visits import age_at, is_missed, list_visits
from adrd_assets.outcomes.inhibitors import find_inhibitors, list_courses
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.stats.survival import CENSORED, COMPETING, EVENT

START = [*PATIENT, "landmark_date"]
_LANDMARK, _END, _DEATH, _DATE = (pl.col(name) for name in ("landmark_date", "end", "death_date", "date"))


class Records(NamedTuple):
    patients: pl.DataFrame
    diagnoses: pl.LazyFrame
    encounters: pl.LazyFrame
    notes: pl.LazyFrame
    medications: pl.LazyFrame
    scores: pl.LazyFrame
    events: pl.LazyFrame
    code_maps: pl.DataFrame


def open_follow_up(starts: pl.DataFrame, records: Records, settings: OutcomeSettings) -> pl.DataFrame:
    """Each start with `age` then, `sex`, the `end` of the patient's records, and whether a death was that end."""
    deaths = records.patients.drop_nulls("death_date").group_by("site").agg(latest_death=_DEATH.max())
    people = starts.select(START).unique().join(records.patients, on=PATIENT).join(deaths, on="site", how="left")
    dated = (records.diagnoses, records.notes, records.medications, records.scores, records.events)
    last = pl.col("last_record")
    # Survivors are followed only to their last record. Counting a death long after it would favour deaths.
    has_died = (last + pl.duration(days=settings.death_window_days) >= _DEATH).fill_null(False)
    return (
        span_records(people, records.encounters, *dated)
        .with_columns(age=age_at(_LANDMARK), has_died=has_died, end=pl.when(has_died).then(_DEATH).otherwise(last))
        .select(*START, "age", "sex", "end", "has_died", "death_date", "latest_death")
        .drop_nulls(["age", "end"])
        .sort(START)
    )


def follow_outcomes(people: pl.DataFrame, records: Records, settings: OutcomeSettings) -> dict[str, pl.DataFrame]:
    """By outcome: `time` and `status` for an event, `value` for a slope, `count` and `time` for a rate."""
    followed = people.filter(_END > _LANDMARK)
    missed = records.encounters.filter(is_missed(pl.col("status")))
    visits = [
        list_visits(*(table.filter(site=site) for table in (records.encounters, records.diagnoses, records.notes)))
        for site in people["site"].unique()
    ]
    return {
        "mortality": time_death(people, settings),
        "care_home": time_care_home(followed, records.events),
        "inhibitor_stop": time_inhibitor_stop(
            followed, find_inhibitors(records.medications, records.code_maps), settings
        ),
        "mmse_decline": measure_decline(followed, records.scores, settings),
        "consultations": count_visits(followed, pl.concat(visits or [records.encounters])),
        "missed_appointments": count_visits(followed, missed),
    }


def time_death(people: pl.DataFrame, settings: OutcomeSettings) -> pl.DataFrame:
    people = people.drop_nulls("latest_death")
    if settings.deaths_are_linked:
        return _time_event(people.with_columns(end=pl.coalesce(_DEATH, "latest_death")), _DEATH)
    return _time_event(people, _DEATH)


def time_care_home(people: pl.DataFrame, events: pl.LazyFrame) -> pl.DataFrame:
    entries = events.filter(event="care_home").group_by(PATIENT).agg(_DATE.min()).collect()
    return _time_event(people.join(entries, on="site", how="semi").join(entries, on=PATIENT, how="left"), _DATE)


def time_inhibitor_stop(people: pl.DataFrame, prescriptions: pl.DataFrame, settings: OutcomeSettings) -> pl.DataFrame:
    """Of the course under way at the landmark, or else the first after it, which is timed from its own start."""
    courses = people.join(list_courses(prescriptions, settings), on=PATIENT)
    current = courses.filter((pl.col("stop") > _LANDMARK).fill_null(True)).sort("start").unique(START, keep="first")
    return _time_event(current, pl.col("stop"), since=pl.max_horizontal(_LANDMARK, "start"))


def measure_decline(people: pl.DataFrame, scores: pl.LazyFrame, settings: OutcomeSettings) -> pl.DataFrame:
    """MMSE points lost a year: each patient's own least-squares slope, over the scores from the landmark on."""
    valid = scores.filter(pl.col("value").is_between(0, 30), test="MMSE").select(*PATIENT, "date", "value").collect()
    time = _years(_LANDMARK, _DATE)
    slopes = (
        people.join(valid, on=PATIENT)
        .filter(_DATE.is_between(_LANDMARK, _END))
        .sort(*START, "date", "value")
        .group_by(START)
        .agg(value=-pl.cov(time, "value") / time.var(), span=(_DATE.max() - _DATE.min()).dt.total_days())
    )
    return people.join(slopes.filter(pl.col("span") >= settings.min_score_span_days).drop("span"), on=START)


def count_visits(people: pl.DataFrame, visits: pl.LazyFrame) -> pl.DataFrame:
    """The visit that ends a patient's records is not counted: it would give the briefly followed a high rate."""
    visits = visits.select(*PATIENT, "date")
    inside = visits.join(people.lazy(), on=PATIENT).filter(_DATE.is_between(_LANDMARK, _END, closed="none"))
    counts, sites = pl.collect_all([inside.group_by(START).agg(count=pl.len()), visits.select("site").unique()])
    recorded = people.join(sites, on="site").join(counts, on=START, how="left")
    return recorded.with_columns(pl.col("count").fill_null(0).cast(pl.Int64), time=_years(_LANDMARK, _END))


def _time_event(people: pl.DataFrame, day: pl.Expr, *, since: pl.Expr = _LANDMARK) -> pl.DataFrame:
    """Anyone whose event or last record came by `since` is not at risk."""
    status = pl.when(day <= _END).then(EVENT).when("has_died").then(COMPETING).otherwise(CENSORED)
    timed = people.with_columns(time=_years(since, pl.min_horizontal(day, _END)), status=status)
    return timed.filter(pl.col("time") > 0)


def _years(since: pl.Expr, until: pl.Expr) -> pl.Expr:
    return (until - since).dt.total_days() / 365.25
