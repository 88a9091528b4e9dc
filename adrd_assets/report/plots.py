"""Colours and kinds of plot that several sections use. Each copes with suppressed (null) cells."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933", "#882255", "#117733")
"""Okabe and Ito's colour-blind-safe set, then four of Tol's."""
OTHER_COLOURS = ("#332288", "#44AA99", "#CCBB44", "#CC6677", "#882255", "#88CCEE", "#117733", "#AA4499")
"""From Tol's sets, for states, diagnoses and all else that must not be taken for a cluster."""
GREY = "#8a8f98"


def cluster_colour(cluster: int) -> str:
    return COLOURS[(cluster - 1) % len(COLOURS)]


def other_colour(number: int) -> str:
    return OTHER_COLOURS[(number - 1) % len(OTHER_COLOURS)]


def draw_heat_map(
    axes: Axes,
    table: pl.DataFrame,
    *,
    row: str,
    column: str,
    value: str,
    label: str | None,
    norm: Normalize | None = None,
) -> None:
    """Rows and columns come in the table's order. A `CenteredNorm` gives diverging colours, and `label` a scale."""
    rows, columns = (table[name].unique(maintain_order=True).to_list() for name in (row, column))
    grid = np.full((len(rows), len(columns)), np.nan)
    for y, x, cell in table.select(row, column, value).drop_nulls(value).iter_rows():
        grid[rows.index(y), columns.index(x)] = cell
    colours = colormaps["RdBu_r" if isinstance(norm, CenteredNorm) else "Blues"].with_extremes(bad="#eeeeee")
    mesh = axes.pcolormesh(np.ma.masked_invalid(grid), cmap=colours, norm=norm, edgecolors="white", linewidth=0.5)
    axes.set_xticks(np.arange(len(columns)) + 0.5, [str(each) for each in columns])
    axes.set_yticks(np.arange(len(rows)) + 0.5, [str(each) for each in rows])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if label:
        axes.figure.colorbar(mesh, ax=axes, label=label, shrink=0.8)


def label_cells(axes: Axes, words: Iterable[str], is_dark: Iterable[bool | None], *, width: int) -> None:
    """Write in each cell of a heat map, row by row."""
    for place, (text, dark) in enumerate(zip(words, is_dark, strict=True)):
        ink, (row, column) = "white" if dark else "black", divmod(place, width)
        if text:
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7.5, color=ink, in_layout=False)


def draw_percents(axes: Axes, table: pl.DataFrame, *, row: str, column: str, mark: pl.Expr | None = None) -> None:
    """A heat map of `percent`, from a table with every cell, row by row. Its numbers spare it a scale."""
    draw_heat_map(axes, table, row=row, column=column, value="percent", label=None, norm=Normalize(0, 100))
    words = pl.format("{}%{}", pl.col("percent").round().cast(pl.Int64), pl.lit("") if mark is None else mark)
    label_cells(
        axes, table.select(words.fill_null("")).to_series(), table["percent"] > 55, width=table[column].n_unique()
    )


def draw_forest(
    axes: Axes, table: pl.DataFrame, *, name: str, estimate: str, label: str, colours: Sequence[str]
) -> None:
    """Ratios with their `ci_low` and `ci_high`, on a log axis, one row each."""
    middle, low, high = (table[column].to_numpy().astype(float) for column in (estimate, "ci_low", "ci_high"))
    places = np.arange(table.height)
    axes.axvline(1, color=GREY, linewidth=0.8)
    axes.hlines(places, low, high, colors=colours)
    axes.scatter(middle, places, c=colours, zorder=3)
    axes.set_yticks(places, table[name].to_list())
    axes.set(xscale="log", xlabel=label, ylim=(table.height - 0.4, -0.6))
    axes.xaxis.set_major_locator(LogLocator(base=2))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.3g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def draw_alluvial(
    axes: Axes, links: pl.DataFrame, *, stages: Sequence[str], colour_of: Callable[[int], str] = cluster_colour
) -> None:
    """Bands between neighbouring stages. `links` has `stage` (the source's index), `source`, `target` and `n`.

    Sources and targets are numbers from 1.
    """
    links = links.drop_nulls("n").filter(pl.col("n") > 0).sort("stage", "source", "target")
    sizes: dict[tuple[int, int], int] = {}
    for offset, end in enumerate(("source", "target")):
        for stage, node, n in links.group_by("stage", end).agg(pl.sum("n")).iter_rows():
            sizes[stage + offset, node] = max(n, sizes.get((stage + offset, node), 0))
    gap = 0.04 * max(sizes.values(), default=0)
    tops = dict.fromkeys(sorted(sizes), 0.0)
    for above, node in pairwise(tops):
        tops[node] = tops[above] + sizes[above] + gap if above[0] == node[0] else 0
    for (stage, node), top in tops.items():
        axes.bar(stage, sizes[stage, node], 0.12, bottom=top, color=colour_of(node))
        axes.text(stage, top + sizes[stage, node] / 2, str(node), ha="center", va="center", color="white")
    leaving, arriving = dict(tops), dict(tops)
    along = np.linspace(0, 1, 24)
    for stage, source, target, n in links.select("stage", "source", "target", "n").iter_rows():
        start, stop = leaving[stage, source], arriving[stage + 1, target]
        edge = start + (stop - start) * along**2 * (3 - 2 * along)
        axes.fill_between(stage + 0.06 + 0.88 * along, edge, edge + n, color=colour_of(source), alpha=0.3, lw=0)
        leaving[stage, source] += n
        arriving[stage + 1, target] += n
    axes.set_xticks(range(len(stages)), stages)
    axes.set_yticks([])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
