"""The counts behind each cluster's top codes or features, as far as they may be shared."""

import polars as pl

from adrd_assets.report.description.bounds import bound_lone_cell
from adrd_assets.report.disclosure import disclose
from adrd_assets.report.page import Counts, Page

_TESTS = ("prevalence_ratio", "ci_low", "ci_high", "chi2", "p_adjusted", "size_adjusted_ratio", "p_size_adjusted")


def _bound_hidden(min_cell: int) -> dict[str, pl.Expr]:
    size = pl.col("n_cluster")
    least, most = bound_lone_cell(pl.col("n_with"), pl.col("is_hidden"), row=["feature"], size=size, min_cell=min_cell)
    ratio = (least / size) / (most / (size.sum().over("feature") - size))
    return {"percent_at_least": (100 * least / size).floor(), "ratio_at_least": (10 * ratio).floor() / 10}


def disclose_top(page: Page, name: str, enrichment: pl.DataFrame, pools: pl.DataFrame) -> pl.DataFrame:
    """Every cluster's row for each top feature. Pooled clusters keep only their summed counts."""
    rows = enrichment.join(pools, on="cluster")
    is_alone = ~pl.col("group").str.contains("+", literal=True)
    top = rows.filter("is_top", is_alone, pl.col("n_with") >= page.min_cell).sort("cluster", "rank")
    features = top.unique("feature", keep="first", maintain_order=True).select("feature", "description", "recorded_as")
    marks = ["is_exclusive", "is_significant", "is_top", "rank", "is_descriptive"]
    table = (
        features.with_row_index("place")
        .join(rows.group_by("feature", "pool", "group").agg(pl.sum("n_with", "n_cluster")), on="feature")
        .join(rows.filter(is_alone).select("feature", "pool", *_TESTS, *marks), on=["feature", "pool"], how="left")
        .sort("place", "pool")
        .drop("place")
        .rename({"pool": "cluster"})
        .with_columns(
            n_without=pl.col("n_cluster") - pl.col("n_with"), percent=100 * pl.col("n_with") / pl.col("n_cluster")
        )
        .with_columns(is_top=pl.col("is_top") & (pl.col("n_with") >= page.min_cell))
        .with_columns(rank=pl.when("is_top").then("rank"))
    )
    # Any one ratio gives away the feature's total, and with it the total of those who lack the feature.
    derived = ("n_with", "n_without", "percent", "is_exclusive", *_TESTS)
    rules = [Counts(count, derived=derived, within=(("feature",),)) for count in ("n_with", "n_without")]
    is_hidden = disclose(table, rules, page.min_cell)[0]["n_with"].is_null()
    table = table.with_columns(is_hidden=is_hidden).with_columns(**_bound_hidden(page.min_cell)).drop("is_hidden")
    return page.table(name, table, caption="Each top code or feature in every cluster.", rule=rules, show=False)
