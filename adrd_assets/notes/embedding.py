"""Each cohort patient's note as one vector. The study's own steps and `adrd assign` both come through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import polars as pl
import yaml

from adrd_assets.notes.cleaning import clean_notes, cut_in_chunks, drop_function_words
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import with_vectors
from adrd_assets.settings.notes import NoteSettings

Encode = Callable[[list[str], list[str]], np.ndarray]
"""From texts and their owners ("site/patient_id", or "" for text that is no patient's) to one row per text."""


@dataclass(frozen=True)
class NoteVectors:
    table: pl.DataFrame
    """Sorted by patient: site, patient_id, provider_id, n_chars, text (cleaned), template_share, v0, v1, ..."""
    templates: pl.DataFrame
    """site, phrase, n_patients."""


def embed_notes(
    cohort: pl.DataFrame,
    notes: pl.DataFrame | pl.LazyFrame,
    encode: Encode,
    *,
    settings: NoteSettings,
    known_templates: Sequence[int] = (),
) -> NoteVectors | None:
    """Embed the note that `cohort.note_id` names for each patient; None if no patient has one.

    Templates are found within each site. A few new patients are too few to show theirs, so pass a fitted model's
    `templates` as `known_templates`. Without a cache, `encode` is `lambda texts, owners: encoder(texts)`.
    """
    chosen = (
        notes.lazy()
        .join(cohort.lazy().select(*PATIENT, "note_id"), on=[*PATIENT, "note_id"], how="semi")
        .select(*PATIENT, "provider_id", "text", n_chars=pl.col("text").str.len_chars())
        .sort(PATIENT)
        .collect()
    )
    if chosen.is_empty():
        return None
    tables, templates = [], []
    for (site,), rows in chosen.group_by("site", maintain_order=True):
        clean = clean_notes(rows["text"].to_list(), rows["provider_id"].to_list(), known=known_templates)
        owners = [f"{site}/{patient}" for patient in rows["patient_id"]]
        vectors = embed_texts(clean.texts if settings.clean else rows["text"].to_list(), owners, encode, settings)
        rows = rows.with_columns(text=pl.Series(clean.texts), template_share=pl.Series(clean.template_shares))
        tables.append(with_vectors(rows, vectors))
        templates.append(clean.templates.with_columns(site=pl.lit(site)))
    return NoteVectors(pl.concat(tables), pl.concat(templates))


def embed_texts(texts: Sequence[str], owners: Sequence[str], encode: Encode, settings: NoteSettings) -> np.ndarray:
    """The mean of each text's chunks, levelled if the settings say so."""
    vectors = _average_chunks(texts, owners, encode, settings)
    if not settings.level:
        return vectors
    genres = _find_genre_axes(encode, settings)
    # Row by row, since a matrix product's rounding can depend on how many rows there are.
    return _to_unit(np.array([vector - genres @ (vector @ genres) for vector in vectors]))


def _average_chunks(texts: Sequence[str], owners: Sequence[str], encode: Encode, settings: NoteSettings) -> np.ndarray:
    pieces = [cut_in_chunks(drop_function_words(t) if settings.clean else t, settings.chunk_chars) for t in texts]
    chunks = [chunk for each in pieces for chunk in each]
    sizes = np.array([len(each) for each in pieces])
    vectors = encode(chunks, np.repeat(np.array(owners, object), sizes).tolist())
    weights = np.ones(len(chunks), np.float32)
    if settings.level:
        # A last chunk of three words must not count as much as a full one.
        vectors, weights = _to_unit(vectors), np.array([len(chunk) + 1 for chunk in chunks], np.float32)
    starts = sizes.cumsum() - sizes
    return np.add.reduceat(vectors * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]


def _find_genre_axes(encode: Encode, settings: NoteSettings) -> np.ndarray:
    """Orthonormal columns along which this encoder tells kinds of document apart, whatever their subject."""
    probes = yaml.safe_load((files(__package__) / "data" / "genres.yaml").read_text(encoding="utf-8"))
    written = [
        (genre, text.replace("{}", subject).replace(".", "").replace(",", ""))
        for genre, texts in probes["genres"].items()
        for text in texts
        for subject in probes["subjects"]
    ]
    genres, texts = zip(*written, strict=True)
    vectors = _average_chunks(texts, [""] * len(texts), encode, settings)
    means = np.array([vectors[np.array(genres) == genre].mean(axis=0) for genre in probes["genres"]])
    return np.linalg.qr((means[1:] - means[0]).T)[0]


def _to_unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
