"""Symptoms by subtype."""

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import CLUSTERING
from adrd_assets.schemas.symptoms import DOMAINS, SymptomProfiles
from adrd_assets.stats.contingency import adjust_p, compare_prevalence


def profile_clusters(counts: pl.DataFrame, clusters: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """For each headline clustering, how many in each cluster have each domain impaired, against the other clusters."""
    cells = (
        clusters.filter("is_headline")
        .join(counts, on=PATIENT)
        .unpivot(DOMAINS, index=[*CLUSTERING, "cluster"], variable_name="domain")
        .group_by(*CLUSTERING, "cluster", "domain")
        .agg(n_patients=pl.len().cast(pl.Int64), n_impaired=(pl.col("value") > 0).sum().cast(pl.Int64))
        .join(verdicts.select(*CLUSTERING, "verdict"), on=CLUSTERING)
        .sort(*CLUSTERING, "cluster", pl.col("domain").cast(pl.Enum(DOMAINS)))
    )
    tables = []
    for table in cells.partition_by(CLUSTERING):
        totals = table.select(pl.sum("n_impaired", "n_patients").over("domain"))
        test = compare_prevalence(table["n_impaired"], table["n_patients"], *totals)
        ratio = pl.Series(test.prevalence_ratio).fill_nan(None)
        tables.append(table.with_columns(prevalence_ratio=ratio, p_adjusted=adjust_p(test.p_value, "fdr_bh")))
    return pl.concat(tables) if tables else SymptomProfiles.blank()
