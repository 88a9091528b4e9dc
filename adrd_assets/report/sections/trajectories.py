"""Pathways from mild cognitive impairment to Alzheimer's disease."""

from typing import Any

import polars as pl

from adrd_assets.report import pathway_plots as plots
from adrd_assets.report import pathway_states
from adrd_assets.report.page import INTERVAL, Counts, Page, section
from adrd_assets.report.pathway_states import BY_SITE
from adrd_assets.settings.trajectories import ProgressionSettings, TrajectorySettings

_AUROC = {"auroc": "AUROC", **INTERVAL}


@section("Pathways from mild cognitive impairment", order=80)
def trajectories_section(
    page: Page,
    trajectory_metrics: pl.DataFrame,
    progression_flow: pl.DataFrame,
    progression_features: pl.DataFrame,
    trajectory_calibration: pl.DataFrame,
    trajectory_dendrogram: pl.DataFrame,
    trajectory_features: pl.DataFrame,
    trajectory_landmark: pl.DataFrame,
    trajectory_incidence: pl.DataFrame,
    trajectory_pathways: pl.DataFrame,
    trajectory_transitions: pl.DataFrame,
    trajectory_transfer: pl.DataFrame,
    progression_summary: pl.DataFrame,
    inputs: ProgressionSettings,
    settings: TrajectorySettings,
) -> None:
    page.text(
        "Patients are followed from their first diagnosis of mild cognitive impairment (MCI). A neural network learns "
        "which histories lead to Alzheimer's disease (AD). Alike histories form a state, and a patient's run of states "
        "is their pathway. Each site is analysed apart, and each patient by a network that was not trained on them."
    )
    page.flow("progression_flow", progression_flow, caption="Who was followed from MCI.", fold="Who was included")
    if page.is_absent("trajectories") or trajectory_metrics.is_empty():
        return
    for row in trajectory_metrics.iter_rows(named=True):
        page.finding(_conclude(row))
    vocabularies = _name_vocabularies(progression_features.join(trajectory_metrics, on="site", how="semi"))
    page.text(vocabularies)
    _show_cohort(page, progression_summary.join(trajectory_metrics, on="site", how="semi", maintain_order="left"))
    _show_prediction(page, trajectory_metrics, trajectory_calibration)

    def believed(table: pl.DataFrame) -> pl.DataFrame:
        return table.join(trajectory_metrics.filter("has_signal"), on="site", how="semi", maintain_order="left")

    if trajectory_metrics["has_signal"].any():
        pathway_states.show_states(page, believed(trajectory_dendrogram), believed(trajectory_features))
        pathway_states.show_landmark(page, believed(trajectory_landmark), believed(trajectory_incidence))
        pathway_states.show_pathways(page, believed(trajectory_pathways))
        pathway_states.show_transitions(page, believed(trajectory_transitions))
    _show_stability(page, trajectory_metrics, trajectory_transfer)
    page.method(_describe_method(inputs, settings, vocabularies))


def _conclude(row: dict[str, Any]) -> str:
    start = f"At {row['site']}, "
    if row["auroc"] is None:
        return start + "too few patients with MCI had a known outcome at 3 years to test the pathways; none is shown."
    score = f"AUROC {row['auroc']:.2f}, 95% interval {row['ci_low']:.2f} to {row['ci_high']:.2f}"
    if row["ci_low"] <= 0.5:
        return start + f"the records after MCI did not predict Alzheimer's disease ({score}), so no pathway is shown."
    start += f"the first year after MCI predicted Alzheimer's disease in the next two ({score})"
    if not row["has_signal"]:
        return start + ", but its states did not clearly differ in conversion, so no pathway is shown."
    return start + f", and conversion differed between its {row['k']} states."


def _name_vocabularies(features: pl.DataFrame) -> str:
    names = pl.col("vocabulary").unique().sort().str.join(" and ")
    used = features.filter(pl.col("vocabulary") != "demographics").group_by("site").agg(names).sort("site")
    groups = used.group_by("vocabulary", maintain_order=True).agg(pl.col("site").str.join(", "))
    read = "; ".join(f"{names} at {sites}" if groups.height > 1 else names for names, sites in groups.iter_rows())
    return f"Besides age, sex and race, the network read {read or 'nothing'}."


