"""What became of each cluster's patients."""

import polars as pl

from adrd_assets.report.description.wording import join_words, start_sentence
from adrd_assets.report.disclosure import is_small
from adrd_assets.report.outcome_plots import draw_curves
from adrd_assets.report.page import INTERVAL, Counts, Page, Swatch, Withheld, section
from adrd_assets.report.plots import cluster_colour
from adrd_assets.schemas.clusters import CLUSTERING, VIEW_NAMES
from adrd_assets.schemas.outcomes import LOG_RANK, OUTCOMES
from adrd_assets.settings.clustering import METHOD_NAMES
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.stats.curves import bin_curves, round_counts

_WORDS = pl.col("outcome").replace(OUTCOMES).alias("outcome_name")
_NAMED = (
    pl.col("view").replace(VIEW_NAMES).alias("view_name"),
    pl.col("method").replace(METHOD_NAMES).alias("method_name"),
)
_ESTIMATES = ("estimate", "ci_low", "ci_high", "p_value")


@section("Outcomes", order=50)
def outcomes_section(
    page: Page,
    outcomes: pl.DataFrame,
    outcome_effects: pl.DataFrame,
    outcome_curves: pl.DataFrame,
    clinical_utility: pl.DataFrame,
    cluster_validation: pl.DataFrame,
    cluster_names: pl.DataFrame,
    settings: OutcomeSettings,
) -> None:
    if page.is_absent("outcomes") or outcomes.is_empty():
        return
    verdicts = cluster_validation.select(*CLUSTERING, "verdict")
    judged = outcomes.join(verdicts, on=CLUSTERING, how="left", maintain_order="left")
    adjusted = "age, sex and site" if settings.adjust_for_site else "age and sex"
    page.text(
        f"Each patient was placed in a cluster on what was recorded by the landmark, {settings.landmark_months} months "
        f"after diagnosis, and followed from then until their records end. Comparisons allow for {adjusted}."
        + ("" if page.is_private else " Numbers of patients in this section are rounded to the nearest five.")
    )
    for view, name in VIEW_NAMES.items():
        tests = judged.filter("is_headline", view=view)
        if tests.is_empty():
            continue
        page.heading(f"Groups by {name}")
        is_supported = tests["verdict"][0] == "supported"
        effects = outcome_effects.filter("is_headline", view=view)
        if is_supported:
            _state_finding(page, name, tests, effects)
            names = cluster_names.filter(view=view, method=tests["method"][0]).sort("cluster")
            key = [Swatch(str(n), cluster_colour(n), words) for n, words in names.select("cluster", "name").iter_rows()]
            page.text("The subtypes are numbered and coloured as above.", key)
            _show_curves(page, view, outcome_curves.filter("is_headline", view=view))
        else:
            page.notice(
                "These clusters are not supported as subtypes, so a difference between them is no finding: any cut "
                "through patients who vary in how ill they are gives groups whose outcomes differ."
            )
        _show_effects(page, view, effects, show=is_supported)
    _show_all(page, judged, clinical_utility.join(verdicts, on=CLUSTERING, how="left", maintain_order="left"))
    page.method(
        f"Outcomes were timed from a landmark {settings.landmark_months} months after diagnosis and censored at each "
        "patient's last record"
        + (" (survival, at the site's latest recorded death)" if settings.deaths_are_linked else "")
        + ". Death was estimated by Kaplan-Meier; care-home entry and stopping a cholinesterase inhibitor "
        f"({settings.stop_gap_days} days without one) by cumulative incidence, with death competing. Clusters were "
        "compared by cause-specific Cox models, checked with Schoenfeld residuals; by linear regression of each "
        "patient's MMSE slope; and by Poisson regression of visits, the last two with robust errors. All were "
        f"adjusted for {adjusted}, with Bonferroni's correction over each clustering's outcomes."
    )


def _state_finding(page: Page, name: str, tests: pl.DataFrame, effects: pl.DataFrame) -> None:
    adjusted = tests.filter(pl.col("test") != LOG_RANK)
    highest = effects.drop_nulls("estimate").sort("estimate", "cluster").group_by("outcome").agg(pl.last("cluster"))
    clear = adjusted.filter(pl.col("p_adjusted") < 0.05).join(highest, on="outcome", maintain_order="left")
    if clear.height:
        worst = clear.group_by("cluster").agg(_WORDS).sort("cluster")
        first, *rest = [(cluster, join_words(words)) for cluster, words in worst.iter_rows()]
        page.finding(
            f"The subtypes by {name} go on to differ. Subtype {first[0]} has the highest rate of {first[1]}"
            + "".join(f"; subtype {cluster}, of {words}" for cluster, words in rest)
            + "."
        )
    elif tested := adjusted.select(_WORDS).to_series().to_list():
        page.finding(f"The subtypes by {name} show no clear difference in {join_words(tested, 'or')}.")
    if changing := tests.filter(pl.col("p_proportional") < 0.01).select(_WORDS).to_series().to_list():
        page.notice(f"For {join_words(changing)}, the hazard ratios change over time. Read them as averages.")


