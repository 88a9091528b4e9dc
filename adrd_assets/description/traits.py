"""Clusters by sex, diagnosis and age of onset. Each function takes one clustering's patients with those columns."""

import numpy as np
import polars as pl

from adrd_assets.description.clusterings import for_each_clustering, with_prevalence_tests
from adrd_assets.stats.contingency import adjust_p, cross_tabulate, measure_association
from adrd_assets.stats.ranks import dunn, kruskal_wallis

TRAITS = ("sex", "diagnosis")


def compare_levels(people: pl.DataFrame, trait: str) -> pl.DataFrame:
    """Each cluster's share of each level of `trait` against the other clusters'."""
    counts = (
        people.group_by("cluster")
        .len("n_cluster")
        .join(people.group_by(level=trait).len("n_with_all"), how="cross")
        .join(people.group_by("cluster", level=trait).len("n_with"), on=["cluster", "level"], how="left")
        .with_columns(pl.col("^n_.*$").fill_null(0).cast(pl.Int64), n_all=people.height, trait=pl.lit(trait))
        .sort("level", "cluster")
    )
    table = with_prevalence_tests(counts)
    return table.with_columns(p_adjusted=adjust_p(table["p_value"].to_numpy(), "fdr_bh"))


def compare_traits(people: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(compare_levels(people, trait) for trait in TRAITS)


def summarise_onset(people: pl.DataFrame, by: str = "cluster") -> pl.DataFrame:
    age = pl.col("age_of_onset").sort()
    quartiles = {name: age.quantile(share, "linear") for name, share in (("q1", 0.25), ("median", 0.5), ("q3", 0.75))}
    return (
        people.group_by(by).agg(n_cluster=pl.len().cast(pl.Int64), mean=age.mean(), sd=age.std(), **quartiles).sort(by)
    )


def band_onsets(ages: np.ndarray, *, smallest: int) -> pl.DataFrame:
    """Bands of whole years that each hold `smallest` ages or more. The first and last are open-ended."""
    years, counts = np.unique(np.floor(ages).astype(int), return_counts=True)
    cuts, sizes, left = [], [0], len(ages)
    for year, count in zip(years.tolist(), counts.tolist(), strict=True):
        if min(sizes[-1], left) >= smallest:
            cuts.append(year)
            sizes.append(0)
        sizes[-1] += count
        left -= count
    bands = {"age_from": [None, *cuts], "age_below": [*cuts, None], "n_with": sizes}
    return pl.DataFrame(bands, dict.fromkeys(bands, pl.Int64))


def compare_onset_pairs(people: pl.DataFrame) -> pl.DataFrame:
    return dunn(people["age_of_onset"].to_numpy(), people["cluster"].to_numpy())


def compare_overall(people: pl.DataFrame) -> pl.DataFrame:
    """One test across all clusters for each trait, and for onset."""
    clusters = people["cluster"].to_numpy()
    rows = [
        (trait, *measure_association(cross_tabulate(clusters, people[trait].rank("dense").to_numpy()))[:4])
        for trait in TRAITS
    ]
    rows.append(("onset", *kruskal_wallis(people["age_of_onset"].to_numpy(), clusters)))
    return pl.DataFrame(rows, ["trait", "statistic", "dof", "p_value", "effect_size"], orient="row")


def characterise(people: pl.DataFrame) -> tuple[pl.DataFrame, ...]:
    """`cluster_traits`, `cluster_onsets`, `onset_pairs` and `trait_tests`, for every clustering in `people`."""
    traits, onsets, pairs, tests = (
        for_each_clustering(people, describe)
        for describe in (compare_traits, summarise_onset, compare_onset_pairs, compare_overall)
    )
    # Sex and age of onset are among the clinical features.
    is_features = pl.col("view") == "features"
    is_clustered = is_features & (pl.col("trait") != "diagnosis")
    return (
        traits.with_columns(is_descriptive=is_clustered),
        onsets,
        pairs.with_columns(is_descriptive=is_features),
        tests.with_columns(is_descriptive=is_clustered),
    )
