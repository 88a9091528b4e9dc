"""From notes to sentences, from the model's answers to counts, and the keyword baseline."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.labelling import Passage
from adrd_assets.schemas.symptoms import DOMAINS, STATES
from adrd_assets.symptoms.domains import IMPAIRED, read_keywords
from adrd_assets.text.sections import OTHER, UNTITLED
from adrd_assets.text.sentences import split_sentences

Read = Callable[[Sequence[str], Sequence[str]], np.ndarray]
"""From texts and their owners to probabilities by text, domain and state."""


def list_sentences(
    notes: pl.DataFrame, *, kinds: Collection[str], headers_of: Callable[[str, str | None], Mapping[str, str]]
) -> pl.DataFrame:
    """The sentences in sections of these kinds. `headers_of` gives a site's provider's own headers."""
    rows = []
    for site, patient_id, note_id, provider, text in (
        notes.sort(*PATIENT, "note_id").select(*PATIENT, "note_id", "provider_id", "text").iter_rows()
    ):
        found = split_sentences(text, headers=headers_of(site, provider))
        wanted = kinds if any(each.kind in kinds for each in found) else (UNTITLED, OTHER)
        rows += [(site, patient_id, note_id, s.start, s.end, s.text, s.kind) for s in found if s.kind in wanted]
    schema = dict.fromkeys((*PATIENT, "note_id", "start", "end", "text"), pl.String()) | Passage.polars_schema()
    return pl.DataFrame(rows, schema=schema | {"section": pl.String()}, orient="row")


def read_sentences(sentences: pl.DataFrame, read: Read) -> pl.DataFrame:
    """`sentences` with each domain's state, and how unsure the model is."""
    owners = sentences.select(pl.concat_str(PATIENT, separator="/")).to_series().to_list()
    chances = read(sentences["text"].to_list(), owners)
    sureness = chances.max(2)
    return sentences.with_columns(
        *name_states(chances.argmax(2)),
        doubt=pl.Series(1 - sureness.min(1), dtype=pl.Float64),
        doubted_domain=pl.Series(DOMAINS).gather(sureness.argmin(1)),
    )


def name_states(states: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(
        {domain: pl.Series(STATES).gather(each) for domain, each in zip(DOMAINS, states.T, strict=True)}
    )


def read_texts(texts: Sequence[str], read: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    """States by text and domain. A text of several sentences is read by sentence, and impaired wins over intact."""
    pieces = [[each.text for each in split_sentences(text)] or [text.strip()] for text in texts]
    distinct = sorted({piece for each in pieces for piece in each})
    states = dict(zip(distinct, read(distinct).argmax(2), strict=True))
    return np.array([np.max([states[piece] for piece in each], 0) for each in pieces], int).reshape(-1, len(DOMAINS))


def count_impaired(notes: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """For each note, the sentences that report each domain as impaired."""
    return _count(notes, sentences, {domain: pl.col(domain) == STATES[IMPAIRED] for domain in DOMAINS})


def count_keywords(notes: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """For each note, the sentences that hold one of each domain's keywords."""
    patterns = read_keywords().items()
    return _count(
        notes, sentences, {name: pl.col("text").str.contains(rf"(?i)\b(dis|in|im)?({each})") for name, each in patterns}
    )


def _count(notes: pl.DataFrame, sentences: pl.DataFrame, tests: Mapping[str, pl.Expr]) -> pl.DataFrame:
    key = [*PATIENT, "note_id"]
    counts = sentences.group_by(key).agg(**{name: test.sum().cast(pl.Int64) for name, test in tests.items()})
    joined = notes.select(*key, "date").join(counts, on=key, how="left")
    return joined.with_columns(pl.col(DOMAINS).fill_null(0)).sort(key)
