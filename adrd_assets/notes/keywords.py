"""Count the words of notes that are safe to show. A word is shown only if it is known not to be someone's name."""

import re
from collections.abc import Collection, Sequence

import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from adrd_assets.notes.lexicon import is_term, is_word

# Clinical words that scikit-learn takes for stop words, and the stand-ins that masking leaves.
STOP_WORDS = (ENGLISH_STOP_WORDS - {"back", "cry", "move", "empty", "thin", "alone"}) | {
    "patient", "patients", "person", "people", "year", "years", "old", "did", "does", "today",
}  # fmt: skip


def count_words(texts: Sequence[str], *, min_cell: int, allowed: Collection[str] = ()) -> pl.DataFrame:
    """note, word, count: for cleaned notes, and the words that `min_cell` notes or more hold.

    A word must be a listed clinical term, or be in the dictionary and be written in lower case more than it is written
    as a name. So a name stays out even where it is an ordinary word and masking missed it.
    """
    # Case says nothing in a note that is written in capitals.
    cased = [text if len(re.findall("[a-z]", text)) > len(text) / 4 else text.lower() for text in texts]
    uses = (
        pl.DataFrame({"written": cased}, schema={"written": pl.String})
        .with_row_index("note")
        .with_columns(pl.col("written").str.extract_all(r"(?:^|\n)?\w+"))
        .explode("written")
        .group_by("note", "written")
        .len("count")
        .drop_nulls()
        .with_columns(word=pl.col("written").str.strip_chars().str.to_lowercase())
    )
    # A sentence's first word keeps its line break, and so does not match this.
    is_proper = pl.col("written").str.contains(r"^\p{Lu}\p{Ll}")
    is_lower = pl.col("written").str.strip_chars() == pl.col("word")
    usage = uses.group_by("word").agg(
        holders=pl.col("note").n_unique(),
        lower=pl.col("note").filter(is_lower).n_unique(),
        proper=pl.col("note").filter(is_proper).n_unique(),
    )
    extra = {word.lower() for word in allowed}
    safe = [
        word
        for word, holders, lower, proper in usage.filter(pl.col("holders") >= min_cell).iter_rows()
        if word in extra
        or is_term(word)
        or (len(word) > 2 and word not in STOP_WORDS and is_word(word) and lower > proper and 4 * lower >= holders)
    ]
    return uses.filter(pl.col("word").is_in(safe)).group_by("note", "word").agg(pl.sum("count")).sort("note", "word")