def _show_cohort(page: Page, summary: pl.DataFrame) -> None:
    page.table(
        "progression_summary",
        summary,
        caption="The cohort, by what ended each patient's follow-up. Censored means that the records ended.",
        rule=[
            Counts("n", derived=("median_age", "median_years", "n_female"), within=BY_SITE),
            Counts("n_female", of="n"),
        ],
        headers={"site": "Site", "outcome": "Outcome", "n": "Patients", "n_female": "Women"}
        | {"median_age": "Median age", "median_years": "Median years followed"},
        fold="How follow-up ended",
    )


def _show_prediction(page: Page, metrics: pl.DataFrame, calibration: pl.DataFrame) -> None:
    page.heading("Does the first year predict Alzheimer's disease?")
    page.table(
        "trajectory_metrics",
        metrics,
        caption="One prediction per patient at 12 months, for AD within the next 24: 0.5 is chance and 1 is perfect. "
        "The network adds to logistic regression only if it scores higher. The paper pooled every 6-month "
        "subsequence, which flatters a model, as the score of elapsed time alone shows.",
        rule=Counts("n_converters", of="n_patients", derived=("auprc",)),
        headers={"site": "Site", "n_patients": "Patients", "n_converters": "Reached AD", **_AUROC}
        | {"baseline_auroc": "Logistic regression", "pooled_auroc": "Pooled", "elapsed_time_auroc": "Time alone"}
        | {"calibration_error": "Calibration error"},
    )
    caption = (
        "Predicted against observed risk. Points on the diagonal mean that the risks can be taken at face value. "
        "A band of risk is left out if it would give away a small count."
    )
    rule = Counts("n_converted", of="n", derived=("observed",), within=BY_SITE)
    shown = page.table("trajectory_calibration", calibration, caption=caption, rule=rule, show=False)
    plots.show_by_site(page, "trajectory_calibration", shown, plots.draw_calibration, caption, height=2.6)


def _show_stability(page: Page, metrics: pl.DataFrame, transfer: pl.DataFrame) -> None:
    page.heading("Do the states hold?")
    page.table(
        "trajectory_stability",
        metrics.select("site", "k", "p_landmark", "seed_ari", "resample_ari"),
        caption="Agreement is the adjusted Rand index: 1 is identical and 0 is chance. Under about 0.6, the borders "
        "between states are soft and single pathways should not be leaned on.",
        rule=(),
        headers={"site": "Site", "k": "States", "p_landmark": "P, conversion by state"}
        | {"seed_ari": "Agreement between networks", "resample_ari": "Agreement between resamples"},
    )
    if transfer.is_empty():
        page.text("No second site had enough converters to try the model on.")
        return
    page.table(
        "trajectory_transfer",
        transfer,
        caption="Each site's model, unchanged, at the others. An AUROC near the site's own means that it travels.",
        rule=(),
        headers={"model_site": "Trained at", "site": "Applied at", **_AUROC}
        | {"p_landmark": "P, conversion by state", "state_ari": "Agreement with local states"},
    )


def _describe_method(inputs: ProgressionSettings, settings: TrajectorySettings, vocabularies: str) -> str:
    history = f", each with the history of the {inputs.history_days} days before it" if inputs.history_days else ""
    target = (
        "the half-yearly hazards of AD and death, censoring patients at their last record"
        if settings.censor
        else "whether AD was ever coded"
    )
    return (
        f"Pathways follow Xu et al. (2023). Records after the first MCI diagnosis were cut into 3-month windows"
        f"{history}. {vocabularies} Dementia codes and drugs "
        f"were {'left out' if inputs.hide_announcements else 'kept'}. An LSTM of {settings.hidden_size} units learned, "
        f"every 6 months, {target}. Patients were split into {settings.folds} folds, each scored by a network trained "
        f"on the others. Held-out hidden states were aligned by Procrustes rotation and clustered by Ward's method"
        f"{', refined by k-means' if settings.refine_states else ''}. States were compared from a 12-month landmark by "
        f"log-rank tests within folds (Bonferroni), Cox regression and Aalen-Johansen curves."
    )
