"""Each cluster's top codes or features."""

import textwrap

import polars as pl
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from adrd_assets.report.description.groups import HIDDEN, write_count
from adrd_assets.report.html import format_cell
from adrd_assets.report.page import Counts, Page
from adrd_assets.report.plots import draw_heat_map

_TESTS = ("prevalence_ratio", "ci_low", "ci_high", "chi2", "p_adjusted", "size_adjusted_ratio", "p_size_adjusted")
_MOST_ROWS = 30


def _disclose(page: Page, name: str, enrichment: pl.DataFrame, pools: pl.DataFrame) -> pl.DataFrame:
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
    return page.table(name, table, caption="Each top code or feature in every cluster.", rule=rules, show=False)


def _write_row(row: dict, kind: str) -> dict[str, str]:
    def write(column: str) -> str:
        return HIDDEN if row["n_with"] is None else format_cell(column, row[column])

    code = row["feature"].partition(":")[2] + (
        f" ({row['recorded_as'].partition(':')[2]})" if row["recorded_as"] else ""
    )
    return {
        "group": row["group"],
        **({"code": code} if kind == "code" else {}),
        "description": row["description"] + ("" if row["is_significant"] else " (not significant)"),
        "patients": write_count(row["n_with"], row["n_cluster"]),
        "ratio": "exclusive" if row["is_exclusive"] else write("prevalence_ratio"),
        "size_adjusted_ratio": write("size_adjusted_ratio"),
        "adjusted_p": write("p_adjusted"),
    }


def show_enrichment(
    page: Page, view: str, enrichment: pl.DataFrame, pools: pl.DataFrame, *, kind: str, noun: str, is_shown: bool
) -> None:
    """`enrichment` holds one clustering's rows of one `kind`. Unless `is_shown`, its tables are only saved."""
    name = f"{view}_enriched_{kind}s"
    shown = _disclose(page, f"{name}_counts", enrichment, pools)
    top = shown.filter("is_top").sort("cluster", "rank")
    if top.is_empty():
        page.text(
            f"No {kind} that {page.min_cell} or more patients share is commoner in one {noun} than in the others."
        )
        return
    if is_shown and not top["is_significant"].any():
        page.text(
            f"No {kind} is significantly commoner in one {noun} than in the others. The closest are in {name}.csv."
        )
        is_shown = False
    headers = {"group": noun.title(), "code": "Code", "description": "Description", "patients": "Patients"}
    headers |= {"ratio": "Ratio", "size_adjusted_ratio": "Ratio at equal record size", "adjusted_p": "Adjusted P"}
    table = pl.DataFrame([_write_row(row, kind) for row in top.iter_rows(named=True)])
    if not enrichment["p_size_adjusted"].count():
        table = table.drop("size_adjusted_ratio")
    caption = (
        f"The {kind}s that most set each {noun} apart. The ratio says how many times commoner one is there than in "
    )
    caption += "the others."
    if top["recorded_as"].count():
        caption += " A code in brackets is how it was most often recorded."
    if enrichment["is_descriptive"].any():
        caption += f" The {noun}s were made from these records, so the P values describe them and prove nothing."
    if top["n_with"].null_count():
        caption += f" {HIDDEN} Suppressed, since the numbers would give away a count under {page.min_cell}."
    titles = {column: headers[column] for column in table.columns}
    page.table(name, table, caption=caption, rule=(), headers=titles, max_rows=60, show=is_shown)
    if is_shown:
        last_rank = max(_MOST_ROWS // top["cluster"].n_unique(), 1)
        features = top.filter(pl.int_range(pl.len()).over("cluster") < last_rank)["feature"].unique().to_list()
        page.figure(
            name,
            shown,
            lambda figure, cells: _draw(figure, cells.filter(pl.col("feature").is_in(features)), noun),
            caption=f"The share of each {noun}'s patients who have each {kind}. Red is commoner than in the other "
            f"{noun}s and blue rarer. Grey cells are suppressed; ▲ marks those that are significantly commoner.",
            size=(8, 1 + 0.2 * max(len(features), 5)),
        )


def _draw(figure: Figure, table: pl.DataFrame, noun: str) -> None:
    axes = figure.subplots()
    cells = table.with_columns(strength=pl.col("prevalence_ratio").clip(1 / 8, 8).log(2))
    draw_heat_map(axes, cells, row="feature", column="group", value="strength", label="Prevalence ratio", centre=0)
    mesh = axes.collections[0]
    mesh.set_norm(CenteredNorm(0, halfrange=3))
    if mesh.colorbar:
        mesh.colorbar.set_ticks([-3, -1.5, 0, 1.5, 3], labels=["≤ 1/8", "0.35", "1", "2.8", "≥ 8"])
    rows = cells.unique("feature", maintain_order=True)
    axes.set_yticklabels([textwrap.shorten(words, 60, placeholder="…") for words in rows["description"]], fontsize=8)
    axes.set_xlabel(noun.title())
    width = cells["group"].n_unique()
    for place, cell in enumerate(cells.iter_rows(named=True)):
        is_raised = cell["is_top"] and cell["is_significant"]
        words = f"{cell['percent']:.0f}%" if cell["percent"] is not None else "▲" if is_raised else ""
        ink = "white" if abs(cell["strength"] or 0) > 1.7 else "black"
        axes.text(
            place % width + 0.5,
            place // width + 0.5,
            words,
            ha="center",
            va="center",
            size=7,
            color=ink,
            in_layout=False,
        )
