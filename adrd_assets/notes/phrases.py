"""Notes as sentences, and sentences as overlapping phrases, however the lines were wrapped."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

PHRASE_WORDS = 4
# Longer lines are taken to have been wrapped.
SHORT_LINE = 40
SENTENCE_END = re.compile(
    r"(?<=[.!?;:])\s+|\n\s*\n|\s[|•]\s"
    # A header in capitals, with no colon, before its text.
    r"|(?<=[A-Z]{4})\s+(?=[A-Z][a-z])"
)
LINE_END = re.compile(rf"^(.{{0,{SHORT_LINE}}})\n(?![a-z])", re.MULTILINE)
WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
POSITION_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5], np.uint64)


@dataclass(frozen=True)
class Corpus:
    words: pl.DataFrame
    """One row per word, in order: note, sentence, word."""
    phrases: pl.DataFrame
    """One row per run of four words in a sentence, or per shorter sentence: note, phrase (a hash), start, length,
    and whether it opens its sentence."""


def split_sentences(text: str) -> list[list[str]]:
    """Each sentence's words. A header counts as a sentence."""
    pieces = SENTENCE_END.split(LINE_END.sub("\\1\n\n", "\n".join(text.splitlines())))
    return [words for piece in pieces if (words := WORD.findall(piece))]


def index_phrases(texts: Sequence[str]) -> Corpus:
    sentences = pl.DataFrame(
        [(note, " ".join(words)) for note, text in enumerate(texts) for words in split_sentences(text)],
        schema={"note": pl.UInt32, "word": pl.String},
        orient="row",
    )
    words = sentences.with_row_index("sentence").with_columns(pl.col("word").str.split(" ")).explode("word")
    lower = words["word"].str.to_lowercase()
    distinct = lower.unique()
    # Our own hash, because a frozen model keeps these and polars' changes between versions.
    hashes = lower.replace_strict(distinct, [_hash_word(word) for word in distinct], return_dtype=pl.UInt64)
    padded = np.concatenate([hashes.cast(pl.UInt64).to_numpy(), np.zeros(PHRASE_WORDS, np.uint64)])

    size, place = pl.len().over("sentence").cast(pl.Int64), pl.int_range(pl.len()).over("sentence")
    phrases = (
        words.with_row_index("start")
        .select("note", "start", length=size.clip(0, PHRASE_WORDS), is_opening=place == 0, left=size - place)
        .filter(pl.col("left") >= pl.col("length"))
    )
    start, length = phrases["start"].to_numpy(), phrases["length"].to_numpy()
    phrase = np.zeros(len(start), np.uint64)
    for offset, factor in enumerate(POSITION_FACTORS):
        phrase += padded[start + offset] * factor * (offset < length)
    return Corpus(words, phrases.drop("left").with_columns(phrase=pl.Series(phrase.view(np.int64))))


def mark_words(corpus: Corpus, phrases: pl.Series) -> np.ndarray:
    """Whether each word of the corpus lies in one of `phrases`."""
    start, length = corpus.phrases.filter(pl.col("phrase").is_in(phrases.implode()))["start", "length"]
    is_marked = np.zeros(corpus.words.height, bool)
    for offset in range(PHRASE_WORDS):
        is_marked[start.filter(length > offset).to_numpy() + offset] = True
    return is_marked


def _hash_word(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest())
