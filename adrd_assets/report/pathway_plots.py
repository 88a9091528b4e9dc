"""The figures of the pathways from MCI, with a panel per site."""

from collections.abc import Callable
from itertools import pairwise

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from adrd_assets.report.page import Page
from adrd_assets.report.plots import COLOURS, GREY, draw_alluvial, other_colour

COLUMNS = 2


def show_by_site(
    page: Page,
    name: str,
    table: pl.DataFrame,
    draw: Callable[[Axes, pl.DataFrame], None],
    caption: str,
    height: float = 3,
) -> None:
    n_sites = table["site"].n_unique()
    rows, columns = -(-n_sites // COLUMNS), min(n_sites, COLUMNS)

    def draw_all(figure: Figure, shown: pl.DataFrame) -> None:
        for place, part in enumerate(shown.partition_by("site"), start=1):
            axes = figure.add_subplot(rows, columns, place)
            draw(axes, part)
            axes.set_title(part["site"][0])

    page.figure(name, table, draw_all, caption=caption, size=(3 + 3 * columns, height * rows))


def draw_calibration(axes: Axes, bands: pl.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    axes.plot(*bands.select("predicted", "observed").drop_nulls(), marker="o", color=COLOURS[0])
    axes.set(xlabel="Predicted risk of Alzheimer's within 2 years", ylabel="Observed")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_dendrogram(axes: Axes, branches: pl.DataFrame) -> None:
    axes.vlines(branches["position"], branches["height"], branches["parent_height"], color=GREY)
    axes.hlines(branches["parent_height"], branches["position"], branches["parent_position"], color=GREY)
    for (state,), leaves in branches.drop_nulls("state").sort("state").group_by("state", maintain_order=True):
        axes.scatter(leaves["position"], leaves["height"], color=other_colour(state), label=f"S{state}", zorder=3)
    axes.set(ylabel="Ward distance", xticks=[], xlabel="Groups of alike histories")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=6, columnspacing=0.6, handletextpad=0)


def draw_incidence(axes: Axes, curves: pl.DataFrame) -> None:
    for curve in curves.partition_by("state"):
        state = curve["state"][0]
        axes.plot(curve["time"], curve["estimate"], marker=".", color=other_colour(state), label=f"S{state}")
        low, high = (curve[name].to_numpy().astype(float) for name in ("ci_low", "ci_high"))
        axes.fill_between(curve["time"], low, high, color=other_colour(state), alpha=0.15, linewidth=0)
    axes.set(xlabel="Years after the 12-month mark", ylabel="Reached Alzheimer's disease", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left")


def draw_flow(axes: Axes, pathways: pl.DataFrame) -> None:
    named = pathways.filter(pl.col("pathway").str.starts_with("S")).drop_nulls("n")
    runs = [[int(state[1:]) for state in pathway.split("→")] for pathway in named["pathway"]]
    last = max((max(run) for run in runs), default=0)
    endings = {last + 1: "AD", last + 2: "no AD"}
    links = []
    for run, (n, converted, usual) in zip(runs, named.select("n", "n_converted", "usual_outcome").rows(), strict=True):
        links += [(stage, *move, n) for stage, move in enumerate(pairwise(run))]
        converted = n * (usual == "AD") if converted is None else converted
        counts = (converted, n - converted)
        links += [(len(run) - 1, run[-1], ending, count) for ending, count in zip(endings, counts, strict=True)]
    table = pl.DataFrame(links, dict.fromkeys(("stage", "source", "target", "n"), pl.Int64), orient="row")
    stages = [f"Step {i + 1}" for i in range(max(map(len, runs), default=0) + 1)]
    draw_alluvial(axes, table.group_by("stage", "source", "target").sum(), stages=stages, colour_of=other_colour)
    for bar, label in zip(axes.patches, axes.texts, strict=True):
        node = int(label.get_text())
        label.set(text=endings.get(node, f"S{node}"), color="black", ha="left", x=label.get_position()[0] + 0.08)
        if node in endings:
            bar.set_color("black" if endings[node] == "AD" else GREY)
    axes.set_xlim(-0.15, len(stages) - 0.5)
