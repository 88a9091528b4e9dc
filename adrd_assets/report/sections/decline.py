"""Cognitive decline in notes, before it is coded."""

import polars as pl
from matplotlib.figure import Figure

from adrd_assets.report.page import Counts, Page, section
from adrd_assets.report.plots import COLOURS, GREY, other_colour
from adrd_assets.settings.decline import DeclineLabelSettings, DeclineSettings

_MONTH = 365.25 / 12
_BANDS = {"Under 6 months": 0, "6 to 12 months": 6, "1 to 2 years": 12, "2 to 3 years": 24, "3 years or more": 36}
_NONE = "No evidence found"
_MODELS = {
    "cues": "a logistic regression on each mention of cognition and the words around it, fitted to model-labelled "
    "starter sections and to any sections labelled in set I",
    "network": "a character CNN, word2vec and a bidirectional LSTM with attention, trained on set I",
}


@section("Cognitive decline before it is coded", order=70)
def decline_section(
    page: Page,
    decline_cohort_flow: pl.DataFrame,
    cognitive_decline: pl.DataFrame,
    decline_metrics: pl.DataFrame,
    decline_curves: pl.DataFrame,
    decline_keywords: pl.DataFrame,
    decline_agreement: pl.DataFrame,
    decline_screening_totals: pl.DataFrame,
    settings: DeclineSettings,
    labelling: DeclineLabelSettings,
) -> None:
    if not page.is_absent("cognitive_decline") and cognitive_decline.height:
        _show_lead(page, cognitive_decline, settings)
        page.flow(
            "decline_cohort_flow",
            decline_cohort_flow,
            caption="Whose earlier notes were read.",
            fold="Who was included",
        )
    if cognitive_decline.height or decline_metrics.height:
        page.heading("How well the notes were read")
        if not page.is_absent("decline_metrics"):
            _show_accuracy(page, decline_metrics, decline_curves, decline_keywords, settings, labelling)
    for n_shared, kappa in decline_agreement.drop_nulls()["n_passages", "kappa"].iter_rows():
        if n_shared >= page.min_cell:
            page.text(
                f"On {n_shared:,} sections with several labellers, Fleiss' κ was {kappa:.2f}; 1 is full agreement."
            )
    if decline_screening_totals["n_screened"].sum():
        n_screened, n_listed = decline_screening_totals["n_screened", "n_listed"].sum().row(0)
        page.heading("Patients with evidence and no diagnosis")
        page.text(
            f"Among living patients over {settings.min_age:g} with notes and no cognitive diagnosis, the notes of "
            f"{page.share(n_listed, n_screened)} suggest decline. They are ranked, with the deciding words, in "
            "private/screening/. The list is a research aid, not a diagnosis."
        )


def _show_lead(page: Page, patients: pl.DataFrame, settings: DeclineSettings) -> None:
    months = patients["lead_days"].drop_nulls() / _MONTH
    lead = ""
    # A median shows that `min_cell` had evidence, which in a small cohort all but gives the rest.
    if months.len() >= page.min_cell and patients.height >= 2 * page.min_cell:
        low, median, high = months.quantile([0.25, 0.5, 0.75], "linear")
        lead = f", a median of {median:.0f} months before the code (middle half: {low:.0f} to {high:.0f})"
    page.finding(
        "Among patients with mild cognitive impairment, an earlier note showed decline in "
        f"{page.share(months.len(), patients.height)}{lead}."
    )
    starts = [start for start in _BANDS.values() if start < 12 * settings.lookback_years]
    counts = [
        int(months.is_between(*band, closed="left").sum()) for band in zip(starts, [*starts[1:], 1e9], strict=True)
    ]
    table = pl.DataFrame(
        {"lead": [_NONE, *list(_BANDS)[: len(starts)]], "n_patients": [patients.height - months.len(), *counts]}
    ).with_columns(percent=100 * pl.col("n_patients") / patients.height)
    # The finding gives the number with evidence, so the bands add up to a known total of their own.
    table = table.with_columns(has_evidence=pl.col("lead") != _NONE)
    rule = Counts("n_patients", derived=("percent",), within=((), ("has_evidence",)))
    shown = page.table("decline_lead_time", table, caption="The lead of the first evidence.", rule=rule, show=False)
    if shown.filter("has_evidence")["n_patients"].sum():
        page.figure(
            "decline_lead_time",
            shown,
            _draw_lead,
            caption="How long before the first code a note first showed decline. The longer the lead, the earlier a "
            f"reader of the notes could have known. No lead can exceed a patient's notes, or {settings.lookback_years} "
            "years." + " † hides a small count." * shown["n_patients"].has_nulls(),
            size=(8, 2.8),
        )
    page.method(
        f"Following Wang et al. (2021), notes from the {settings.lookback_years} years before a first code for mild "
        f"cognitive impairment were split into sections and read by {_MODELS[patients['model'][0]]}. The first note "
        f"with a section of probability {settings.threshold:g} or more dates the evidence."
    )


