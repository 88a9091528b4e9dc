"""The report's account of states and pathways, for the sites where they predict something."""

import polars as pl

from adrd_assets.report import pathway_plots as plots
from adrd_assets.report.description.wording import start_sentence
from adrd_assets.report.disclosure import is_small
from adrd_assets.report.page import INTERVAL, Counts, Page, Withheld
from adrd_assets.stats.curves import bin_curves

BY_SITE = (("site",),)
_NAMED = pl.format("S{}", "state").alias("state")
_FEATURES_ON_PAGE = 4


def show_states(page: Page, dendrogram: pl.DataFrame, features: pl.DataFrame) -> None:
    page.heading("The states")
    caption = "How histories group. Long branches mean distinct states. S1 has the lowest predicted risk at each site."
    shown = page.table("trajectory_dendrogram", dendrogram, caption=caption, rule=(), show=False)
    plots.show_by_site(page, "trajectory_dendrogram", shown, plots.draw_dendrogram, caption, height=2.8)
    statistics = ("prevalence", "prevalence_ratio", "chi2", "p_adjusted", "p_between_states")
    # The ratio gives away how many patients have the feature in the other states.
    rules = [Counts("n", of="n_state", derived=statistics), Counts("n_elsewhere", derived=statistics[1:])]
    page.table("trajectory_features", features, caption="Each state's 20 leading features.", rule=rules, show=False)
    marks = pl.col("description").filter(pl.col("p_adjusted") < 0.05).head(_FEATURES_ON_PAGE).str.join("; ")
    page.table(
        "trajectory_state_marks",
        features.group_by("site", "state", maintain_order=True)
        .agg(marks=marks.replace("", "No feature"))
        .with_columns(_NAMED),
        caption="What was recorded clearly more often in each state over the past year. This describes the states, "
        "which were built from the same records, and shows no cause. A state with no marks is defined by what it "
        "lacks, or by the time that has passed. The tests are in tables/trajectory_features.csv.",
        rule=(),
        headers={"site": "Site", "state": "State", "marks": "Marked by"},
    )


def show_landmark(page: Page, landmark: pl.DataFrame, incidence: pl.DataFrame) -> None:
    page.heading("Conversion by the state at 12 months")
    ratios = ("hazard_ratio", "ci_low", "ci_high")
    # Every interval's width tells of the reference state's number of converters.
    is_reference = (pl.col("hazard_ratio") == 1) & pl.col("ci_low").is_null()
    is_exposed = (is_reference & is_small(pl.col("n_converted"), page.min_cell)).any().over("site")
    page.table(
        "trajectory_landmark",
        landmark.with_columns(_NAMED),
        caption="The fair comparison of states: everyone is timed from the same moment. Hazard ratios are adjusted "
        "for age and sex, against the commonest state in which anyone converted.",
        rule=[
            Counts("n", derived=("n_converted", *ratios), within=BY_SITE),
            Counts("n_converted", of="n", derived=ratios, within=BY_SITE),
            Withheld(ratios, is_exposed),
        ],
        headers={"site": "Site", "state": "State", "n": "Patients", "n_converted": "Reached AD"}
        | {"hazard_ratio": "Hazard ratio", **INTERVAL},
    )
    # Numbers at risk are not published and shares are rounded, so only a curve's steps can tell of a few people.
    remaining = pl.col("n_at_risk").max().over("site", "state") - pl.col("n_events")
    curves = incidence.filter(pl.col("n_at_risk") > 0).with_columns(n_at_risk=remaining, n_competing=0)
    curves = bin_curves(curves, by=["site", "state"], min_cell=page.min_cell).filter(pl.len().over("site", "state") > 1)
    curves = curves.select("site", "state", "time", pl.col("estimate", "ci_low", "ci_high").round(2))
    caption = (
        "The share who reached AD, with death as a competing risk and 95% bands. Curves that part mean states with "
        "different outlooks. Points that rest on few patients are left out."
    )
    shown = page.table("trajectory_incidence", curves, caption=caption, rule=(), show=False)
    plots.show_by_site(page, "trajectory_incidence", shown, plots.draw_incidence, caption)


def show_pathways(page: Page, pathways: pl.DataFrame) -> None:
    page.heading("The pathways")
    derived = ("converted_share", "ad_by_5_years")
    shown = page.table(
        "trajectory_pathways",
        pathways,
        caption="How the commonest pathways ended. Read this as description only: a long pathway needs a long time "
        "without AD, so pathways would differ even if the records meant nothing.",
        rule=[
            Counts("n", derived=("n_converted", "n_died", "n_censored", "usual_outcome", *derived), within=BY_SITE),
            Counts("n_converted", of="n", derived=(*derived, "n_censored"), within=BY_SITE),
            Counts("n_converted", derived=("median_days_to_ad",)),
            # A median shows that `min_cell` converted, which in a small pathway all but gives the rest.
            Withheld(("median_days_to_ad",), pl.col("n") < 2 * page.min_cell),
            Counts("n_died", of="n", derived=("n_censored",), within=BY_SITE),
            Counts("n_censored", of="n", derived=("n_died",), within=BY_SITE),
        ],
        headers={"site": "Site", "pathway": "Pathway", "n": "Patients", "n_converted": "Reached AD", "n_died": "Died"}
        | {"usual_outcome": "Most had", "median_days_to_ad": "Median days to AD", "ad_by_5_years": "Risk by 5 years"},
        fold="Each pathway's counts",
    )
    caption = (
        "The common pathways, from the first state to their end. A band's width is its number of patients. Where the "
        "table hides a count, the whole band goes to the outcome that most had."
    )
    plots.show_by_site(page, "trajectory_flow", shown, plots.draw_flow, caption, height=3.6)


def show_transitions(page: Page, transitions: pl.DataFrame) -> None:
    rule = Counts("n", derived=("share",), within=(("site", "state"),))
    shown = page.table("trajectory_transitions", transitions, caption="Moves between states.", rule=rule, show=False)
    ends = [f"S{state}" for state in transitions["state"].unique().sort()] + ["AD", "died", "censored"]
    percent = pl.format("{}%", (100 * pl.col("share")).round().cast(pl.Int64)).fill_null("†")
    cells = [percent.filter(pl.col("to") == end).first().fill_null("0%").alias(end) for end in ends]
    page.table(
        "trajectory_transition_matrix",
        shown.group_by("site", "state", maintain_order=True).agg(cells).with_columns(_NAMED),
        caption="Where patients were 6 months after being in each state. † hides a move that few patients made, or "
        "one that would give it away.",
        rule=(),
        headers={"site": "Site", "state": "From"} | {end: start_sentence(end) for end in ends},
        fold="Moves between states",
    )
