"""Each cluster's top codes or features."""

import textwrap

import polars as pl
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from adrd_assets.report.description.top_counts import disclose_top
from adrd_assets.report.description.wording import HIDDEN, write_count, write_percent
from adrd_assets.report.html import format_cell
from adrd_assets.report.page import Page
from adrd_assets.report.plots import draw_heat_map, label_cells

_MOST_ROWS = 30


def _write_row(row: dict, kind: str) -> dict[str, str]:
    def write(column: str) -> str:
        return HIDDEN if row["n_with"] is None else format_cell(column, row[column])

    code = row["feature"].partition(":")[2]
    if row["recorded_as"]:
        code += f" ({row['recorded_as'].partition(':')[2]})"
    cells = {
        "group": row["group"],
        **({"code": code} if kind == "code" else {}),
        "description": row["description"] + ("" if row["is_significant"] else " (not significant)"),
        "patients": write_count(row["n_with"], row["n_cluster"]),
        "ratio": "exclusive" if row["is_exclusive"] else write("prevalence_ratio"),
        "size_adjusted_ratio": write("size_adjusted_ratio"),
        "adjusted_p": write("p_adjusted"),
    }
    if row["n_with"] is None and row["is_significant"]:
        cells["adjusted_p"] = "significant"
    if row["percent_at_least"]:
        cells["patients"] = f"≥{row['percent_at_least']:.0f}%"
    if (row["ratio_at_least"] or 0) > 1:
        cells["ratio"] = f"≥{row['ratio_at_least']:.1f}"
    return cells


def show_enrichment(
    page: Page, view: str, enrichment: pl.DataFrame, pools: pl.DataFrame, *, kind: str, noun: str, is_shown: bool
) -> None:
    """`enrichment` holds one clustering's rows of one `kind`. Unless `is_shown`, its tables are only saved."""
    name = f"{view}_enriched_{kind}s"
    shown = disclose_top(page, f"{name}_counts", enrichment, pools)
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
    if not top["p_size_adjusted"].count():
        table = table.drop("size_adjusted_ratio")
    caption = f"The {kind}s that most set each {noun} apart. The ratio is how many times commoner they are there."
    if top["recorded_as"].count():
        caption += " A code in brackets is how it was most often recorded."
    if enrichment["is_descriptive"].any():
        caption += f" The {noun}s were made from these records, so the P values describe them and prove nothing."
    if top["n_with"].null_count():
        caption += f" {HIDDEN} and ≥ stand for numbers that would give away a count under {page.min_cell}."
    titles = {column: headers[column] for column in table.columns}
    if is_shown:
        last_rank = max(_MOST_ROWS // top["cluster"].n_unique(), 1)
        features = top.filter(pl.int_range(pl.len()).over("cluster") < last_rank)["feature"].unique().to_list()
        page.figure(
            name,
            shown,
            lambda figure, cells: _draw(figure, cells.filter(pl.col("feature").is_in(features)), noun),
            caption=f"The share of each {noun}'s patients who have each {kind}. Red is commoner than in the other "
            f"{noun}s and blue rarer. Grey cells are suppressed, most often because few patients have it; ≥ is a lower "
            "bound, and ▲ marks a suppressed cell that is significantly commoner.",
            size=(8, 1 + 0.2 * max(len(features), 5)),
        )
    fold = f"These {kind}s with their ratios and tests"
    page.table(name, table, caption=caption, rule=(), headers=titles, max_rows=60, show=is_shown, fold=fold)


def _draw(figure: Figure, table: pl.DataFrame, noun: str) -> None:
    axes = figure.subplots()
    ratio = pl.coalesce("prevalence_ratio", pl.col("ratio_at_least").clip(1))
    cells = table.with_columns(strength=ratio.clip(1 / 8, 8).log(2))
    norm = CenteredNorm(0, halfrange=3)
    draw_heat_map(axes, cells, row="feature", column="group", value="strength", label="Prevalence ratio", norm=norm)
    mesh = axes.collections[0]
    if mesh.colorbar:
        mesh.colorbar.set_ticks([-3, -1.5, 0, 1.5, 3], labels=["≤ 1/8", "0.35", "1", "2.8", "≥ 8"])
    rows = cells.unique("feature", maintain_order=True)
    axes.set_yticklabels([textwrap.shorten(words, 60, placeholder="…") for words in rows["description"]], fontsize=8)
    axes.set_xlabel(noun.title())
    words = [_write_cell(cell) for cell in cells.iter_rows(named=True)]
    label_cells(axes, words, cells["strength"].abs() > 1.7, width=cells["group"].n_unique())


def _write_cell(cell: dict) -> str:
    if cell["percent"] is not None:
        return write_percent(cell["percent"])
    if cell["percent_at_least"]:
        return f"≥{cell['percent_at_least']:.0f}%"
    return "▲" if cell["is_top"] and cell["is_significant"] else ""
