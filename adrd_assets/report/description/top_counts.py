"""The counts behind each cluster's top codes or features, as far as they may be shared."""

import polars as pl

from adrd_assets.report.disclosure import disclose, is_small
from adrd_assets.report.page import Counts, Page

_TESTS = ("prevalence_ratio", "ci_low", "ci_high", "chi2", "p_adjusted", "size_adjusted_ratio", "p_size_adjusted")


def _bound_hidden(min_cell: int) -> dict[str, pl.Expr]:
    """Lower bounds for a large count that is hidden only because the other clusters' are small.

    The best codes are just these. The bounds rest on the sum of the hidden cells, which tells none of them apart.
    """
    n, size, is_hidden = pl.col("n_with"), pl.col("n_cluster"), pl.col("is_hidden")
    hidden_sum, n_small = (n * is_hidden).sum().over("feature"), is_small(n, min_cell).sum().over("feature")
    least = hidden_sum - (min_cell - 1) * n_small
    is_lone = is_hidden & (n >= min_cell) & (is_hidden.sum().over("feature") == n_small + 1)
    is_safe = is_lone & (n_small > 0) & (least >= min_cell) & (size - hidden_sum >= min_cell)
    elsewhere = (n.sum().over("feature") - least) / (size.sum().over("feature") - size)
    return {
        "percent_at_least": pl.when(is_safe).then((100 * least / size).floor()),
        "ratio_at_least": pl.when(is_safe).then((10 * least / size / elsewhere).floor() / 10),
    }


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
