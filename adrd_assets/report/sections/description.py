"""What each view's headline clusters are like."""

import polars as pl

from adrd_assets.report.description.view import describe_view
from adrd_assets.report.page import Page, section
from adrd_assets.settings.description import DescriptionSettings


def _write_method(settings: DescriptionSettings) -> str:
    adjustment = (
        " A code counted as significant only if it also passed a Mantel-Haenszel test among patients with a similar "
        "number of distinct codes, with the same correction."
    )
    order = "prevalence ratio" if settings.rank_by == "ratio" else "chi-square"
    return (
        "In every view, each cluster was compared with the others on each code by a 2×2 chi-square test with "
        f"Yates' correction and a prevalence ratio, at a Bonferroni-adjusted P below {settings.alpha:g}."
        f"{adjustment * settings.adjust_for_record_size} The top {settings.top} codes were chosen by {order}, "
        "significant ones first. Sex and diagnosis were compared in the same way, unadjusted for record size and with "
        "Benjamini-Hochberg adjustment, and age of onset by the Kruskal-Wallis test and Dunn's test with Bonferroni's."
    )


@section("Groups by diagnosis codes", order=30)
def codes_description(
    page: Page,
    enrichment: pl.DataFrame,
    clusters: pl.DataFrame,
    cohort: pl.DataFrame,
    cluster_validation: pl.DataFrame,
    cluster_names: pl.DataFrame,
    patient_maps: pl.DataFrame,
    settings: DescriptionSettings,
) -> None:
    describe_view(page, "icd", clusters, cohort, cluster_validation, cluster_names, enrichment, patient_maps)
    if clusters.height:
        page.method(_write_method(settings))


@section("Groups by notes", order=35)
def notes_description(
    page: Page,
    patient_maps: pl.DataFrame,
    enrichment: pl.DataFrame,
    clusters: pl.DataFrame,
    cohort: pl.DataFrame,
    cluster_validation: pl.DataFrame,
    cluster_names: pl.DataFrame,
) -> None:
    describe_view(page, "notes", clusters, cohort, cluster_validation, cluster_names, enrichment, patient_maps)


@section("Groups by clinical features", order=39)
def features_description(
    page: Page,
    cluster_names: pl.DataFrame,
    enrichment: pl.DataFrame,
    clusters: pl.DataFrame,
    feature_cohort: pl.DataFrame,
    cluster_validation: pl.DataFrame,
) -> None:
    describe_view(page, "features", clusters, feature_cohort, cluster_validation, cluster_names, enrichment)
