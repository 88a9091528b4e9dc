"""A study's labelled sections, and whether there are enough of them."""

from collections.abc import Sequence

import polars as pl

from adrd_assets.decline.sampling import NOTE
from adrd_assets.schemas.base import PATIENT
from adrd_assets.text.labels import Answered, draw_lot, settle_labels

MAX_CORPUS_NOTES = 10_000
"""word2vec learns from a sample of this many notes."""


def gather_labelled(labels: Sequence[Answered]) -> pl.DataFrame:
    """The note, `text`, `set` and `label` of each section that the labellers settled."""
    settled = settle_labels(labels, ["decline"]).drop_nulls("decline").filter(pl.col("may_train") | pl.col("is_random"))
    name = pl.when("is_random").then(pl.lit("II")).otherwise(pl.lit("I"))
    return settled.select(*NOTE, "text", set=name, label=(pl.col("decline") == "yes").cast(pl.Int64))


def can_train(labelled: pl.DataFrame, *, min_per_class: int, folds: int) -> bool:
    """Whether set I has enough of each label, from enough patients for every fold to have some."""
    classes = [labelled.filter(set="I", label=label) for label in (0, 1)]
    return all(each.height >= min_per_class and each.n_unique(PATIENT) >= folds for each in classes)


def draw_corpus(notes: pl.LazyFrame, labelled: pl.DataFrame) -> list[str]:
    """Text for word2vec: set I, and notes of patients who are not in set II."""
    allowed = notes.join(labelled.lazy().filter(set="II"), on=PATIENT, how="anti")
    keys = allowed.select(NOTE).collect(engine="streaming")
    lots = pl.Series([draw_lot(*key) for key in keys.iter_rows()], dtype=pl.Float64)
    drawn = keys.with_columns(lot=lots).bottom_k(MAX_CORPUS_NOTES, by="lot")
    sample = notes.join(drawn.lazy(), on=NOTE).select("lot", "text").collect(engine="streaming").sort("lot")
    return [*labelled.filter(set="I")["text"], *sample["text"]]
