"""Placing patients in the study's clusters without a refit."""

import polars as pl

from adrd_assets.assets.notes import open_encoder, watch_encoder
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.base import PATIENT, Weights
from adrd_assets.schemas.clusters import CLUSTERING, ClusterModel, LandmarkClusters
from adrd_assets.settings.codes import CodeSettings
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from resources.device import Device


@step(ClusterModel, group="subtypes")
def cluster_model(
    clusters: pl.DataFrame,
    patient_codes: pl.DataFrame,
    code_vectors: pl.DataFrame,
    note_embeddings: pl.DataFrame,
    note_model: pl.DataFrame,
    feature_matrix: pl.DataFrame,
    feature_levels: pl.DataFrame,
    codes: CodeSettings,
    privacy: PrivacySettings,
    seed: int,
) -> pl.DataFrame:
    from safetensors.numpy import load

    from adrd_assets.subtypes.placement.fitting import Teacher

    teacher = Teacher(clusters, min_cell=privacy.min_cell, seed=seed)
    teacher.teach_codes(patient_codes, code_vectors, every_record=codes.pooling == "sum")
    if note_model.height:
        teacher.teach_notes(note_embeddings, load(note_model["data"].item()))
    teacher.teach_features(feature_matrix, feature_levels)
    return Weights.from_parts(teacher.model.to_files())


@step(LandmarkClusters, group="subtypes", per="site", watch=watch_encoder)
def landmark_clusters(
    site: str,
    cluster_model: pl.DataFrame,
    cohort: pl.DataFrame,
    note_embeddings: pl.DataFrame,
    landmark_matrix: pl.DataFrame,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    medications: pl.LazyFrame,
    scores: pl.LazyFrame,
    events: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: OutcomeSettings,
    cohort_settings: CohortSettings,
    note_settings: NoteSettings,
    vocabulary: VocabularySettings,
    device: Device,
    run: Run,
) -> pl.DataFrame:
    from adrd_assets.cohorts.visits import add_months
    from adrd_assets.subtypes.placement.landmark import keep_observed
    from adrd_assets.subtypes.placement.model import Model
    from adrd_assets.subtypes.placement.records import choose_notes, place_by_codes, place_by_notes

    model, until = Model.from_files(Weights.to_parts(cluster_model)), "landmark_date"
    matrix = landmark_matrix.filter(pl.col("site") == site, pl.col("role") != "unspecified")
    dated = cohort.select(*PATIENT, landmark_date=add_months(pl.col("diagnosis_date"), settings.landmark_months))
    observed = keep_observed(
        pl.concat([dated, matrix.select(dated.columns)]).unique(PATIENT, keep="first"),
        patients,
        [encounters, diagnoses, notes, medications, scores, events],
        deaths_are_linked=settings.deaths_are_linked,
    )
    people = observed.join(cohort, on=PATIENT, how="semi")
    placed = [place_by_codes(model, people, diagnoses, code_maps, vocabulary, until=until)]
    if model.has("notes"):
        chosen = choose_notes(people, notes, cohort_settings, until=until)
        embedded = note_embeddings.join(cohort.select(*PATIENT, "note_id"), on=PATIENT)
        placed.append(
            place_by_notes(
                model,
                chosen,
                notes,
                lambda: open_encoder(note_settings, device, run)[1],
                note_settings,
                embedded=embedded,
            )
        )
    if model.has("features"):
        placed.append(model.place_features(matrix))
    return pl.concat(placed).join(observed, on=PATIENT).sort(*CLUSTERING, *PATIENT)
