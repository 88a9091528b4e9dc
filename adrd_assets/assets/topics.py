"""The words that set note clusters apart."""

import numpy as np
import polars as pl

from adrd_assets.assets.notes import NO_NOTES, open_encoder, watch_encoder
from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.notes import NoteAttention, TopicPrevalence, Topics
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.topics import TopicSettings
from resources.device import Device
from resources.encoder import Encoder
from resources.theme_endpoint import request_themes

ATTENTION_CHARS = 200


@step(Topics, TopicPrevalence, NoteAttention, group="notes", watch=watch_encoder)
def topics(
    clusters: pl.DataFrame,
    note_texts: pl.DataFrame,
    note_embeddings: pl.DataFrame,
    settings: TopicSettings,
    note_settings: NoteSettings,
    privacy: PrivacySettings,
    device: Device,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    headline = clusters.filter(pl.col("view") == "notes", "is_headline")
    if headline.is_empty():
        raise Unavailable("The notes were not clustered." if note_texts.height else NO_NOTES)
    from adrd_assets.notes.keywords import count_words
    from adrd_assets.notes.topics import OTHER, choose_keywords, name_themes, score_words

    encoder, encode = open_encoder(note_settings, device, run)

    def encode_words(words: list[str]) -> np.ndarray:
        return encode(words, [""] * len(words))

    rows = headline.join(note_texts, on=PATIENT).join(note_embeddings, on=PATIENT).sort(PATIENT)
    labels, vectors = rows["cluster"].to_numpy(), to_matrix(rows)
    counts = count_words(rows["text"].to_list(), min_cell=privacy.min_cell, allowed=settings.allow_words)
    scores = score_words(counts, labels, max_share=settings.max_share)
    keywords = choose_keywords(scores, vectors, labels, encode_words, settings=settings, min_cell=privacy.min_cell)

    words = keywords["word"].unique().sort().to_list()
    if words and settings.endpoint and settings.endpoint_model:
        themes = request_themes(words, url=settings.endpoint, model=settings.endpoint_model)
    else:
        themes = name_themes(words, encode_words) if words else {}
    named = {
        "view": pl.lit("notes"),
        "method": pl.lit(rows["method"][0]),
        "theme": pl.col("word").replace_strict(themes, default=OTHER, return_dtype=pl.String),
    }
    typical = rows.row(int(np.argmin(((vectors - vectors.mean(axis=0)) ** 2).sum(axis=1))), named=True)
    return (
        keywords.with_columns(**named),
        scores.join(keywords, on="word", how="semi").sort("cluster", "word").with_columns(**named),
        _tabulate_attention(encoder, typical["site"], typical["patient_id"], typical["text"]),
    )


def _tabulate_attention(encoder: Encoder, site: str, patient_id: str, text: str) -> pl.DataFrame:
    from adrd_assets.notes.cleaning import cut_in_chunks

    if not encoder.shows_attention:
        return NoteAttention.blank()
    tokens, attention, weights = encoder.explain(cut_in_chunks(text, ATTENTION_CHARS)[0])
    position, target = np.indices(attention.shape).reshape(2, -1)
    cells = {"position": position, "token": np.array(tokens)[position], "weight": weights[position], "target": target}
    return pl.DataFrame(cells).with_columns(
        site=pl.lit(site), patient_id=pl.lit(patient_id), attention=pl.Series(attention.ravel())
    )
