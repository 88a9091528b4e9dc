"""Applying one description to every clustering in the `clusters` table."""

from collections.abc import Callable

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import CLUSTERING
from adrd_assets.stats.contingency import compare_prevalence


def for_each_clustering(members: pl.DataFrame, describe: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """What `describe` says of each clustering's rows, under its `view` and `method`. `members` must not be empty."""
    parts = members.sort(*CLUSTERING, *PATIENT).partition_by(CLUSTERING, as_dict=True)
    return pl.concat(
        describe(rows).with_columns(view=pl.lit(view), method=pl.lit(method)) for (view, method), rows in parts.items()
    )


def attach_traits(clusters: pl.DataFrame, cohort: pl.DataFrame, feature_cohort: pl.DataFrame) -> pl.DataFrame:
    """`clusters` with each patient's sex, diagnosis and age of onset, from the cohort of the row's view."""
    traits, is_features = [*PATIENT, "sex", "diagnosis", "age_of_onset"], pl.col("view") == "features"
    parts = ((clusters.filter(~is_features), cohort), (clusters.filter(is_features), feature_cohort))
    return pl.concat(rows.join(people.select(traits), on=PATIENT) for rows, people in parts).sort(*CLUSTERING, *PATIENT)


def with_prevalence_tests(counts: pl.DataFrame) -> pl.DataFrame:
    """Add each row's 2×2 test, from its `n_with`, `n_cluster`, `n_with_all` and `n_all`."""
    tests = compare_prevalence(*(counts[name].to_numpy() for name in ("n_with", "n_cluster", "n_with_all", "n_all")))
    return counts.hstack(pl.DataFrame(tests._asdict()).fill_nan(None))