def _show_accuracy(
    page: Page,
    metrics: pl.DataFrame,
    curves: pl.DataFrame,
    keywords: pl.DataFrame,
    settings: DeclineSettings,
    labelling: DeclineLabelSettings,
) -> None:
    n, positive = pl.col("n"), pl.col("n_positive")
    metrics = metrics.filter(positive >= page.min_cell, n - positive >= page.min_cell)
    if metrics.is_empty():
        page.notice(f"Accuracy is shown once a set has {page.min_cell} sections labelled yes and as many labelled no.")
        return
    # PPV and sensitivity give the two-by-two table away, so they go when any of its four cells is small.
    metrics = metrics.with_columns(n_cleared=n - positive - pl.col("n_flagged") + pl.col("n_found"))
    derived = ("ppv", "sensitivity", "n_flagged", "n_found", "n_cleared")
    rules = [Counts("n_found", of=total, derived=derived) for total in ("n_flagged", "n_positive")]
    rules.append(Counts("n_cleared", derived=derived))
    page.table(
        "decline_metrics",
        metrics,
        caption="Each model against this study's labels; 1 is perfect. Cues is the default model. Set I holds sections "
        "with a keyword, and set II any section, as in everyday use. "
        "Where intervals overlap widely, the labels cannot tell the models apart.",
        rule=rules,
        headers={"set": "Set", "model": "Model", "n": "Sections", "auroc": "AUROC", "auroc_low": "95% interval"}
        | {"auprc": "AUPRC", "auprc_low": "95% interval", "ppv": "PPV", "sensitivity": "Sensitivity"},
    )
    curves = curves.join(metrics, on=["set", "model"], how="semi", maintain_order="left")
    bands = page.table(
        "decline_curves", curves, caption="The curves' points.", rule=Counts("n_positive", of="n"), show=False
    )
    page.figure(
        "decline_curves",
        bands,
        _draw_curves,
        caption="ROC and precision-recall curves. The nearer the top corner, the better the model. Points are merged "
        "so that none rests on a few sections.",
        size=(8, 3.2 * curves["set"].n_unique()),
    )
    if keywords.filter(pl.col("n_patients") >= page.min_cell).height:
        page.table(
            "decline_keywords",
            keywords,
            caption="Words that drew the network's attention. One that the filter lacks may be worth adding to it.",
            rule=Counts("n_patients", holders="n_patients"),
            headers={"word": "Word", "n_patients": "Patients", "is_keyword": "In the filter"},
            max_rows=15,
        )
    if metrics["model"].n_unique() == 1:
        return
    page.method(
        f"Decline models that learn from the study's labels were cross-validated on set I in {labelling.folds} folds "
        f"grouped by patient, then trained on all of it and tested on set II, which is from other patients. Intervals "
        f"are from {labelling.resamples:,} bootstrap samples of patients; PPV and sensitivity are at "
        f"{settings.threshold:g}."
    )


def _draw_lead(figure: Figure, table: pl.DataFrame) -> None:
    axes = figure.subplots()
    colours = [COLOURS[0] if has_evidence else GREY for has_evidence in table["has_evidence"]]
    bars = axes.bar(table["lead"], table["n_patients"].fill_null(0), color=colours)
    axes.bar_label(bars, ["†" if count is None else f"{count:,}" for count in table["n_patients"]])
    axes.set(xlabel="From the first evidence to the first code", ylabel="Patients")
    axes.margins(y=0.12)
    axes.tick_params(axis="x", labelsize="small")


def _draw_curves(figure: Figure, table: pl.DataFrame) -> None:
    sets, models = table.partition_by("set"), table["model"].unique(maintain_order=True).to_list()
    for (roc, precision), rows in zip(figure.subplots(len(sets), 2, squeeze=False), sets, strict=True):
        for points in rows.partition_by("model"):
            style = {
                "color": other_colour(models.index(points["model"][0]) + 1),
                "label": points["model"][0],
                "marker": ".",
            }
            roc.plot([0, *points["false_positive_rate"]], [0, *points["sensitivity"]], **style)
            precision.plot(points["sensitivity"], points["precision"], **style)
        limits = {"xlim": (-0.02, 1.02), "ylim": (0, 1.03), "title": f"Set {rows['set'][0]}"}
        roc.set(xlabel="False positive rate", ylabel="Sensitivity", **limits)
        precision.set(xlabel="Sensitivity", ylabel="PPV", **limits)
    figure.axes[0].legend(fontsize="small", loc="lower right")
