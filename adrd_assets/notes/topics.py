"""Keywords for given clusters, by BERTopic's method (Grootendorst 2022), and local names for their themes."""

from collections.abc import Callable, Sequence
from importlib.resources import files

import numpy as np
import polars as pl
import yaml
from sklearn.preprocessing import normalize

from adrd_assets.settings.topics import TopicSettings
from adrd_assets.stats.contingency import compare_prevalence

CANDIDATES_PER_WORD = 3
MIN_RATIO, MAX_P = 1.25, 0.01
MIN_THEME_COSINE = 0.3
OTHER = "Other"

EncodeWords = Callable[[list[str]], np.ndarray]


def score_words(counts: pl.DataFrame, labels: np.ndarray, *, max_share: float) -> pl.DataFrame:
    """Every word in every cluster, with its class-based TF-IDF and prevalence. `counts` is from `count_words`."""
    held = counts.with_columns(cluster=pl.Series(labels).gather(counts["note"]), n_with_all=pl.len().over("word"))
    held = held.filter(pl.col("n_with_all") <= max_share * len(labels))
    sizes = pl.Series("cluster", labels).value_counts(name="n_cluster")
    table = (
        sizes.join(held.select("word", "n_with_all").unique(), how="cross")
        .join(
            held.group_by("cluster", "word").agg(pl.sum("count"), n_with=pl.len()), on=["cluster", "word"], how="left"
        )
        .fill_null(0)
        .sort("cluster", "word")
    )
    count = pl.col("count")
    tested = compare_prevalence(table["n_with"], table["n_cluster"], table["n_with_all"], len(labels))
    return table.with_columns(
        n_all=len(labels),
        tf_idf=count / count.sum().over("cluster") * (1 + count.sum() / sizes.height / count.sum().over("word")).log(),
        prevalence_ratio=pl.Series(tested.prevalence_ratio),
        p_value=pl.Series(tested.p_value),
    )


def choose_keywords(
    scores: pl.DataFrame,
    vectors: np.ndarray,
    labels: np.ndarray,
    encode: EncodeWords,
    *,
    settings: TopicSettings,
    min_cell: int,
) -> pl.DataFrame:
    """The best rows of `scores` by TF-IDF, ranked as in KeyBERT by how near each word lies to its cluster."""
    eligible = scores.filter(pl.col("n_with") >= min_cell)
    if settings.contrast:
        eligible = eligible.filter(pl.col("prevalence_ratio") >= MIN_RATIO, pl.col("p_value") <= MAX_P)
    # "Fall" and "falls" would take two places.
    candidates = (
        eligible.sort("tf_idf", "word", descending=[True, False])
        .filter(pl.col("word").str.strip_suffix("s").is_first_distinct().over("cluster"))
        .filter(pl.int_range(pl.len()).over("cluster") < CANDIDATES_PER_WORD * settings.words)
    )
    nearness = np.zeros(candidates.height)
    if candidates.height:
        words = encode(candidates["word"].to_list())
        origin = vectors.mean(axis=0) if settings.contrast else 0
        for cluster in candidates["cluster"].unique():
            rows = (candidates["cluster"] == cluster).to_numpy()
            nearness[rows] = normalize(words[rows]) @ (vectors[labels == cluster].mean(axis=0) - origin)
    return (
        candidates.with_columns(nearness=pl.Series(nearness))
        .sort("cluster", "nearness", "word", descending=[False, True, False])
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("cluster"))
        .filter(pl.col("rank") <= settings.words)
    )


def name_themes(words: Sequence[str], encode: EncodeWords) -> dict[str, str]:
    """Each word's theme: that of the nearest example in data/themes.yaml, if any is near."""
    themes = yaml.safe_load((files(__package__) / "data" / "themes.yaml").read_text(encoding="utf-8"))
    theme_of = {example: theme for theme, examples in themes.items() for example in examples}
    examples, names = encode(list(theme_of)), list(theme_of.values())
    centre = examples.mean(axis=0)
    cosines = normalize(encode(list(words)) - centre) @ normalize(examples - centre).T
    return {
        word: names[row.argmax()] if row.max() >= MIN_THEME_COSINE else OTHER
        for word, row in zip(words, cosines, strict=True)
    }
