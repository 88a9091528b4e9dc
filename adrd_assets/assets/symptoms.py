"""Symptoms read from each patient's latest note, and what they say about diagnoses and subtypes."""

import polars as pl

from adrd_assets.assets.symptom_model import NO_NOTES
from adrd_assets.assets.symptom_reader import open_cached
from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas import symptoms as tables
from adrd_assets.schemas.base import PATIENT, Weights
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from resources.device import Device

NO_COUNTS = "No notes were read for symptoms."


@step(tables.SymptomCohort, tables.SymptomCohortFlow, tables.SymptomCohortExclusions, group="cohorts", per="site")
def symptom_cohort(
    site: str,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: SymptomSettings,
    cohort_settings: CohortSettings,
    vocabulary: VocabularySettings,
) -> tuple[pl.DataFrame, ...]:
    if notes.head(1).collect().is_empty():
        raise Unavailable("The extracts hold no notes.")
    from adrd_assets.cohorts.symptoms import select_symptom_cohort
    from adrd_assets.vocabulary.dementia import load_definitions

    records, definitions = (patients, diagnoses, encounters, notes, code_maps), load_definitions(vocabulary)
    return tuple(
        select_symptom_cohort(*records, definitions=definitions, cohort=cohort_settings, settings=settings, site=site)
    )


@step(
    tables.SymptomCounts,
    tables.SymptomSentences,
    tables.KeywordCounts,
    tables.SentenceQueue,
    group="symptoms",
    per="site",
)
def symptom_counts(
    symptom_cohort: pl.DataFrame,
    notes: pl.LazyFrame,
    symptom_model: pl.DataFrame,
    symptom_training: pl.DataFrame,
    settings: SymptomSettings,
    headers: HeaderSettings,
    device: Device,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    if symptom_cohort.is_empty() or symptom_model.is_empty():
        raise Unavailable(NO_NOTES if symptom_cohort.is_empty() else "There is no symptom model.")
    from adrd_assets.symptoms.counting import count_impaired, count_keywords, list_sentences, read_sentences
    from adrd_assets.symptoms.queue import queue_sentences

    latest = notes.join(symptom_cohort.lazy(), on=[*PATIENT, "note_id"], how="semi").collect(engine="streaming")
    read = open_cached(Weights.to_parts(symptom_model), device, run)
    sentences = read_sentences(list_sentences(latest, kinds=settings.sections, headers_of=headers.of), read)
    counts = count_impaired(latest, sentences).join(symptom_training, on=PATIENT, how="left", maintain_order="left")
    counts = counts.with_columns(is_in_training=pl.col("n_sentences").is_not_null())
    return counts, sentences, count_keywords(latest, sentences), queue_sentences(sentences)


@step(tables.DifferentialDiagnosis, tables.DiagnosisCurves, tables.DiagnosisWeights, group="symptoms")
def differential_diagnosis(
    symptom_cohort: pl.DataFrame,
    symptom_counts: pl.DataFrame,
    keyword_counts: pl.DataFrame,
    privacy: PrivacySettings,
    seed: int,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    if symptom_counts.is_empty():
        raise Unavailable(NO_COUNTS)
    from adrd_assets.symptoms.differential import MEAN, tell_apart

    counts = {"model": symptom_counts, "keywords": keyword_counts}
    found = tell_apart(symptom_cohort, counts, min_cell=privacy.min_cell, seed=seed)
    run.track(metrics={f"auroc_{row['counts']}": row["auroc"] for row in found.areas.filter(diagnosis=MEAN).to_dicts()})
    return tuple(found)


@step(tables.SymptomProfiles, group="symptoms")
def symptom_profiles(
    symptom_counts: pl.DataFrame, clusters: pl.DataFrame, cluster_validation: pl.DataFrame
) -> pl.DataFrame:
    if symptom_counts.is_empty() or clusters.is_empty():
        raise Unavailable(NO_COUNTS if symptom_counts.is_empty() else "There are no clusters.")
    from adrd_assets.symptoms.profiles import profile_clusters

    return profile_clusters(symptom_counts, clusters, cluster_validation)
