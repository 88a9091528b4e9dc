"""Notes to vectors, and vectors to aligned coordinates."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.base import PATIENT, Weights
from adrd_assets.schemas.embeddings import AlignedEmbeddings, NoteEmbeddings
from adrd_assets.schemas.notes import NoteMap, NoteModel, NoteTemplates, NoteTexts
from adrd_assets.schemas.vectors import to_matrix, with_vectors
from adrd_assets.settings.loading import load_settings
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.operations import PrivacySettings
from resources.device import Device
from resources.encoder import Encoder
from resources.models import list_local_files, locate_model
from resources.study_folder import StudyFolder

if TYPE_CHECKING:
    from adrd_assets.notes.embedding import Encode

MIN_NOTES = 10
NO_NOTES = "No patient in the cohort has a note that is long enough."
FEW_NOTES = "Too few patients in the cohort have a note that is long enough."


def watch_encoder(study: StudyFolder, site: str) -> Sequence[Path]:
    return list_local_files(load_settings(study.root).notes.encoder, root=study.root)


def open_encoder(settings: NoteSettings, device: Device, run: Run) -> tuple[Encoder, "Encode"]:
    """The study's encoder, and a function that calls it through the cache."""
    encoder = Encoder(locate_model(settings.encoder, root=run.study.root), device, settings.pooling)
    run.used_model(encoder.model.name, encoder.model.revision)
    return encoder, lambda texts, owners: run.cache.vectors(
        encoder.namespace, texts, owners, encoder, is_on_gpu=device.name == "cuda"
    )


@step(NoteEmbeddings, NoteTexts, NoteTemplates, group="notes", per="site", watch=watch_encoder)
def note_embeddings(
    site: str, cohort: pl.DataFrame, notes: pl.LazyFrame, settings: NoteSettings, device: Device, run: Run
) -> tuple[pl.DataFrame, ...]:
    if cohort["note_id"].null_count() == cohort.height:
        raise Unavailable(NO_NOTES)
    from adrd_assets.notes.embedding import embed_notes

    embedded = embed_notes(cohort, notes, open_encoder(settings, device, run)[1], settings=settings)
    if embedded is None:
        raise Unavailable(NO_NOTES)
    # A site's notes that name no provider count as one provider's.
    providers = [run.pseudonym(f"{site}/{provider or ''}") for provider in embedded.table["provider_id"]]
    table = embedded.table.with_columns(provider=pl.Series(providers))
    return table, table, embedded.templates


@step(NoteModel, NoteMap, group="notes")
def note_model(
    note_embeddings: pl.DataFrame,
    note_templates: pl.DataFrame,
    settings: NoteSettings,
    privacy: PrivacySettings,
    seed: int,
) -> tuple[pl.DataFrame, ...]:
    rows = _sort_notes(note_embeddings)
    from safetensors.numpy import save

    from adrd_assets.notes.alignment import draw_flat_map, fit

    fitted = fit(to_matrix(rows), rows["provider"].to_numpy(), settings=settings, seed=seed)
    common = note_templates.filter(pl.col("n_patients") >= privacy.min_cell)["phrase"].unique().sort()
    x, y = (draw_flat_map(to_matrix(rows)) if fitted.umap is None else fitted.umap).T
    return (
        Weights.from_parts({"alignment": save(fitted.model | {"templates": common.to_numpy()})}),
        rows.select(*PATIENT, x=pl.Series(x), y=pl.Series(y)),
    )


@step(AlignedEmbeddings, group="notes", per="provider")
def aligned_embeddings(
    note_embeddings: pl.DataFrame, note_model: pl.DataFrame, note_map: pl.DataFrame, settings: NoteSettings, seed: int
) -> pl.DataFrame:
    rows = _sort_notes(note_embeddings)
    from safetensors.numpy import load

    from adrd_assets.notes.alignment import transform
    from adrd_assets.notes.transport import transport

    if settings.alignment == "transport":
        points = transport(note_map.sort(PATIENT).select("x", "y").to_numpy(), rows["provider"].to_numpy(), seed=seed)
    else:
        points = transform(load(note_model["data"].item()), to_matrix(rows))
    return with_vectors(rows.select(*PATIENT, "provider"), points)


def _sort_notes(note_embeddings: pl.DataFrame) -> pl.DataFrame:
    if note_embeddings.height < MIN_NOTES:
        raise Unavailable(FEW_NOTES if note_embeddings.height else NO_NOTES)
    return note_embeddings.sort(PATIENT)
