"""A cohort whose clusters have known codes, and the tables that describe it."""

import numpy as np
import polars as pl

from adrd_assets.assets import description as steps
from adrd_assets.description.names import name_clusters
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.canonical import CodeMaps, Diagnoses
from adrd_assets.schemas.vectors import with_vectors
from adrd_assets.settings.description import DescriptionSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.descriptions import read_descriptions

PLANTED = {1: ["427.31", "428.0"], 2: ["311", "300.00"], 3: ["250.00", "272.4"]}
BACKGROUND = [f"ICD9CM:{code[:3]}.{code[3:]}" for code in read_descriptions()["clean_code"].tail(6000).head(60)]


def make_people(sizes, seed=0):
    rng, cluster = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)) + 1, sizes)
    n = len(cluster)
    return pl.DataFrame(
        {
            "site": "a",
            "patient_id": [f"person-{i:05}" for i in range(n)],
            "cluster": cluster,
            "sex": np.where(rng.random(n) < np.where(cluster == 2, 0.75, 0.45), "female", "male"),
            "diagnosis": rng.choice(["AD", "unspecified", "VCI", "LBD", "FTD"], n, p=[0.5, 0.28, 0.15, 0.06, 0.01]),
            "age_of_onset": rng.normal(76 - 6 * (cluster == 2), 6),
        }
    )


def make_codes(people, *, rates=0.1, planted=PLANTED, seed=0):
    """Background codes at each patient's rate, and each cluster's own at 60% against 12% elsewhere."""
    rng, cluster = np.random.default_rng(seed), people["cluster"].to_numpy()
    chances = dict.fromkeys(BACKGROUND, rates)
    chances |= {f"ICD9CM:{code}": np.where(cluster == own, 0.6, 0.12) for own in planted for code in planted[own]}
    return pl.concat(
        people.filter(rng.random(people.height) < chance).select(*PATIENT, code=pl.lit(code), recorded_as=pl.lit(code))
        for code, chance in chances.items()
    )


def as_clusters(people, view="icd"):
    return people.select(*PATIENT, "cluster", view=pl.lit(view), method=pl.lit("ward"), is_headline=True)


def make_features(people):
    rng, cluster = np.random.default_rng(1), people["cluster"].to_numpy()
    levels = {
        name: pl.Series(np.where(rng.random(people.height) < np.where(cluster == own, 0.7, 0.15), "yes", "no"))
        for own, name in ((1, "heart_failure"), (2, "depression"))
    }
    return people.select(*PATIENT, "sex", **levels).unpivot(index=PATIENT, variable_name="feature", value_name="level")


def enrich(people, codes, *, views=("icd",), **options):
    return steps.enrichment(
        pl.concat(as_clusters(people, view) for view in views),
        people,
        codes,
        make_features(people),
        Diagnoses.blank().lazy(),
        CodeMaps.blank(),
        DescriptionSettings(**options),
        VocabularySettings(),
        PrivacySettings(),
    )


def make_topics(*rows):
    names = ["cluster", "word", "rank", "n_with", "prevalence_ratio"]
    table = pl.DataFrame(rows, dict(zip(names, (int, str, int, int, float), strict=True)), orient="row")
    return table.with_columns(view=pl.lit("notes"), method=pl.lit("ward"))


def make_tables(people, codes, *, verdict="supported", views=("icd", "notes", "features")):
    """Everything that the report's sections take."""
    clusters = pl.concat(as_clusters(people, view) for view in views)
    enrichment = enrich(people, codes, views=views)
    noise = np.random.default_rng(2).normal(size=(people.height, 4))
    vectors = with_vectors(people.select(PATIENT), noise + 4 * np.eye(4)[people["cluster"].to_numpy() - 1])
    return {
        "clusters": clusters,
        "cohort": people,
        "feature_cohort": people,
        "enrichment": enrichment,
        "cluster_names": name_clusters(clusters, enrichment, make_topics(), min_patients=11),
        "cluster_validation": pl.DataFrame({"view": views, "is_headline": True, "verdict": verdict}),
        "patient_maps": steps.patient_maps(vectors, vectors, DescriptionSettings(), 0),
        "concordance": steps.concordance(clusters) if len(views) > 1 else pl.DataFrame(),
    }
