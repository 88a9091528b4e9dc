"""What counts as a visit, a patient's age at one, and the months around it."""

from collections.abc import Sequence

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.cohort import CohortSettings

_MISSED = r"\b(miss|no ?show|dna\b|dnka\b|(did not|not|failed to) (attend|arrive|show))"
_NOT_HELD = r"\b(cancel|(re)?schedul|planned|booked|pending|proposed|waitlist|void|left without|not seen)|error"


def _words(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(r"[\W_]+", " ").str.strip_chars()


def is_missed(status: pl.Expr) -> pl.Expr:
    """Whether the patient did not turn up."""
    return _words(status).str.contains(_MISSED).fill_null(False)


def is_attended(status: pl.Expr) -> pl.Expr:
    """Whether an appointment took place. One with no status did."""
    return ~_words(status).str.contains(f"{_MISSED}|{_NOT_HELD}").fill_null(False)


def _normalise(names: Sequence[str]) -> list[str]:
    return pl.DataFrame({"name": list(names)}).select(_words(pl.col("name"))).to_series().to_list()


def is_of_type(recorded: pl.Expr, types: Sequence[str]) -> pl.Expr:
    """Whether a word of the recorded type starts with one of `types`. A blank type, or an empty list, passes."""
    if not types:
        return pl.lit(True)
    return (" " + _words(recorded)).str.contains_any([f" {name}" for name in _normalise(types)]).fill_null(True)


def age_at(day: pl.Expr) -> pl.Expr:
    """Years from `birth_date`, whole on each birthday; else the difference from `birth_year`."""
    born = pl.col("birth_date")
    months, days = day.dt.month() - born.dt.month(), day.dt.day() - born.dt.day()
    exact = day.dt.year() - born.dt.year() + months / 12 + days / 365.25
    return pl.coalesce(exact, day.dt.year() - pl.col("birth_year")).cast(pl.Float64)


def list_visits(encounters: pl.LazyFrame, *records: pl.LazyFrame) -> pl.LazyFrame:
    """The encounters that took place; at a site that sends none, each day with one of `records`."""
    if encounters.head(1).collect().height:
        return encounters.filter(is_attended(pl.col("status")))
    days = pl.concat(table.select(*PATIENT, "date") for table in records).unique()
    return pl.concat([encounters, days], how="diagonal")


def keep_qualifying(visits: pl.LazyFrame, settings: CohortSettings) -> pl.LazyFrame:
    rules = [is_of_type(pl.col("type"), settings.visit_types)]
    if settings.departments:
        rules.append(_words(pl.col("department")).is_in(_normalise(settings.departments)))
    if settings.start_date:
        rules.append(pl.col("date") >= settings.start_date)
    if settings.end_date:
        rules.append(pl.col("date") <= settings.end_date)
    return visits.filter(rules)


def add_months(date: pl.Expr, months: int) -> pl.Expr:
    return date.dt.offset_by(f"{months}mo")
