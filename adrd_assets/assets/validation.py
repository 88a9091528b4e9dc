"""Whether the clusters are real."""

import polars as pl

from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.validation import (
    ClusterAgreement,
    ClusterConfounding,
    ClusterReplication,
    ClusterStability,
    ClusterValidation,
)
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.codes import CodeSettings
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.validation import ValidationSettings


@step(ClusterValidation, ClusterStability, ClusterReplication, ClusterConfounding, ClusterAgreement, group="subtypes")
def cluster_validation(
    clusters: pl.DataFrame,
    cohort: pl.DataFrame,
    patients: pl.LazyFrame,
    icd_embeddings: pl.DataFrame,
    patient_codes: pl.DataFrame,
    code_vectors: pl.DataFrame,
    note_embeddings: pl.DataFrame,
    note_texts: pl.DataFrame,
    aligned_embeddings: pl.DataFrame,
    feature_cohort: pl.DataFrame,
    feature_matrix: pl.DataFrame,
    feature_levels: pl.DataFrame,
    feature_split: pl.DataFrame,
    settings: ValidationSettings,
    clustering: ClusteringSettings,
    codes: CodeSettings,
    notes: NoteSettings,
    features: FeatureSettings,
    privacy: PrivacySettings,
    seed: int,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.subtypes.samples import sample_codes, sample_features, sample_notes
    from adrd_assets.subtypes.validation.judge import Trial, compare_clusterings, judge_view
    from adrd_assets.subtypes.validation.trials import gather_context, try_codes, try_features, try_notes

    context = gather_context(cohort, patients, patient_codes, note_embeddings)

    def set_up(view: str) -> Trial:
        if view == "icd":
            return try_codes(*sample_codes(icd_embeddings, patient_codes, code_vectors), context, codes, seed)
        if view == "notes":
            with_texts = context.join(note_texts.select(*PATIENT, "text"), on=PATIENT)
            return try_notes(sample_notes(aligned_embeddings), note_embeddings, with_texts, notes, seed)
        sample, source = sample_features(feature_matrix, feature_levels, features, clustering)
        return try_features(sample, source, feature_cohort, context, feature_split["held_out"][0])

    with run.workers.share() as spread:
        judged = [
            judge_view(
                set_up(view), clusters, clustering, settings, min_cell=privacy.min_cell, seed=seed, spread=spread
            )
            for view in clusters["view"].unique(maintain_order=True)
        ]
    tables = [pl.concat(parts) for parts in zip(*judged, strict=True)]
    for row in tables[0].iter_rows(named=True):
        name = f"{row['view']}.{row['method']}"
        measures = {f"{name}.{measure}": row[measure] for measure in ("silhouette", "jaccard", "p_value")}
        run.track(metrics=measures, params={f"{name}.verdict": row["verdict"]})
    return *tables, compare_clusterings(clusters)
