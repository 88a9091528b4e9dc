"""The description of one view's headline clustering."""

import polars as pl

from adrd_assets.report.description.enrichment import show_enrichment
from adrd_assets.report.description.groups import pool_clusters, pool_levels
from adrd_assets.report.description.maps import show_maps
from adrd_assets.report.description.traits import show_traits
from adrd_assets.report.page import Counts, Page, Swatch
from adrd_assets.report.plots import cluster_colour
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import VIEW_NAMES

_NOUNS = {"supported": "subtype", "weak": "group", "none": "group"}
_UPSTREAM = {
    "icd": ("icd_embeddings",),
    "notes": ("note_embeddings", "aligned_embeddings"),
    "features": ("feature_matrix",),
}


def find_verdict(cluster_validation: pl.DataFrame, view: str) -> str:
    """The verdict on a view's headline clustering; none if it was not judged."""
    return next(iter(cluster_validation.filter("is_headline", view=view)["verdict"]), "none")


def _introduce(page: Page, view: str, verdict: str, sizes: pl.DataFrame) -> None:
    key = [
        Swatch(group, cluster_colour(int(group.partition("+")[0])), f"{name} ({percent:.0f}%)")
        for group, name, _, percent in sizes.iter_rows()
    ]
    if verdict == "supported":
        page.finding(f"The subtypes by {VIEW_NAMES[view]} are:", key)
    elif verdict == "weak":
        page.finding(f"The {VIEW_NAMES[view]} suggest these groups, on weak evidence only:", key)
    else:
        page.notice(
            f"These groups are not supported as subtypes. Clustering divides any set of patients, and this division of "
            f"the {VIEW_NAMES[view]} did not pass the checks. It is shown for completeness, and is not a finding."
        )


def describe_view(
    page: Page,
    view: str,
    clusters: pl.DataFrame,
    cohort: pl.DataFrame,
    cluster_validation: pl.DataFrame,
    cluster_names: pl.DataFrame,
    enrichment: pl.DataFrame,
    patient_maps: pl.DataFrame | None = None,
) -> None:
    """Write the view's names, top codes or features, traits and maps.

    `cohort` is the view's own, with each patient's sex, diagnosis and age of onset.
    """
    members = clusters.filter("is_headline", view=view)
    if members.is_empty():
        if not any(page.is_absent(table) for table in (*_UPSTREAM[view], "clusters")):
            page.notice(f"Not analysed. The {VIEW_NAMES[view]} did not divide the patients into groups large enough.")
        return
    verdict, own = find_verdict(cluster_validation, view), {"view": view, "method": members["method"][0]}
    noun, pools = _NOUNS[verdict], pool_clusters(members["cluster"], page.min_cell)
    if pools["pool"].n_unique() < 2:
        page.notice(
            f"The {VIEW_NAMES[view]} did not give two or more groups of at least {page.min_cell}, so "
            "there is nothing to compare here."
        )
        return
    people = (
        members.join(cohort.select(*PATIENT, "sex", "diagnosis", "age_of_onset"), on=PATIENT)
        .join(pools, on="cluster")
        .with_columns(cluster="pool")
        .sort(PATIENT)
        .pipe(pool_levels, page.min_cell)
    )
    names = pools.join(cluster_names.filter(**own), on="cluster").sort("cluster")
    sizes = (
        names.group_by("group", maintain_order=True)
        .agg(name=pl.when(pl.len() > 1).then(pl.lit("Pooled for privacy")).otherwise(pl.col("name").first()))
        .join(people.group_by("group").len("n_patients"), on="group", maintain_order="left")
        .with_columns(percent=100 * pl.col("n_patients") / people.height)
    )
    _introduce(page, view, verdict, sizes)
    page.table(
        f"{view}_clusters",
        sizes,
        caption=f"The {noun}s, each named after what most sets it apart. Not every member has what the name says.",
        rule=Counts("n_patients", derived=("percent",), within=((),)),
        headers={"group": noun.title(), "name": "Name", "n_patients": "Patients", "percent": "%"},
        fold="" if verdict == "none" else "Their sizes and how they are named",
    )
    page.heading(f"What sets each {noun} apart" if view != "notes" else f"Diagnosis codes in each {noun}")
    for kind in ("feature", "code") if view == "features" else ("code",):
        is_main = (kind == "feature") == (view == "features")
        show_enrichment(page, view, enrichment.filter(**own, kind=kind), pools, kind=kind, noun=noun, is_shown=is_main)
    page.heading("Sex, age of onset and diagnosis")
    show_traits(page, view, people, noun=noun)
    if patient_maps is not None:
        placed = people.join(patient_maps.filter(view=view), on=PATIENT, maintain_order="left")
        if placed.height == people.height:
            show_maps(page, view, placed, noun=noun)
