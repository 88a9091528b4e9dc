"""Groups of patients by sex, diagnosis and age of onset."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from scipy.interpolate import PchipInterpolator

from adrd_assets.description.traits import (
    band_onsets,
    compare_levels,
    compare_onset_pairs,
    compare_overall,
    summarise_onset,
)
from adrd_assets.report.description.groups import LEVELS, place_of
from adrd_assets.report.description.wording import HIDDEN, start_sentence, write_association, write_count, write_p
from adrd_assets.report.page import Counts, Page
from adrd_assets.report.plots import GREY, cluster_colour

_TESTS = ("prevalence_ratio", "ci_low", "ci_high", "chi2", "p_value", "p_adjusted")
_MOST_BANDS, _SMALLEST_BAND, _TAIL_YEARS = 9, 11, 8


def _count_onsets(people: pl.DataFrame, min_cell: int) -> pl.DataFrame:
    """Each group has bands of its own, so that none needs suppressing."""
    return pl.concat(
        band_onsets(
            rows["age_of_onset"].to_numpy(), smallest=max(min_cell, _SMALLEST_BAND, rows.height // _MOST_BANDS)
        ).with_columns(
            cluster=pl.lit(rows["cluster"][0], pl.Int64), n_cluster=pl.lit(rows.height, pl.Int64), trait=pl.lit("onset")
        )
        for rows in people.sort("cluster").partition_by("cluster")
    )


def tabulate(
    page: Page, name: str, people: pl.DataFrame, *, traits: list[str], noun: str, caption: str
) -> pl.DataFrame:
    """Show a paper's first table, with a column for each `group` of `people`, and return its disclosed counts."""
    parts = [compare_levels(people, trait).sort(place_of(trait), "cluster") for trait in traits]
    # The tests and the bands share a table, since a figure is drawn from one.
    counts = pl.concat([*parts, _count_onsets(people, page.min_cell)], how="diagonal")
    groups = people.select("cluster", "group").unique().sort("cluster")
    counts = counts.join(groups, on="cluster", maintain_order="left").with_columns(
        percent=100 * pl.col("n_with") / pl.col("n_cluster")
    )
    rule = Counts("n_with", "n_cluster", ("percent", *_TESTS), within=(("cluster", "trait"), ("trait", "level")))
    columns = ["cluster", "group", "trait", "level", "age_from", "age_below", "n_with", "n_cluster", "percent", *_TESTS]
    shown = page.table(f"{name}_counts", counts.select(columns), caption=caption, rule=rule, show=False)

    onsets = summarise_onset(people).rows(named=True)
    rows = [("Patients", *(write_count(row["n_cluster"], people.height) for row in onsets))]
    for (trait, level), cells in shown.filter(pl.col("trait") != "onset").group_by(
        "trait", "level", maintain_order=True
    ):
        rows.append((f"{trait.title()}: {level}", *map(write_count, cells["n_with"], cells["n_cluster"])))
    rows.append(("Age of onset, mean (SD)", *(f"{row['mean']:.1f} ({row['sd'] or 0:.1f})" for row in onsets)))
    rows.append(("Age of onset, median (IQR)", *("{median:.0f} ({q1:.0f}–{q3:.0f})".format(**row) for row in onsets)))
    titles = {"characteristic": ""} | {group: start_sentence(f"{noun} {group}".strip()) for group in groups["group"]}
    if any(HIDDEN in row for row in rows):
        caption += f" {HIDDEN} Suppressed, so that no count under {page.min_cell} can be worked out."
    page.table(name, pl.DataFrame(rows, list(titles), orient="row"), caption=caption, rule=(), headers=titles)
    return shown


def show_traits(page: Page, view: str, people: pl.DataFrame, *, noun: str) -> None:
    """`people` are one clustering's patients, with rare clusters and levels already pooled."""
    traits = [trait for trait in LEVELS if people[trait].n_unique() > 1]
    caption = f"Who is in each {noun}."
    shown = tabulate(
        page, f"{view}_characteristics", people, traits=traits or ["sex"], noun=noun.title(), caption=caption
    )
    lines = []
    for trait, statistic, _, p_value, effect in compare_overall(people).iter_rows():
        if trait == "onset":
            test = f"Kruskal-Wallis H = {statistic:.1f}, {write_p(p_value)}, η² = {effect:.3f}"
        elif trait in traits:
            test = write_association(statistic, p_value, effect, shown.filter(trait=trait)["n_with"])
        else:
            continue
        says = "differs" if p_value < 0.05 else "does not clearly differ"
        lines.append(f"{'Age of onset' if trait == 'onset' else trait.title()} {says} between the {noun}s ({test}).")
    page.bullets(lines)
    if view == "features":
        page.text("Sex and age of onset were among the features clustered, so their P values are descriptive only.")

    labels = dict(people.select("cluster", "group").unique().iter_rows())
    pairs = compare_onset_pairs(people).with_columns(pl.col("a", "b").replace_strict(labels))
    page.table(
        f"{view}_onset_pairs",
        pairs,
        caption=f"Age of onset in each pair of {noun}s, by Dunn's test. A positive z means later onset in the first.",
        rule=(),
        headers={"a": noun.title(), "b": "Against", "z": "z", "p_adjusted": "Adjusted P"},
        show=2 < len(labels) < 6,
        fold="Age of onset, pair by pair",
    )
    if not _list_drawable(shown):
        return
    page.figure(
        f"{view}_characteristics",
        shown,
        lambda figure, table: _draw(figure, table, noun.title()),
        caption=f"The patients of each {noun}. The wider a violin, "
        "the more patients began at that age; its dot is the median, and its tips are schematic. "
        "Suppressed cells are left out."
        + " Diagnoses have the violins' colours; a filled dot is significantly commoner or rarer than in the others."
        * ("diagnosis" in traits),
        size=(9, 3.4),
    )


