"""Clusters of every view."""

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.clusters import CLUSTERING, VIEW_NAMES, ClusterCriteria, Clusters
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.settings.operations import PrivacySettings


@step(Clusters, ClusterCriteria, group="subtypes")
def clusters(
    cohort_flow: pl.DataFrame,
    icd_embeddings: pl.DataFrame,
    patient_codes: pl.DataFrame,
    code_vectors: pl.DataFrame,
    aligned_embeddings: pl.DataFrame,
    feature_matrix: pl.DataFrame,
    feature_levels: pl.DataFrame,
    settings: ClusteringSettings,
    features: FeatureSettings,
    privacy: PrivacySettings,
    seed: int,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.stats.ward import EXACT_ROWS, SUMMARY_ROWS
    from adrd_assets.subtypes.clusters import FITTED_FEATURES, cluster_sample, count_needed
    from adrd_assets.subtypes.samples import sample_codes, sample_features, sample_notes
    from adrd_assets.subtypes.shortfall import explain_shortfall

    needed = count_needed(settings, privacy.min_cell)
    if not cohort_flow.filter(pl.col("position") == pl.col("position").max())["n_remaining"].sum():
        raise InputError(explain_shortfall(cohort_flow, needed=needed))
    samples = {
        "icd": sample_codes(icd_embeddings, patient_codes, code_vectors)[0] if icd_embeddings.height else None,
        "notes": sample_notes(aligned_embeddings) if aligned_embeddings.height else None,
        "features": sample_features(feature_matrix, feature_levels, features, settings)[0]
        if feature_matrix.height
        else None,
    }
    found = []
    for view, sample in samples.items():
        if sample is None or len(sample.fitted) < needed:
            run.remark(f"The {VIEW_NAMES[view]} were not clustered: it takes {needed} patients who have them.")
            continue
        matrix = feature_matrix if view == "features" else None
        tables = cluster_sample(sample, settings, min_cell=privacy.min_cell, seed=seed, feature_matrix=matrix)
        if tables[0].is_empty():
            run.remark(f"The {VIEW_NAMES[view]} were not clustered: no split leaves two groups of a reportable size.")
            continue
        found.append(tables)
        if view != "features" and len(sample.fitted) > EXACT_ROWS:
            run.remark(
                f"With over {EXACT_ROWS:,} patients, Ward's tree of the {VIEW_NAMES[view]} was built on up to "
                f"{SUMMARY_ROWS:,} small groups of like patients rather than on single ones."
            )
        if view == "features" and len(sample.fitted) > FITTED_FEATURES:
            run.remark(
                f"The clinical features were clustered on {FITTED_FEATURES:,} random patients of the training set, "
                "and the others were placed in those clusters."
            )
    if not found:
        raise InputError(explain_shortfall(cohort_flow, needed=needed))
    labels, criteria = (pl.concat(tables) for tables in zip(*found, strict=True))
    ks = labels.group_by(CLUSTERING).agg(pl.max("cluster")).sort(CLUSTERING)
    run.track(metrics={f"{view}.{method}.k": k for view, method, k in ks.iter_rows()})
    return labels, criteria
