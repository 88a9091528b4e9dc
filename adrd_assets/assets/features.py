"""The feature view: its cohort, each patient's features, and their categories across sites."""

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.features import (
    ClinicalFeatures,
    FeatureAxes,
    FeatureCohort,
    FeatureCohortExclusions,
    FeatureCohortFlow,
    FeatureLevels,
    FeatureMatrix,
    FeatureSplit,
    LandmarkFeatures,
    LandmarkMatrix,
)
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.settings.vocabulary import VocabularySettings


@step(
    FeatureCohort,
    FeatureCohortFlow,
    FeatureCohortExclusions,
    ClinicalFeatures,
    LandmarkFeatures,
    group="features",
    per="site",
)
def feature_cohort(
    site: str,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    medications: pl.LazyFrame,
    scores: pl.LazyFrame,
    events: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: FeatureSettings,
    outcome_settings: OutcomeSettings,
    vocabulary: VocabularySettings,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.cohorts.features import has_any_condition, select_feature_cohort
    from adrd_assets.cohorts.records import find_dementia, span_records
    from adrd_assets.features.derivation import derive_features
    from adrd_assets.vocabulary.dementia import load_definitions

    dementia = find_dementia(diagnoses, encounters, code_maps, load_definitions(vocabulary))
    whole, at_landmark = derive_features(
        patients, dementia, diagnoses, code_maps, settings=settings, landmark_months=outcome_settings.landmark_months
    )
    spanned = span_records(whole, encounters, diagnoses, notes, medications, scores, events)
    (members, flow, exclusions), is_waived = select_feature_cohort(patients, spanned, settings=settings, site=site)
    if is_waived:
        run.remark(
            f"At {site}, under {settings.waive_months_below:.0%} of patients have the months of records asked for "
            "before and after the diagnosis, so the feature cohort does not ask for them there. Its patients' "
            "comorbidities and symptoms are probably undercounted."
        )
    sizes = diagnoses.group_by(PATIENT).agg(n_codes=pl.len()).collect(engine="streaming")
    cohort = members.join(sizes, on=PATIENT, how="left", maintain_order="left")
    # One who entered only through a later symptom had to live until then, and cannot be timed from the landmark.
    at_landmark = at_landmark.join(members, on=PATIENT, how="semi", maintain_order="left").filter(has_any_condition())
    run.track(metrics={"n_patients": members.height})
    return cohort.with_columns(pl.col("n_codes").fill_null(0)), flow, exclusions, members, at_landmark


@step(FeatureMatrix, LandmarkMatrix, FeatureLevels, FeatureSplit, FeatureAxes, group="features")
def feature_matrix(
    clinical_features: pl.DataFrame,
    landmark_features: pl.DataFrame,
    settings: FeatureSettings,
    clustering: ClusteringSettings,
    seed: int,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.features.matrix import code_features, find_unrecorded, fit_levels, measure_axes, to_categories
    from adrd_assets.features.split import split_patients

    if clinical_features.filter(diagnosis="AD").is_empty():
        raise Unavailable("No patient with Alzheimer's disease meets the criteria of the feature cohort.")
    roles, held_out = split_patients(clinical_features, share=settings.test_share, seed=seed)
    features = clinical_features.with_columns(roles)
    train = features.filter(role="train")
    levels = fit_levels(train, settings)
    if not levels["is_kept"].any():
        raise Unavailable("The patients of the feature cohort are too few to differ in any feature.")
    for habit in find_unrecorded(train) if settings.drop_unrecorded_habits else []:
        run.remark(f"Not every site records {habit}, so it is not a feature: it would sort patients by site.")

    matrix = code_features(features, levels)
    at_landmark = code_features(landmark_features.join(features.select(*PATIENT, "role"), on=PATIENT), levels)
    split = features.group_by("role").agg(n_patients=pl.len()).sort("role").with_columns(held_out=pl.lit(held_out))
    _, categories = to_categories(matrix.filter(role="train"), levels)
    run.track(metrics={"n_train": train.height}, params={"held_out": held_out})
    axes = measure_axes(categories, axes=settings.axes, drop_noise=clustering.drop_noise_axes)
    return matrix, at_landmark, levels, split, axes