def _list_drawable(table: pl.DataFrame) -> list[str]:
    fewest = {"sex": 1, "onset": 3, "diagnosis": 1}
    is_drawn = (pl.col("trait") != "diagnosis") | pl.col("prevalence_ratio").is_not_null()
    cells = table.filter(is_drawn).drop_nulls("percent").group_by("trait", "cluster").len()
    return [trait for trait, n in fewest.items() if (cells.filter(trait=trait)["len"] >= n).any()]


def _draw(figure: Figure, table: pl.DataFrame, noun: str) -> None:
    panels, traits = {"sex": _draw_sexes, "onset": _draw_violins, "diagnosis": _draw_dots}, _list_drawable(table)
    for axes, trait in zip(figure.subplots(1, len(traits), squeeze=False)[0], traits, strict=True):
        panels[trait](axes, table.filter(trait=trait), noun)


def _draw_sexes(axes: Axes, table: pl.DataFrame, noun: str) -> None:
    bottom = np.zeros(table["group"].n_unique())
    for rows, colour in zip(table.partition_by("level"), ("#4b5d73", "#b9c6d6", "#e8d9b5"), strict=False):
        heights = rows["percent"].fill_null(0).to_numpy()
        axes.bar(rows["group"].to_list(), heights, bottom=bottom, color=colour, label=rows["level"][0])
        bottom += heights
    axes.set(xlabel=noun, ylabel="Patients (%)", ylim=(0, 100))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1, handlelength=1)


def _draw_violins(axes: Axes, table: pl.DataFrame, noun: str) -> None:
    parts = table.partition_by("cluster")
    for place, bands in enumerate(parts):
        if bands.height < 3:
            continue
        cuts = bands["age_from"].drop_nulls().to_numpy()
        edges = np.array([cuts[0] - _TAIL_YEARS, *cuts, cuts[-1] + _TAIL_YEARS])
        density = bands["percent"].to_numpy() / np.diff(edges)
        outline = PchipInterpolator([edges[0], *(edges[:-1] + edges[1:]) / 2, edges[-1]], [0, *density, 0])
        ages = np.linspace(edges[0], edges[-1], 60)
        half = 0.42 * outline(ages) / density.max()
        axes.fill_betweenx(ages, place - half, place + half, color=cluster_colour(bands["cluster"][0]), linewidth=0)
        median = np.interp(50, [0, *bands["percent"].cum_sum()], edges)
        axes.scatter(place, median, 18, color="white", zorder=3)
    axes.set_xticks(range(len(parts)), [bands["group"][0] for bands in parts])
    axes.set(xlabel=noun, ylabel="Age of onset (years)", xlim=(-0.6, len(parts) - 0.4))


def _draw_dots(axes: Axes, table: pl.DataFrame, noun: str) -> None:
    table = table.filter(pl.col("prevalence_ratio").is_not_null().any().over("level"))
    levels, parts = table["level"].unique(maintain_order=True), table.partition_by("cluster")
    for place, rows in enumerate(parts):
        ratio, low, high = (rows[name].cast(pl.Float64).to_numpy().clip(1 / 16, 16) for name in _TESTS[:3])
        heights = np.arange(len(levels)) + 0.7 * ((place + 0.5) / len(parts) - 0.5)
        colour = cluster_colour(rows["cluster"][0])
        fills = [colour if p is not None and p < 0.05 else "white" for p in rows["p_adjusted"]]
        axes.hlines(heights, low, high, colors=colour, linewidth=1)
        axes.scatter(ratio, heights, 22, facecolors=fills, edgecolors=colour, zorder=3)
    axes.axvline(1, color=GREY, linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:.2g}"), minor_formatter=NullFormatter())
    axes.set_yticks(range(len(levels)), [level.replace(" or ", " or\n") for level in levels])
    left, right = axes.get_xlim()
    axes.set(xlabel=f"Prevalence ratio against\nthe other {noun.lower()}s", xlim=(min(left, 0.45), max(right, 2.2)))
    axes.set_ylim(len(levels) - 0.5, -0.5)
