"""Find the text that one site's notes share because of a template, and remove it.

Being repeated is not enough: a clinician who sees mostly one kind of patient repeats clinical phrases. Those recur in
only some of that clinician's notes, turn up in colleagues' notes too, and come in changing company. A phrase that is
template for anyone is removed for everyone, so that the removal itself cannot tell providers apart.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse

from adrd_assets.notes.phrases import PHRASE_WORDS, Corpus, mark_words

MIN_PROVIDER_NOTES = 3
MIN_HOLDERS = 5
MIN_CONTRAST_NOTES = 20
# A block is this many words, in two sentences or more, that are found in nearly the same notes.
BLOCK_WORDS, BLOCK_JACCARD, BLOCK_MIN_SHARE, BLOCK_SAMPLE = 25, 0.8, 0.01, 2000
# Where the typical note has fewer words of its own, notes come from pick-lists, and repeated text is their content.
OWN_WORDS = 30
MIN_WORDS_LEFT = 3


def find_templates(corpus: Corpus, providers: Sequence[str | None]) -> pl.DataFrame:
    """The template phrases, each with `n_patients`, for a corpus of one note per patient."""
    authors = (
        pl.DataFrame({"provider": providers}, schema={"provider": pl.String})
        .with_row_index("note")
        .with_columns(n_notes=pl.len().over("provider"))
        .filter(pl.col("provider").is_not_null(), pl.col("n_notes") >= MIN_PROVIDER_NOTES)
    )
    held = corpus.phrases.select("phrase", "note", "is_opening").group_by("phrase", "note").max()
    held = held.with_columns(n_patients=pl.len().over("phrase")).filter(pl.col("n_patients") >= MIN_PROVIDER_NOTES)
    usage = _summarise_usage(held, authors)
    common = held.filter(pl.col("n_patients") >= max(MIN_HOLDERS, BLOCK_MIN_SHARE * len(providers)))
    is_block = pl.col("phrase").is_in(_find_blocks(common, len(providers)).implode())

    attributed = pl.col("attributed")

    def mostly_from(users: str, share: float) -> pl.Expr:
        return (pl.col(users) >= share * attributed) & (attributed > 0)

    has_contrast = authors.height - pl.col("users_notes") >= MIN_CONTRAST_NOTES
    is_certain = mostly_from("by_always", 0.95) | (
        mostly_from("by_mostly", 0.97) & (attributed >= MIN_HOLDERS) & has_contrast
    )
    is_usual, has_no_strays = mostly_from("by_always", 0.6), mostly_from("by_sometimes", 0.97)
    is_confined = has_no_strays & (attributed >= 2 * MIN_HOLDERS) & (pl.col("users_notes") <= authors.height / 2)
    # Free text loses little by a wrong guess, so one sign is enough there. Pick-list notes need two.
    if _has_free_text(corpus, held):
        is_template = is_certain | is_usual | is_confined | is_block
    else:
        is_unsigned = attributed < pl.col("n_patients") / 2
        is_template = is_certain | (is_block & (is_confined | (is_usual & has_no_strays) | is_unsigned))
    return usage.filter(is_template).select("phrase", "n_patients").sort("phrase")


def remove_templates(corpus: Corpus, templates: pl.Series, n_notes: int) -> list[str]:
    """Each note without its template words, a sentence to a line. A note that is all template is kept whole."""
    words = corpus.words.with_columns(is_kept=pl.Series(~mark_words(corpus, templates)))
    lines = (
        words.filter(pl.col("is_kept") | (pl.col("is_kept").sum().over("note") < MIN_WORDS_LEFT))
        .group_by("note", "sentence", maintain_order=True)
        .agg(pl.col("word").str.join(" "))
    )
    texts = dict(lines.group_by("note").agg(pl.col("word").str.join("\n")).iter_rows())
    return [texts.get(note, "") for note in range(n_notes)]


def _summarise_usage(held: pl.DataFrame, authors: pl.DataFrame) -> pl.DataFrame:
    """Per phrase, how many of its holders come from providers who use it always, mostly or sometimes."""
    count, rate = pl.col("count"), pl.col("count") / pl.col("n_notes")
    by_provider = held.join(authors, on="note").group_by("phrase", "provider", "n_notes").len("count")
    usage = by_provider.group_by("phrase").agg(
        attributed=count.sum(),
        by_always=count.filter(rate >= 0.9).sum(),
        by_mostly=count.filter(rate >= 0.6).sum(),
        by_sometimes=count.filter(rate >= 0.2).sum(),
        users_notes=pl.col("n_notes").filter(rate >= 0.2).sum(),
    )
    return held.select("phrase", "n_patients").unique().join(usage, on="phrase", how="left").fill_null(0)


def _has_free_text(corpus: Corpus, held: pl.DataFrame) -> bool:
    is_repeated = mark_words(corpus, held.filter(pl.col("n_patients") >= MIN_HOLDERS)["phrase"].unique())
    own = np.bincount(corpus.words["note"].to_numpy(), weights=~is_repeated, minlength=1)
    return bool(np.median(own) >= OWN_WORDS)


def _find_blocks(held: pl.DataFrame, n_notes: int) -> pl.Series:
    """Phrases that always travel with many others. This needs no provider, and ignores where in the note they stand."""
    # Phrases with the very same holders are compared once.
    groups = (
        held.filter(pl.col("note") % -(-max(n_notes, 1) // BLOCK_SAMPLE) == 0)
        .group_by("phrase")
        .agg(pl.col("note").sort(), is_opening=pl.col("is_opening").mean() > 0.5)
        .group_by("note")
        .agg("phrase", sentences=pl.col("is_opening").sum(), phrases=pl.len())
    )
    if groups.is_empty():
        return held["phrase"].clear()
    sizes = groups["note"].list.len().to_numpy().astype(np.int64)
    columns = groups["note"].explode().rank("dense").to_numpy() - 1
    holders = sparse.csr_array((np.ones(len(columns), np.float32), columns, np.r_[0, sizes.cumsum()])).toarray()
    mass = groups.select(words=pl.col("phrases") + (PHRASE_WORDS - 1) * pl.col("sentences"), sentences="sentences")
    totals = []
    for start in range(0, groups.height, 512):
        both = holders[start : start + 512] @ holders.T
        is_alike = both >= BLOCK_JACCARD * (sizes[start : start + 512, None] + sizes - both)
        totals.append(is_alike @ mass.to_numpy().astype(np.float32))
    words, sentences = np.concatenate(totals).T
    return groups.filter((words >= BLOCK_WORDS) & (sentences >= 2))["phrase"].explode()
