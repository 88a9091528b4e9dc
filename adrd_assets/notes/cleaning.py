"""From one site's notes as written to their clinical content, and from that to the chunks that an encoder reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from adrd_assets.notes.masking import mask_identity
from adrd_assets.notes.phrases import index_phrases
from adrd_assets.notes.templates import find_templates, remove_templates

# An encoder puts "denies hallucinations" next to "hallucinations". "No longer drives" is a finding, and stays.
DENIAL = re.compile(
    r"(?<!\S)(?:denie[sd]|negative for|no(?! (?:longer|insight|awareness|recall|recollection|interest)\b))(?!\S)"
    r"(?: (?!(?:but|however|although|though|except|they|reports|endorses|admits|positive)\b)\S+){0,20}",
    re.IGNORECASE,
)
FUNCTION_WORDS = re.compile(
    r"(?<!\S)(?:an?|the|and|or|of|to|in|on|at|by|for|with|from|as|into|is|are|was|were|be|been|being|has|have|had"
    r"|do|does|did|will|would|this|that|these|those|its?|they|their|them|themselves|we|i|our|my|your?|which|who"
    r"|then|there|also|patient(?:['’]s)?|person|year-old)(?!\S)",
    re.IGNORECASE,
)
DELIMITERS = re.compile(r"(?:[\s|\x00-\x1f]|[-=_*~#]{3,})+")


@dataclass(frozen=True)
class CleanNotes:
    texts: list[str]
    template_shares: np.ndarray
    templates: pl.DataFrame


def clean_notes(texts: Sequence[str], providers: Sequence[str | None], *, known: Sequence[int] = ()) -> CleanNotes:
    """Clean one note per patient of one site. `known` adds template phrases that were found elsewhere."""
    corpus = index_phrases([mask_identity(text) for text in texts])
    templates = find_templates(corpus, providers)
    kept = remove_templates(corpus, pl.concat([templates["phrase"], pl.Series(known, dtype=pl.Int64)]), len(texts))
    written = np.bincount(corpus.words["note"].to_numpy(), minlength=len(texts))
    shares = (written - np.array([len(text.split()) for text in kept])) / np.maximum(written, 1)
    return CleanNotes([DENIAL.sub("", text) for text in kept], shares, templates)


def drop_function_words(text: str) -> str:
    """They are a third of a note's tokens, and tell how it was written rather than what about."""
    return FUNCTION_WORDS.sub("", text)


def cut_in_chunks(text: str, limit: int) -> list[str]:
    """At least one piece, each of `limit` characters or fewer, cut between words, with delimiters stripped."""
    flat = DELIMITERS.sub(" ", text).strip()
    return re.findall(rf"\S.{{0,{limit - 1}}}(?= |$)|\S{{{limit}}}", flat) or [""]
