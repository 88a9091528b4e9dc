"""When each patient's records begin and end."""

import polars as pl

from adrd_assets.cohorts.visits import is_attended
from adrd_assets.schemas.base import PATIENT


def span_records(people: pl.DataFrame, encounters: pl.LazyFrame, *others: pl.LazyFrame) -> pl.DataFrame:
    """`people` with their `first_record` and `last_record`. A missed or future appointment is no sign of life."""
    tables = (encounters.filter(is_attended(pl.col("status"))), *others)
    spans = (
        pl.concat(table.select(*PATIENT, "date") for table in tables)
        .group_by(PATIENT)
        .agg(first_record=pl.col("date").min(), last_record=pl.col("date").max())
    )
    return people.join(spans.collect(engine="streaming"), on=PATIENT, how="left", maintain_order="left")