def _round(page: Page, table: pl.DataFrame) -> pl.DataFrame:
    """Otherwise two outcomes' totals, or one and a cluster's size, would give away the few who are in only one."""
    return table.with_columns(round_counts(pl.col("^n_.*$"), page.min_cell))


def _show_curves(page: Page, view: str, curves: pl.DataFrame) -> None:
    binned = bin_curves(curves, by=["outcome", "cluster"], min_cell=page.min_cell)
    # A lone curve compares nothing.
    n_curves = pl.col("cluster").filter(pl.col("time") > 0).n_unique().over("outcome")
    binned = binned.filter(n_curves > 1).drop("is_headline")
    if binned.is_empty():
        return
    shown = page.table(f"outcome_curves_{view}", binned, caption="", rule=Counts("n_at_risk"), show=False)
    page.figure(
        f"outcome_curves_{view}",
        shown,
        draw_curves,
        caption="Curves that stay apart by more than their shaded 95% intervals mark subtypes with different courses. "
        "Those who died first count as never having entered a care home or stopped the drug. A point is left out "
        "where it would describe too few patients.",
        size=(9, 3.3 + 0.17 * curves["cluster"].n_unique()),
    )


def _show_effects(page: Page, view: str, effects: pl.DataFrame, *, show: bool) -> None:
    # Every interval's width tells of the reference cluster's number of events.
    is_exposed = (pl.col("is_reference") & is_small(pl.col("n_events"), page.min_cell)).any().over("outcome")
    derived, by_outcome = ("per_year", *_ESTIMATES), (("outcome",),)
    measure = pl.when("is_reference").then(pl.lit("reference")).otherwise("measure")
    page.table(
        f"outcome_effects_{view}",
        _round(page, effects).with_columns(_WORDS, measure=measure),
        caption="Each subtype against the reference. A ratio whose interval leaves out 1, or a difference whose "
        "interval leaves out 0, is unlikely to be chance. 'Per year' is unadjusted: events, visits or MMSE points lost "
        "per patient.",
        rule=[
            Counts("n_events", derived=derived, within=by_outcome),
            Counts("n_events", of="n_patients", derived=derived, within=by_outcome),
            Counts("n_patients", derived=("n_events", *derived), within=by_outcome),
            Withheld(_ESTIMATES, is_exposed),
        ],
        headers={"outcome_name": "Outcome", "cluster": "Subtype", "n_patients": "Patients", "n_events": "Events"}
        | {"per_year": "Per year", "measure": "Measure", "estimate": "Estimate", **INTERVAL},
        max_rows=60,
        show=show,
        fold="Each outcome's counts and adjusted ratios",
    )


def _show_all(page: Page, judged: pl.DataFrame, utility: pl.DataFrame) -> None:
    which = {"view_name": "Groups by", "method_name": "Method", "verdict": "Verdict"}
    page.heading("Every method")
    page.table("outcomes", _round(page, judged), caption="", rule=Counts("n_events", of="n_patients"), show=False)
    name = pl.format("p_{}", "outcome")
    wide = judged.with_columns(*_NAMED, name=name).pivot("name", index=list(which), values="p_adjusted")
    page.table(
        "outcome_tests",
        wide,
        caption="Corrected P values for any difference between the clusters. Only a row whose verdict is 'supported' "
        "says something about subtypes.",
        rule=(),
        headers=which | {f"p_{key}": start_sentence(words) for key, words in OUTCOMES.items() if f"p_{key}" in wide},
    )
    if utility.height:
        page.table(
            "clinical_utility",
            _round(page, utility).with_columns(_WORDS, *_NAMED, pl.col("best_feature").str.replace_all("_", " ")),
            caption="Do the clusters tell more about a patient's course than one feature would? R² is the share of "
            "the variation explained. The best feature is picked from many, which flatters it a little.",
            rule=Counts("n_patients"),
            headers=which
            | {"outcome_name": "Outcome", "cluster_r2": "Clusters' R²", "best_feature": "Best feature"}
            | {"feature_r2": "Its R²", "is_better": "Clusters do better"},
            fold="Do the clusters tell more than one feature would?",
        )
