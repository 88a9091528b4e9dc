"""Survival curves with their numbers at risk."""

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from adrd_assets.report.plots import cluster_colour

_TITLES = {"mortality": "Alive", "care_home": "Has entered a care home", "inhibitor_stop": "Has stopped the inhibitor"}


def draw_curves(figure: Figure, table: pl.DataFrame) -> None:
    """One panel per outcome. Points are joined by straight lines, since the steps between them are withheld."""
    panels = [(title, table.filter(outcome=name)) for name, title in _TITLES.items() if name in table["outcome"]]
    clusters = table["cluster"].unique().sort().to_list()
    grid = figure.subplots(2, len(panels), squeeze=False, sharex="col", height_ratios=[12, len(clusters)])
    for (title, curves), axes, below in zip(panels, *grid, strict=True):
        for row, cluster in enumerate(clusters):
            curve, colour = curves.filter(cluster=cluster).drop_nulls("estimate"), cluster_colour(cluster)
            time, share, low, high = (curve[name].to_numpy() for name in ("time", "estimate", "ci_low", "ci_high"))
            axes.plot(time, share, "o-", color=colour, markersize=3)
            axes.fill_between(time, low, high, color=colour, alpha=0.15, linewidth=0)
            for at, n in curve.select("time", "n_at_risk").drop_nulls().iter_rows():
                below.text(at, row, str(n), ha="center", va="center", color=colour, fontsize=7, in_layout=False)
        axes.set(title=title, ylim=(-0.02, 1.02), xlabel="Years followed")
        axes.tick_params(labelbottom=True)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        below.set(ylim=(len(clusters) - 0.5, -0.5), yticks=[], frame_on=False)
        below.tick_params(length=0, labelbottom=False, pad=10)
    grid[0, 0].set_ylabel("Patients")
    grid[1, 0].set_title("Number at risk", loc="left", fontsize=8)
    grid[1, 0].set_yticks(range(len(clusters)), [f"Subtype {cluster}" for cluster in clusters])
    for cluster, label in zip(clusters, grid[1, 0].get_yticklabels(), strict=True):
        label.set_color(cluster_colour(cluster))
