"""Which sentences are worth a clinician's time."""

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.symptoms import DOMAINS
from adrd_assets.text.labels import draw_lot, is_held_out

LENGTH = 5000
"""Of each of a site's two lines: more than anyone labels between two trainings."""


def queue_sentences(sentences: pl.DataFrame) -> pl.DataFrame:
    """A random sample of the held-out patients' sentences, and the other patients' by the model's doubt.

    A domain counts for less each time it comes up, so that one cannot fill the line. A wording is offered once.
    """
    key = [*PATIENT, "note_id", "text"]
    distinct = sentences.sort(*key, "start").unique(key, keep="first", maintain_order=True)
    rows = distinct.with_columns(
        is_random=pl.Series([is_held_out(*each) for each in distinct.select(PATIENT).iter_rows()], dtype=pl.Boolean),
        lot=pl.Series([draw_lot(*each) for each in distinct.select(key).iter_rows()], dtype=pl.Float64),
        guess=pl.struct(DOMAINS).struct.json_encode(),
    )
    # By lot and not by rank, so that each site's share of the sample is its share of the sentences.
    random = rows.filter("is_random").sort("lot").with_columns(position=(pl.col("lot") * 2**48).cast(pl.Int64))
    doubted = (
        rows.filter(~pl.col("is_random"))
        .sort(-pl.col("doubt"), "lot")
        .unique("text", keep="first", maintain_order=True)
        .sort(-pl.col("doubt") / (1 + pl.int_range(pl.len()).over("doubted_domain")).sqrt(), "lot")
        .with_columns(position=pl.int_range(pl.len()))
    )
    return pl.concat(line.head(LENGTH) for line in (doubted, random))
