"""Which codes and features are commoner in a cluster than in the others."""

import numpy as np
import polars as pl
from scipy import sparse

from adrd_assets.description.clusterings import for_each_clustering, with_prevalence_tests
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.description import DescriptionSettings
from adrd_assets.stats.contingency import adjust_p, compare_within_strata

_STRATUM_WIDTH = 1.1  # patients are compared with those whose number of codes is within a tenth of their own


def _count_by_stratum(
    clusters: np.ndarray, held: sparse.csr_array, strata: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Holders as (strata, clusters, features) and patients as (strata, clusters, 1). Labels are indices from 0."""
    shape, n = (strata.max() + 1, clusters.max() + 1), len(clusters)
    cells = sparse.csr_array((np.ones(n, np.int32), (strata * shape[1] + clusters, np.arange(n))), (np.prod(shape), n))
    return (cells @ held).toarray().reshape(*shape, -1), cells.sum(axis=1).reshape(*shape, 1)


def _test_clustering(members: pl.DataFrame, holdings: pl.DataFrame, *, by_size: bool) -> pl.DataFrame:
    pairs = holdings.join(members.select(PATIENT).with_row_index("row"), on=PATIENT)
    features = pairs["feature"].unique().sort()
    columns = pairs["feature"].cast(pl.Enum(features)).to_physical().to_numpy()
    held = sparse.csr_array(
        (np.ones(pairs.height, np.int32), (pairs["row"].to_numpy(), columns)), (members.height, len(features))
    )
    labels, clusters = np.unique(members["cluster"].to_numpy(), return_inverse=True)
    bands = np.log1p(held.sum(axis=1)) // np.log(_STRATUM_WIDTH) * by_size
    holders, sizes = _count_by_stratum(clusters, held, np.unique(bands, return_inverse=True)[1])
    counts = pl.DataFrame(
        {
            "cluster": np.repeat(labels, len(features)),
            "feature": features.gather(np.tile(np.arange(len(features)), len(labels))),
            "n_with": holders.sum(axis=0, dtype=np.int64).ravel(),
            "n_cluster": np.repeat(sizes.sum(axis=0, dtype=np.int64), len(features)),
        }
    ).with_columns(n_with_all=pl.col("n_with").sum().over("feature"), n_all=pl.lit(members.height, pl.Int64))
    table = with_prevalence_tests(counts)
    ratio = chi2 = p_value = np.full(table.height, np.nan)
    if by_size:
        totals = holders.sum(axis=1), sizes.sum(axis=1)
        tests = [compare_within_strata(holders[:, i], sizes[:, i], *totals) for i in range(len(labels))]
        ratio, chi2, p_value = map(np.concatenate, zip(*tests, strict=True))
    return table.with_columns(
        p_adjusted=adjust_p(table["p_value"].to_numpy(), "bonferroni"),
        size_adjusted_ratio=ratio,
        size_adjusted_chi2=chi2,
        p_size_adjusted=adjust_p(p_value, "bonferroni"),
    ).fill_nan(None)


def _rank(table: pl.DataFrame, settings: DescriptionSettings) -> pl.DataFrame:
    # Record size is allowed to take an enrichment away, never to make one that the plain counts do not show.
    ratio = pl.col("prevalence_ratio")
    adjusted = pl.when(pl.col("p_size_adjusted").is_null()).then(ratio).otherwise("size_adjusted_ratio")
    is_raised = ((ratio > 1) & (adjusted > 1)).fill_null(False)
    is_lowered = ((ratio < 1) & (adjusted < 1)).fill_null(False)
    is_significant = (pl.max_horizontal("p_adjusted", "p_size_adjusted") < settings.alpha) & (is_raised | is_lowered)
    # Codes that are not significant stand in only for a cluster that has no others.
    is_eligible = pl.col("is_significant") | ~(pl.col("is_significant") & is_raised).any().over("cluster")
    evidence = pl.min_horizontal("chi2", "size_adjusted_chi2")
    order = [adjusted, evidence] if settings.rank_by == "ratio" else [evidence, adjusted]
    return (
        table.with_columns(is_significant=is_significant)
        .sort("cluster", ~is_raised, ~pl.col("is_significant"), *(-key for key in order), "feature", nulls_last=True)
        .with_columns(rank=pl.when(is_raised).then(pl.int_range(1, pl.len() + 1).over("cluster")))
        .with_columns(
            is_top=(pl.col("rank") <= settings.top).fill_null(False) & is_eligible,
            is_exclusive=(pl.col("n_with") == pl.col("n_with_all")) & (pl.col("n_cluster") < pl.col("n_all")),
        )
        .drop("size_adjusted_chi2")
    )


def measure_enrichment(
    clusters: pl.DataFrame, holdings: pl.DataFrame, settings: DescriptionSettings, *, by_size: bool
) -> pl.DataFrame:
    """One row per clustering, cluster and `feature` of `holdings`, which has a row per patient and feature held.

    A cluster of long records has more of every code. With `by_size`, a feature is significant only if it also differs
    among patients who hold a similar number of features.
    """
    holdings = holdings.select(*PATIENT, "feature").unique()
    return for_each_clustering(
        clusters, lambda rows: _rank(_test_clustering(rows, holdings, by_size=by_size), settings)
    )


def enrich_codes(
    clusters: pl.DataFrame, patient_codes: pl.DataFrame, settings: DescriptionSettings, *, min_patients: int
) -> pl.DataFrame:
    """The code rows of `enrichment`, but for their descriptions."""
    originals = (
        patient_codes.group_by("recorded_as", feature="code")
        .len()
        .sort("len", "recorded_as")
        .unique("feature", keep="last")
        .filter(pl.col("len") >= min_patients, pl.col("recorded_as") != pl.col("feature"))
        .drop("len")
    )
    holdings = patient_codes.rename({"code": "feature"})
    table = measure_enrichment(clusters, holdings, settings, by_size=settings.adjust_for_record_size)
    # The clinical features are made from codes too.
    table = table.with_columns(kind=pl.lit("code"), is_descriptive=pl.col("view") != "notes")
    return table.join(originals, on="feature", how="left", maintain_order="left")


def enrich_features(
    clusters: pl.DataFrame, feature_matrix: pl.DataFrame, settings: DescriptionSettings
) -> pl.DataFrame:
    """The feature rows of `enrichment`. A condition has one row, since its absence says the same."""
    name, level = pl.col("feature"), pl.col("level")
    holdings = feature_matrix.filter(level != "no").with_columns(
        feature=pl.when(level == "yes").then(name).otherwise(name + ": " + level)
    )
    words = name.str.replace_all("_", " ")
    return measure_enrichment(clusters, holdings, settings, by_size=False).with_columns(
        kind=pl.lit("feature"),
        is_descriptive=True,
        description=words.str.head(1).str.to_uppercase() + words.str.slice(1),
    )
