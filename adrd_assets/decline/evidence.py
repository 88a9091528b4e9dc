"""Reading notes with a model, and each patient's first evidence."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np
import polars as pl

from adrd_assets.decline.cue_model import NO_MENTION, CueModel, Verdict
from adrd_assets.decline.sampling import NOTE, in_batches, split_note
from adrd_assets.schemas.base import PATIENT, Weights
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.text.sentences import find_sentences

MAX_ODDS = 1000.0
"""No passage is trusted further than this."""
_PLACES = ("passage_start", "start", "stop", "passage_stop")
_READ = {"probability": pl.Float32, "odds": pl.Float32, **dict.fromkeys(_PLACES, pl.Float32)}

Cache = Callable[[str, Sequence[str], Sequence[str], Callable[[list[str]], np.ndarray]], np.ndarray]
"""As `TextCache.vectors`, with the model's identity already in the namespace."""


class Reader(Protocol):
    def read(self, text: str, headers: Mapping[str, str] | None = None) -> Verdict | None: ...


def open_reader(stored: pl.DataFrame) -> Reader:
    """The model in `decline_model` or `decline_network`. Only the network loads torch."""
    parts = Weights.to_parts(stored)
    if "cues" in parts:
        return CueModel.from_bytes(parts["cues"])
    from adrd_assets.decline.network import Network

    return Network.from_parts(parts)


def score_sections(reader: Reader, texts: Iterable[str], headers: Mapping[str, str] | None = None) -> np.ndarray:
    """Each text's probability."""
    verdicts = (reader.read(text, headers) for text in texts)
    return np.fromiter((verdict.probability if verdict else NO_MENTION for verdict in verdicts), float)


def read_whole_notes(reader: Reader, headers: dict[str, str], texts: Sequence[str]) -> np.ndarray:
    """For each note: its strongest section's probability, its sections' mean odds, and where the deciding words are."""
    rows = np.zeros((len(texts), len(_READ)), np.float32)
    for row, text in zip(rows, texts, strict=True):
        read = [(reader.read(text[each.start : each.end], headers), each) for each in split_note(text, headers)]
        if found := [(verdict, section) for verdict, section in read if verdict]:
            best, section = max(found, key=lambda each: each[0].probability)
            odds = np.mean([each.probability / max(1 - each.probability, 1 / MAX_ODDS) for each, _ in found])
            start, stop = section.start + best.start, section.start + best.stop
            sentences = find_sentences(text, section.start, section.end)
            edges = [start, stop, *(edge for span in sentences if span[0] < stop and span[1] > start for edge in span)]
            row[:] = best.probability, odds, min(edges), start, stop, max(edges)
    return rows


def read_notes(notes: pl.LazyFrame, reader: Reader, *, headers: HeaderSettings, cache: Cache) -> Iterator[pl.DataFrame]:
    """In batches, each note that speaks of cognition. Its `passage` is `before`, the deciding `words`, and `after`."""
    for batch in in_batches(notes):
        in_force = [json.dumps(headers.of(*each), sort_keys=True) for each in batch["site", "provider_id"].iter_rows()]
        for (rules,), group in batch.with_columns(rules=pl.Series(in_force, dtype=pl.String)).group_by("rules"):
            owners = (group["site"] + "/" + group["patient_id"]).to_list()
            rows = cache(rules, group["text"].to_list(), owners, partial(read_whole_notes, reader, json.loads(rules)))
            yield _cut_passages(group.hstack(pl.DataFrame(rows, schema=_READ, orient="row")))


def _cut_passages(read: pl.DataFrame) -> pl.DataFrame:
    places = [pl.col(name).cast(pl.Int64) for name in _PLACES]
    pieces = {
        name: pl.col("text").str.slice(start, stop - start)
        for name, start, stop in zip(("before", "words", "after"), places, places[1:], strict=False)
    }
    found = read.filter(pl.col("probability") > 0)
    found = found.select(*NOTE, "date", pl.col("probability", "odds").cast(pl.Float64), **pieces)
    return found.with_columns(passage=pl.concat_str(*pieces))


def find_first_evidence(cohort: pl.DataFrame, batches: Iterator[pl.DataFrame], *, threshold: float) -> pl.DataFrame:
    """One row per patient of `cohort`, which must have a note. `batches` is from `read_notes`."""
    evidence = pl.concat(batch.filter(pl.col("probability") >= threshold) for batch in batches)
    first = (
        evidence.sort("date", -pl.col("probability"), "note_id")
        .group_by(PATIENT)
        .agg(pl.first("date", "probability", "note_id", "passage"), n_evidence_notes=pl.len())
        .rename({"date": "first_evidence_date", "passage": "evidence"})
    )
    lead = (pl.col("index_date") - pl.col("first_evidence_date")).dt.total_days()
    joined = cohort.join(first, on=PATIENT, how="left")
    return joined.with_columns(pl.col("n_evidence_notes").fill_null(0), lead_days=lead).sort(PATIENT)
