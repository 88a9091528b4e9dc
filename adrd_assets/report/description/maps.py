"""Maps of patients by cluster, sex, age of onset and diagnosis."""

from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure

from adrd_assets.description.maps import assign_tiles
from adrd_assets.report.description.groups import LEVELS
from adrd_assets.report.page import Counts, Page
from adrd_assets.report.plots import cluster_colour, other_colour

_MOST_TILES, _CELLS_PER_TILE, _SIZE = 80, 4, (9, 2.9)


def summarise_tiles(people: pl.DataFrame, min_cell: int) -> pl.DataFrame:
    """One row per tile of neighbours, with rounded shares of the commonest sex and diagnosis."""
    smallest = max(_CELLS_PER_TILE * min_cell, people.height // _MOST_TILES)
    tiles = assign_tiles(people.select("x", "y").to_numpy(), people["cluster"].to_numpy(), smallest=smallest)
    n = pl.len().cast(pl.Int64)
    shares = {}
    for trait in LEVELS:
        level = people[trait].mode().min()
        # Held away from both ends and rounded, so that no sum of tiles gives back a suppressed cell.
        count = (pl.col(trait) == level).sum().cast(pl.Int64).clip(min_cell, n - min_cell)
        shares[trait] = pl.lit(level)
        shares[f"percent_{trait}"] = pl.when(n >= _CELLS_PER_TILE * min_cell).then((10 * count / n).round() * 10)
    return (
        people.with_columns(tile=tiles)
        .group_by("tile", "cluster", "group")
        .agg(
            pl.col("x", "y").mean().round_sig_figs(3),
            pl.col("x", "y").std().fill_null(0).round_sig_figs(2).name.prefix("sd_"),
            n_patients=n,
            mean_onset=pl.col("age_of_onset").mean().round(),
            **shares,
        )
        .sort("tile")
    )


def show_maps(page: Page, view: str, people: pl.DataFrame, *, noun: str) -> None:
    """Points in the private copy, and tiles in the shared one. `people` have `x`, `y` and `projection`."""
    reading = (
        f"Patients who lie close are alike; the map shows {people['projection'][0]}. If a later panel repeats the "
        f"first one's pattern, the {noun}s follow sex, onset or diagnosis."
    )
    if page.is_private:
        page.private_figure(
            f"{view}_map_points",
            people,
            lambda figure, table: _draw_points(figure, table, noun),
            caption=f"One dot for each patient. {reading}",
            size=_SIZE,
        )
        return
    tiles = summarise_tiles(people, page.min_cell)
    shown = page.table(f"{view}_map", tiles, caption="Tiles of neighbours.", rule=Counts("n_patients"), show=False)
    page.figure(
        f"{view}_map",
        shown,
        lambda figure, table: _draw_tiles(figure, table, noun),
        caption=f"Each oval stands for about {people.height // tiles.height} neighbours in one {noun}. {reading} "
        "Shares are rounded, and kept away from 0% and 100%.",
        size=_SIZE,
    )


def _make_panels(figure: Figure, titles: list[str]) -> list[Axes]:
    panels = list(figure.subplots(1, len(titles), sharex=True, sharey=True))
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=title, xticks=[], yticks=[], xlabel="Axis 1")
    panels[0].set_ylabel("Axis 2")
    return panels


def _add_legend(axes: Axes) -> None:
    options = {"columnspacing": 0.6, "handletextpad": 0.1, "fontsize": 8, "ncols": 3}
    for handle in axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.08), **options).legend_handles:
        handle.set(sizes=[25], alpha=1)  # type: ignore[union-attr]


def _draw_points(figure: Figure, table: pl.DataFrame, noun: str) -> None:
    by_cluster, by_sex, by_onset, by_diagnosis = _make_panels(
        figure, [noun.title(), "Sex", "Age of onset", "Diagnosis"]
    )
    style: dict[str, Any] = {
        "s": min(12, max(1, 3000 / table.height)),
        "linewidths": 0,
        "alpha": 0.7,
        "rasterized": True,
    }
    for axes, column in ((by_cluster, "cluster"), (by_sex, "sex"), (by_diagnosis, "diagnosis")):
        for place, rows in enumerate(table.sort(column).partition_by(column)):
            colour = cluster_colour(rows["cluster"][0]) if column == "cluster" else other_colour(place + 1)
            axes.scatter(rows["x"], rows["y"], color=colour, label=str(rows[column][0]), **style)
        _add_legend(axes)
    dots = by_onset.scatter(table["x"], table["y"], c=table["age_of_onset"], **style)
    figure.colorbar(dots, cax=by_onset.inset_axes((0.1, -0.17, 0.8, 0.04)), orientation="horizontal")


def _draw_tiles(figure: Figure, table: pl.DataFrame, noun: str) -> None:
    titles = [
        noun.title(),
        f"{table['sex'][0].capitalize()} (%)",
        "Mean age of onset",
        f"Diagnosis: {table['diagnosis'][0]} (%)",
    ]
    centres, spreads = table.select("x", "y").to_numpy(), table.select("sd_x", "sd_y").to_numpy()
    middle = table["mean_onset"].to_numpy().mean()
    # Fixed scales, so that noise is not stretched into a pattern.
    scales = {"percent_sex": (20, 80), "mean_onset": (middle - 8, middle + 8), "percent_diagnosis": (20, 80)}
    for axes, column in zip(_make_panels(figure, titles), ["cluster", *scales], strict=True):
        ovals = EllipseCollection(
            3 * spreads[:, 0],
            3 * spreads[:, 1],
            0,
            units="xy",
            offsets=centres,
            offset_transform=axes.transData,
            edgecolors="white",
        )
        ovals.set(linewidth=0.4, alpha=0.85)
        axes.add_collection(ovals, autolim=False)
        axes.update_datalim([*(centres - 1.6 * spreads), *(centres + 1.6 * spreads)])
        axes.autoscale_view()
        if column in scales:
            ovals.set(array=table[column].cast(pl.Float64).to_numpy(), clim=scales[column])
            ovals.set_cmap(ovals.get_cmap().with_extremes(bad="#dddddd"))
            figure.colorbar(ovals, cax=axes.inset_axes((0.1, -0.17, 0.8, 0.04)), orientation="horizontal")
        else:
            ovals.set_facecolor([cluster_colour(cluster) for cluster in table["cluster"]])
            for cluster, group in table.select("cluster", "group").unique().sort("cluster").iter_rows():
                axes.scatter([], [], color=cluster_colour(cluster), label=group)
            _add_legend(axes)
