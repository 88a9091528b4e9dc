"""What sets each cluster apart, for every view and method."""

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import step
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import ClusterNames
from adrd_assets.schemas.description import (
    ClusterOnsets,
    ClusterTraits,
    Concordance,
    Enrichment,
    OnsetPairs,
    PatientMaps,
    TraitTests,
)
from adrd_assets.settings.description import DescriptionSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.vocabulary import VocabularySettings

_NO_CLUSTERS = "There are no clusters to describe."


@step(Enrichment, group="description")
def enrichment(
    clusters: pl.DataFrame,
    cohort: pl.DataFrame,
    patient_codes: pl.DataFrame,
    feature_matrix: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: DescriptionSettings,
    vocabulary: VocabularySettings,
    privacy: PrivacySettings,
) -> pl.DataFrame:
    from adrd_assets.cohorts.patient_codes import count_codes
    from adrd_assets.description.enrichment import enrich_codes, enrich_features
    from adrd_assets.vocabulary.dementia import load_definitions
    from adrd_assets.vocabulary.descriptions import describe

    if clusters.is_empty():
        raise Unavailable(_NO_CLUSTERS)
    # The features view has a cohort of its own, which may reach beyond the subtype cohort.
    if (others := clusters.join(cohort, on=PATIENT, how="anti")).height:
        more = count_codes(
            diagnoses, others, load_definitions(vocabulary), code_maps=code_maps, to_icd9=vocabulary.to_icd9
        )
        patient_codes = pl.concat([patient_codes, more.patient_codes], how="diagonal")
    codes = enrich_codes(clusters, patient_codes, settings, min_patients=privacy.min_cell)
    words = describe(codes["feature"], code_maps=code_maps, diagnoses=diagnoses, min_patients=privacy.min_cell)
    tables = [codes.with_columns(words)]
    if (by_features := clusters.filter(view="features")).height:
        tables.append(enrich_features(by_features, feature_matrix, settings))
    return pl.concat(tables, how="diagonal").sort("view", "method", "kind", "cluster", maintain_order=True)


@step(ClusterTraits, ClusterOnsets, OnsetPairs, TraitTests, group="description")
def characterisation(
    clusters: pl.DataFrame, cohort: pl.DataFrame, feature_cohort: pl.DataFrame
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.description.clusterings import attach_traits
    from adrd_assets.description.traits import characterise

    if clusters.is_empty():
        raise Unavailable(_NO_CLUSTERS)
    return characterise(attach_traits(clusters, cohort, feature_cohort))


@step(Concordance, group="description")
def concordance(clusters: pl.DataFrame) -> pl.DataFrame:
    from adrd_assets.description.concordance import measure_concordance

    table = measure_concordance(clusters)
    if table.is_empty():
        raise Unavailable(
            "Comparing groupings needs patients who were grouped in two ways, such as by codes and notes."
        )
    return table


@step(ClusterNames, group="description")
def cluster_names(
    clusters: pl.DataFrame, enrichment: pl.DataFrame, topics: pl.DataFrame, privacy: PrivacySettings
) -> pl.DataFrame:
    from adrd_assets.description.names import name_clusters

    return name_clusters(clusters, enrichment, topics, min_patients=privacy.min_cell)


@step(PatientMaps, group="description")
def patient_maps(
    icd_embeddings: pl.DataFrame, aligned_embeddings: pl.DataFrame, settings: DescriptionSettings, seed: int
) -> pl.DataFrame:
    from adrd_assets.description.maps import map_patients

    maps = (
        map_patients(vectors, method=settings.maps, seed=seed).with_columns(view=pl.lit(view))
        for view, vectors in (("icd", icd_embeddings), ("notes", aligned_embeddings))
        if vectors.height
    )
    return pl.concat([PatientMaps.blank(), *maps], how="diagonal")
