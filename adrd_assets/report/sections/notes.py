"""What the note clusters talk about, and what was done to keep providers' habits out of them."""

import numpy as np
import polars as pl
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from adrd_assets.report.description.groups import pool_counts
from adrd_assets.report.disclosure import is_small
from adrd_assets.report.page import Counts, Page, Withheld, section
from adrd_assets.report.plots import GREY, OTHER_COLOURS, draw_percents
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.topics import TopicSettings

HEAT_MAP_WORDS = 40
COLOURED_PROVIDERS = 8
MAP_POINTS = 5000


@section("What the notes say", order=36)
def notes_section(
    page: Page,
    note_texts: pl.LazyFrame,
    note_map: pl.DataFrame,
    aligned_embeddings: pl.DataFrame,
    topics: pl.DataFrame,
    topic_prevalence: pl.DataFrame,
    note_attention: pl.DataFrame,
    cluster_validation: pl.DataFrame,
    settings: NoteSettings,
    topic_settings: TopicSettings,
) -> None:
    if page.is_absent("aligned_embeddings"):
        return
    share = note_texts.select(pl.mean("template_share")).collect().item()
    page.text(
        f"One note was read for each of {page.count(aligned_embeddings.height)} patients. On average {share:.0%} of a"
        f" note's words came from a template; they were {'removed' if settings.clean else 'kept'} for clustering."
    )
    page.method(_describe_encoding(settings))
    if not page.is_absent("topics"):
        verdicts = cluster_validation.filter(pl.col("view") == "notes", "is_headline")["verdict"]
        _show_topics(page, topics, topic_prevalence, is_supported=bool((verdicts == "supported").any()))
        page.method(_describe_topics(topic_settings))
    page.private_figure(
        "note_providers",
        note_map.join(aligned_embeddings, on=PATIENT).sort(PATIENT),
        _draw_providers,
        caption="Each note, coloured by its author. "
        + (
            "Transport gives every provider the same spread, whatever their true mix of patients."
            if settings.alignment == "transport"
            else "A provider who sees more of one kind of patient still leans to one side; none should stand alone."
        ),
    )
    page.private_figure(
        "note_attention",
        note_attention,
        _draw_attention,
        caption="The encoder's last layer on the opening of one typical note. A token that spreads its attention widely"
        f" {'weighs' if settings.pooling == 'entropy' else 'would, under entropy pooling, weigh'} more in the vector.",
        size=(8, 6.4),
    )


