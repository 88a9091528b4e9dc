"""Ranking patients by the evidence in their notes, in such a way that a thick record is no reason to be listed.

The highest of many scores is high by chance, and a sum grows without end. So a patient's score is a weighted mean of
the odds of their passages on cognition. A mean of many has the expectation of one, however they depend on each other,
and so Markov's inequality bounds the chance of a false alarm whatever their number.
"""

from collections.abc import Iterator

import polars as pl

from adrd_assets.schemas.base import PATIENT

HALF_LIFE_DAYS = 365
"""A passage counts half as much as one that is this much newer, so early normal exams do not bury a late concern."""
PASSAGES_SHOWN = 3


def rank_patients(people: pl.DataFrame, batches: Iterator[pl.DataFrame], *, threshold: float) -> pl.DataFrame:
    """The passages that count most for each listed patient, by `rank`. `batches` is from `read_notes`."""
    # The words of a passage that cannot be shown are dropped at once, to keep memory flat.
    is_shown, words = pl.col("probability") >= threshold, pl.col("before", "words", "after", "passage")
    wording = pl.col("passage").str.to_lowercase().str.replace_all(r"\W+", "").hash()
    passages = pl.concat(batch.with_columns(pl.when(is_shown).then(words), wording=wording) for batch in batches)
    # A sentence that is copied forward from note to note counts once.
    passages = passages.sort(*PATIENT, "date", "note_id").unique(
        [*PATIENT, "wording"], keep="last", maintain_order=True
    )
    age_in_days = (pl.col("date").max().over(PATIENT) - pl.col("date")).dt.total_days()
    weighted = passages.with_columns(weight=0.5 ** (age_in_days / HALF_LIFE_DAYS))
    weighted = weighted.with_columns(share=pl.col("odds") * pl.col("weight") / pl.col("weight").sum().over(PATIENT))
    odds = pl.col("share").sum().over(PATIENT)
    return (
        weighted.with_columns(score=(odds / (1 + odds)).round(6), n_passages=pl.len().over(PATIENT))
        .filter(pl.col("score") >= threshold, is_shown)
        .join(people.select(*PATIENT, "age"), on=PATIENT)
        .sort(-pl.col("score"), *PATIENT, -pl.col("share"), "note_id")
        .filter(pl.int_range(pl.len()).over(PATIENT) < PASSAGES_SHOWN)
        .with_columns(rank=pl.struct(PATIENT).is_first_distinct().cum_sum())
    )
