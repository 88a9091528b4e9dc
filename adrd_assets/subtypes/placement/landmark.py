"""Who can be followed from the landmark."""

import polars as pl

from adrd_assets.cohorts.records import span_records
from adrd_assets.schemas.base import PATIENT


def keep_observed(
    people: pl.DataFrame, patients: pl.DataFrame, records: list[pl.LazyFrame], *, deaths_are_linked: bool
) -> pl.DataFrame:
    """The `people` who were alive on their `landmark_date` and, unless a registry says so, were seen then or later.

    `records` are the dated tables, encounters first. A later death is no proof of observation, since counting it would
    keep those who die and drop survivors with the same records.
    """
    landmark = pl.col("landmark_date")
    spanned = span_records(people, *records).join(patients.select(*PATIENT, "death_date"), on=PATIENT)
    is_alive = (pl.col("death_date") >= landmark).fill_null(True)
    is_seen = (pl.col("last_record") >= landmark) | deaths_are_linked
    return spanned.filter(is_alive & is_seen).select(people.columns).sort(people.columns)