def _show_topics(page: Page, topics: pl.DataFrame, prevalence: pl.DataFrame, *, is_supported: bool) -> None:
    if topics.is_empty():
        page.text(f"No word that {page.min_cell} or more patients share sets a note cluster apart.")
        return
    if not is_supported:
        page.notice("The note clusters are not supported as subtypes. These words only show where the notes were cut.")
    ranked = topics.sort("cluster", "rank")
    themes = ranked.group_by("cluster", "theme", maintain_order=True).agg(keywords=pl.col("word").str.join(", "))
    page.table(
        "note_themes",
        themes,
        caption="Each group's keywords, by theme, best first. They describe the groups and do not test them.",
        rule=(),
        headers={"cluster": "Group", "theme": "Theme", "keywords": "Keywords"},
        max_rows=80,
        fold="All keywords, by theme",
    )
    per_cluster = max(3, HEAT_MAP_WORDS // topics["cluster"].n_unique())
    order = ranked.select("word", is_drawn=pl.col("rank") <= per_cluster)
    cells = (
        order.unique("word", keep="first", maintain_order=True)
        .join(prevalence.sort("cluster"), on="word", maintain_order="left_right")
        .join(ranked.select("cluster", "word", "rank"), on=["cluster", "word"], how="left", maintain_order="left")
        .select("word", "theme", "cluster", "rank", "n_with", "n_cluster", "prevalence_ratio")
        .pipe(pool_counts, by=("word", "theme"), n="n_with", of="n_cluster", min_cell=page.min_cell)
    )
    if cells["group"].n_unique() < 2:
        return
    n, size = pl.col("n_with"), pl.col("n_cluster")
    is_hidden = is_small(n, page.min_cell) | is_small(size - n, page.min_cell)
    shown = page.table(
        "note_topics",
        cells.with_columns(percent=100 * n / size),
        caption="How many of each cluster's notes hold each keyword.",
        rule=[
            Counts("n_with", of="n_cluster", derived=("percent",)),
            # No word's total is published, but any of its ratios would give the total, and so a hidden count, away.
            Withheld(("prevalence_ratio",), is_hidden.any().over("word")),
        ],
        show=False,
    )
    drawn = order.filter("is_drawn")["word"].unique().to_list()
    page.figure(
        "note_topics",
        shown,
        lambda figure, table: _draw_words(figure, table.filter(pl.col("word").is_in(drawn))),
        caption="The share of each group's notes that hold each keyword, with its theme. A blue cell alone in its "
        "row marks a word of that group."
        + f" Grey: fewer than {page.min_cell} patients have the word, or lack it."
        * shown["percent"].has_nulls(),
        size=(8, 1.2 + 0.19 * len(drawn)),
    )


def _draw_words(figure: Figure, table: pl.DataFrame) -> None:
    axes = figure.subplots()
    labelled = table.with_columns(word=pl.format("{} ({})", "word", pl.col("theme").str.to_lowercase()))
    draw_percents(axes, labelled, row="word", column="group")
    axes.set_xlabel("Group by notes")


def _draw_providers(figure: Figure, table: pl.DataFrame) -> None:
    largest = table["provider"].value_counts().sort("count", "provider", descending=[True, False])["provider"]
    colour_of = dict(zip(largest.head(COLOURED_PROVIDERS), OTHER_COLOURS, strict=False))
    points = table.sample(min(table.height, MAP_POINTS), shuffle=True, seed=0)
    points = points if "v1" in points.columns else points.with_columns(v1=0.0)
    colours = [colour_of.get(provider, GREY) for provider in points["provider"]]
    panels = {"Before alignment": ("x", "y"), "After alignment": ("v0", "v1")}
    for axes, (title, (x, y)) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.scatter(points[x], points[y], c=colours, s=8, alpha=0.7, linewidths=0, rasterized=True)
        axes.set(title=title, xlabel="First axis", ylabel="Second axis", xticks=[], yticks=[])
    legend = colour_of | ({"others": GREY} if len(largest) > COLOURED_PROVIDERS else {})
    handles = [axes.scatter([], [], c=colour, s=16, label=name[:6]) for name, colour in legend.items()]
    figure.legend(handles=handles, title="Provider", loc="outside right center", frameon=False)


def _draw_attention(figure: Figure, table: pl.DataFrame) -> None:
    cells = table.sort("position", "target")
    tokens = cells.filter(pl.col("target") == 0)
    places = np.arange(tokens.height)
    grid, bars = figure.subplots(1, 2, sharey=True, width_ratios=(6, 1))
    attention = cells["attention"].to_numpy().reshape(tokens.height, -1)
    image = grid.imshow(attention, cmap="Blues", norm=PowerNorm(0.5), aspect="auto")
    grid.set_xticks(places, tokens["token"], rotation=90, fontsize=6)
    grid.set_yticks(places, tokens["token"], fontsize=6)
    grid.set(xlabel="Token attended to", ylabel="Token")
    bars.barh(places, tokens["weight"])
    bars.set_xlabel("Weight")
    figure.colorbar(image, ax=bars, label="Attention", shrink=0.6)


def _describe_encoding(settings: NoteSettings) -> str:
    pooling = {
        "model": "pooled as the model prescribes",
        "mean": "averaged",
        "cls": "represented by the first",
        "entropy": "weighted by the softmax of the Ebrahimi entropies of their last-layer attention",
    }[settings.pooling]
    cleaning = (
        "Template text, found within each site, was removed from each patient's note, as were names, titles, numbers,"
        " denied findings and function words, and gendered words were made neutral. "
    )
    levelling = " Vectors were scaled to unit length after the axes that separate kinds of document were removed."
    alignment = {
        "linear": "Axes that identified the provider alone were removed, and the rest reduced by a linear"
        " approximation to a diffusion map and scaled to unit length.",
        "transport": "Vectors were reduced to two dimensions by UMAP, and each provider's points were moved by"
        " earth-mover transport onto those of the provider with most notes.",
    }[settings.alignment]
    return (
        f"{cleaning if settings.clean else ''}Notes were cut into chunks of up to {settings.chunk_chars:,} characters"
        f" and encoded with {settings.encoder}; a chunk's tokens were {pooling}, and a note's chunks averaged."
        f"{levelling if settings.level else ''} {alignment}"
    )


def _describe_topics(settings: TopicSettings) -> str:
    namer = (
        f"the language model {settings.endpoint_model}" if settings.endpoint else "nearness to a fixed list of themes"
    )
    return (
        "Keywords of note clusters were chosen by class-based TF-IDF and ranked by their vectors' nearness to the"
        " cluster's, as in BERTopic, among dictionary words in the notes of enough of the cluster's patients to pass"
        f" the privacy rule and at most {settings.max_share:.0%} of all"
        f"{', and more common in the cluster than outside it' if settings.contrast else ''}. Template text, names and"
        f" denied findings were not counted. Keywords were grouped by {namer}."
    )
