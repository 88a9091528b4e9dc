"""What every cohort asks of the records: when they begin and end, and which cognitive diagnoses they hold."""

import polars as pl

from adrd_assets.cohorts.visits import is_attended
from adrd_assets.schemas.base import PATIENT
from adrd_assets.vocabulary.dementia import Definitions, find_cognitive_diagnoses


def span_records(people: pl.DataFrame, encounters: pl.LazyFrame, *others: pl.LazyFrame) -> pl.DataFrame:
    """`people` with their `first_record` and `last_record`. A missed or future appointment is no sign of life."""
    tables = (encounters.filter(is_attended(pl.col("status"))), *others)
    spans = (
        pl.concat(table.select(*PATIENT, "date") for table in tables)
        .group_by(PATIENT)
        .agg(first_record=pl.col("date").min(), last_record=pl.col("date").max())
    )
    return people.join(spans.collect(engine="streaming"), on=PATIENT, how="left", maintain_order="left")


def find_diagnosed(
    diagnoses: pl.LazyFrame, encounters: pl.LazyFrame, code_maps: pl.DataFrame, definitions: Definitions
) -> pl.DataFrame:
    """Each patient's kinds of dementia or MCI by day. What a missed appointment was booked for is no diagnosis."""
    held = encounters.filter(is_attended(pl.col("status")))
    return find_cognitive_diagnoses(diagnoses, definitions, encounters=held, code_maps=code_maps)


def find_dementia(
    diagnoses: pl.LazyFrame, encounters: pl.LazyFrame, code_maps: pl.DataFrame, definitions: Definitions
) -> pl.DataFrame:
    """Each patient's dementia categories by day."""
    found = find_diagnosed(diagnoses, encounters, code_maps, definitions)
    return found.drop_nulls("diagnosis").select(*PATIENT, "date", "diagnosis").unique(maintain_order=True)
