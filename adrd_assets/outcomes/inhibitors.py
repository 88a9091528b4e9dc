"""Courses of cholinesterase inhibitors."""

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.outcomes import OutcomeSettings

_NAMES = (
    r"(?i)donepe[zc]il|rivastigmin|galanth?amin|tacrin|aricept|adlarity|namzaric|exelon|prometax|nimvastid|razadyne"
    r"|reminyl|zunveyl|cognex|cholinesterase inhibitor"
)
_ATC = "N06DA"
# The four ingredients, then common tablets and capsules. Others are found by name or in the site's vocabulary.
_RXNORM = "135447 183379 4637 10318 997223 997229 1100184 998582 1599803 310436 602734 314215 226666 226668 313185"


def find_inhibitors(medications: pl.LazyFrame, code_maps: pl.DataFrame) -> pl.DataFrame:
    """The prescriptions of any cholinesterase inhibitor, sorted. A change of drug is no stop."""
    is_mapped = (
        pl.col("name").str.contains(_NAMES)
        | pl.col("target_name").str.contains(_NAMES)
        | pl.col("target_code").str.starts_with(_ATC)
    )
    key = pl.concat_str("site", "system", "code", separator="/")
    mapped = code_maps.filter(is_mapped).select(key).to_series()
    is_inhibitor = (
        pl.col("name").str.contains(_NAMES)
        | pl.col("code").str.to_uppercase().str.starts_with(_ATC)
        | (pl.col("code").is_in(_RXNORM.split()) & (pl.col("system").fill_null("RXNORM") == "RXNORM"))
        | key.is_in(mapped.implode())
    )
    found = medications.filter(is_inhibitor).select(*PATIENT, "date", "end_date")
    return found.collect(engine="streaming").sort(pl.all())


def list_courses(prescriptions: pl.DataFrame, settings: OutcomeSettings) -> pl.DataFrame:
    """Each unbroken course's `start`, and the `stop` on which the gap after it was complete; null if it goes on."""
    date, end = pl.col("date"), pl.col("end_date")
    # Where a site does write end dates, a last prescription without one is still running.
    is_open = end.is_null() & end.is_not_null().any().over("site") & (date == date.max().over(PATIENT))
    supplied = pl.max_horizontal(date, end.fill_null(date + pl.duration(days=settings.supply_days)))
    stop = pl.col("stop")
    return (
        prescriptions.with_columns(is_open=is_open, stop=supplied + pl.duration(days=settings.stop_gap_days))
        .with_columns(course=(date > stop.cum_max().shift()).fill_null(False).cum_sum().over(PATIENT))
        .group_by(*PATIENT, "course")
        .agg(start=date.min(), stop=pl.when(~pl.col("is_open").any()).then(stop.max()))
        .drop("course")
    )
