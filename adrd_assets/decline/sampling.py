"""The sections of the cohort's notes, the keyword filter, and the two sets that are offered for labelling."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.decline import DeclineSections
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.text.labels import draw_lot, is_held_out
from adrd_assets.text.sections import NoteSection, split_sections

NOTE = [*PATIENT, "note_id"]
NOTES_AT_ONCE = 2000


def in_batches(notes: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """A few notes at a time, in no fixed order, so that memory does not grow with their text."""
    yield from notes.select(*NOTE, "date", "provider_id", "text").collect_batches(chunk_size=NOTES_AT_ONCE)


def split_note(text: str, headers: dict[str, str] | None = None) -> list[NoteSection]:
    """Main sections that say something. Sub-sections stay inside, as the setting of each other."""
    return [each for each in split_sections(text, headers=headers, nested=False) if each.end > each.body_start]


def compile_keywords(keywords: Sequence[str]) -> re.Pattern[str]:
    """Whole words in any letter case, with a plural or possessive s."""
    stems = (re.escape(word.removesuffix("*")) + (r"\w*" if word.endswith("*") else "s?") for word in keywords)
    return re.compile(rf"\b(?:{'|'.join(stems)})\b", re.IGNORECASE)


def list_sections(notes: pl.LazyFrame, *, headers: HeaderSettings, keywords: Sequence[str]) -> pl.DataFrame:
    """Every section's place and kind, without its text."""
    keyword, parts = compile_keywords(keywords), [DeclineSections.blank()]
    for batch in in_batches(notes):
        rows = [
            (
                site,
                patient,
                note,
                each.start,
                each.end,
                each.kind,
                bool(keyword.search(text, each.body_start, each.end)),
            )
            for site, patient, note, _, provider, text in batch.iter_rows()
            for each in split_note(text, dict(headers.of(site, provider)))
        ]
        parts.append(pl.DataFrame(rows, schema=DeclineSections.polars_schema(), orient="row"))
    return pl.concat(parts).sort(*NOTE, "start")


def draw_sets(sections: pl.DataFrame, notes: pl.LazyFrame, *, sizes: tuple[int, int], seed: int) -> pl.DataFrame:
    """Set I goes round the patients, and each patient's kinds of section, in turn. Set II is a simple random sample."""
    people = sections.select(PATIENT).unique()
    people = people.with_columns(
        is_test=pl.Series([is_held_out(*each) for each in people.iter_rows()], dtype=pl.Boolean)
    )
    lots = [draw_lot(str(seed), *map(str, each)) for each in sections.select(*NOTE, "start").iter_rows()]
    pool = (
        sections.with_columns(lot=pl.Series(lots, dtype=pl.Float64))
        .join(people, on=PATIENT)
        .sort("lot", *NOTE, "start")
    )
    turn = pl.int_range(pl.len())
    first = (
        pool.filter("has_keyword", ~pl.col("is_test"))
        # A kind's turns are counted over everyone too, so that rare kinds come before a patient's common ones.
        .with_columns(kind_turn=turn.over(*PATIENT, "kind"))
        .with_columns(overall_turn=turn.over("kind", "kind_turn"))
        .sort("kind_turn", "overall_turn", "lot")
        .with_columns(patient_turn=turn.over(PATIENT))
        .sort("patient_turn", "lot")
    )
    drawn = pl.concat(
        part.head(size).select(*NOTE, "start", "end", "kind", set=pl.lit(name), position=turn + 1)
        for name, part, size in zip(("I", "II"), (first, pool.filter("is_test")), sizes, strict=True)
    )
    text = pl.col("text").str.slice("start", pl.col("end") - pl.col("start"))
    found = notes.select(*NOTE, "text").join(drawn.lazy(), on=NOTE).with_columns(text)
    # No guess is shown: it would pull the labels towards one of the models that they compare.
    queue = found.with_columns(is_random=pl.col("set") == "II", guess=pl.lit("null"))
    return queue.collect(engine="streaming").sort("set", "position")
