"""Small canonical tables, with every column that a test leaves out filled in."""

from datetime import date

import polars as pl

from adrd_assets.schemas.canonical import Diagnoses
from adrd_assets.vocabulary.codes import clean_code, infer_system

DEFAULTS = {"site": "a", "patient_id": "1", "date": date(2020, 1, 1)}


def table(model, *rows):
    return pl.DataFrame([DEFAULTS | row for row in rows], schema=model.polars_schema())


def canonical(raw):
    raw = raw.with_columns(system=infer_system(pl.col("code"), pl.col("system"), pl.col("date")))
    return raw.with_columns(clean_code=clean_code(pl.col("code"), pl.col("system")))


def diagnoses(*rows):
    return canonical(table(Diagnoses, *rows))
