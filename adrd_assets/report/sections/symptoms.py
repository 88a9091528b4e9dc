"""Symptoms read from notes: the model and its accuracy, how common each is, diagnoses and subtypes."""

import polars as pl
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from adrd_assets.report.description.groups import pool_counts
from adrd_assets.report.page import INTERVAL, Counts, Page, section
from adrd_assets.report.plots import GREY, OTHER_COLOURS, draw_heat_map, draw_percents
from adrd_assets.schemas.symptoms import DOMAINS, HAS_NOTE
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.symptoms.card import PART, Card

_VIEWS = {"icd": "Codes", "notes": "Notes", "features": "Features"}


@section("Symptoms in the notes", order=60)
def symptoms_section(
    page: Page,
    symptom_model: pl.LazyFrame,
    symptom_cohort_flow: pl.DataFrame,
    symptom_training: pl.DataFrame,
    symptom_accuracy: pl.DataFrame,
    symptom_agreement: pl.DataFrame,
    symptom_counts: pl.DataFrame,
    differential_diagnosis: pl.DataFrame,
    diagnosis_curves: pl.DataFrame,
    diagnosis_weights: pl.DataFrame,
    symptom_profiles: pl.DataFrame,
    settings: SymptomSettings,
) -> None:
    if page.is_absent("symptom_cohort") or page.is_absent("symptom_model") or symptom_counts.is_empty():
        return
    card = Card.from_bytes(symptom_model.filter(part=PART).select("data").collect().item())
    page.text(f"The latest note of each of {page.count(symptom_counts.height)} patients was read by {card.describe()}.")
    if symptom_training.height:
        page.text(f"Labelled sentences of {page.count(symptom_training.height)} patients trained it.")
    _show_flow(page, symptom_cohort_flow)
    _show_accuracy(page, symptom_accuracy, symptom_agreement)
    _show_prevalence(page, symptom_counts)
    page.heading("Do the symptoms tell the diagnoses apart?")
    if not page.is_absent("differential_diagnosis"):
        _show_diagnoses(page, differential_diagnosis, diagnosis_curves, diagnosis_weights)
    page.heading("Symptoms in each group")
    if not page.is_absent("symptom_profiles"):
        _show_profiles(page, symptom_profiles)
    search = f" Optuna chose its settings in {card.trials} trials, on held-out patients." if card.trials else ""
    page.method(
        f"Symptoms follow Cheng et al. (2025). Sections of these kinds were split into sentences: "
        f"{', '.join(settings.sections).replace('_', ' ')}. A first tier chose the sentences that may speak of a "
        f"symptom, and a second called each of seven domains impaired, intact or not mentioned. It was "
        f"{card.describe()} (encoder {card.encoder}).{search} Counts of impaired sentences, and of sentences with a "
        "keyword, each fed an L1 multinomial regression for the diagnosis, in nested five-fold cross-validation."
    )


def _show_flow(page: Page, flow: pl.DataFrame) -> None:
    """Only the later criteria: the first are in the subtype cohort's diagram, and one copy could unmask another."""
    position = pl.col("position") - flow.filter(criterion=HAS_NOTE)["position"][0] + 1
    later = (
        flow.with_columns(position)
        .filter(pl.col("position") >= 0)
        .with_columns(
            criterion=pl.when(position=0)
            .then(pl.lit("Meets the criteria on visits, age and diagnosis"))
            .otherwise("criterion"),
            n_excluded=pl.col("n_excluded") * (pl.col("position") > 0),
        )
    )
    page.flow("symptom_cohort_flow", later, caption="Whose notes were read for symptoms.", fold="Who was included")


def _show_accuracy(page: Page, accuracy: pl.DataFrame, agreement: pl.DataFrame) -> None:
    if accuracy.filter(pl.col("n_labelled") >= page.min_cell).is_empty():
        why = "too few randomly drawn sentences are labelled" if accuracy.height else "no random sample is labelled"
        page.notice(
            f"Its accuracy on this study's notes is unmeasured: {why}. The command adrd label collects such labels."
        )
    else:
        page.table(
            "symptom_accuracy",
            accuracy,
            caption="The model against this study's random sample of labelled sentences, from patients who never "
            "trained it. An F1 of 1 is perfect. A wide interval or a hidden row calls for more labels.",
            rule=Counts("n_labelled", derived=("precision", "recall", "f1", "ci_low", "ci_high"), within=(("state",),)),
            headers={"state": "Answer", "domain": "Domain", "n_labelled": "Labels", "precision": "Precision"}
            | {"recall": "Recall", "f1": "F1", **INTERVAL},
        )
    if agreement.height:
        page.table(
            "symptom_agreement",
            agreement,
            caption="Agreement between labellers. The model cannot be expected to do better than they do.",
            rule=Counts("n_passages", derived=("agreement", "kappa")),
            headers={"field": "Domain", "n_passages": "Sentences", "agreement": "Same answer", "kappa": "Fleiss' κ"},
        )


def _show_prevalence(page: Page, counts: pl.DataFrame) -> None:
    table = counts.select((pl.col(DOMAINS) > 0).sum()).unpivot(variable_name="domain", value_name="n_impaired")
    page.table(
        "symptom_prevalence",
        table.with_columns(n_patients=pl.lit(counts.height), percent=100 * pl.col("n_impaired") / counts.height),
        caption="Patients whose latest note reports an impairment. A note that is silent on a domain counts as none.",
        rule=Counts("n_impaired", of="n_patients", derived=("percent",)),
        headers={"domain": "Domain", "n_impaired": "Patients", "percent": "%"},
    )


def _show_diagnoses(page: Page, areas: pl.DataFrame, curves: pl.DataFrame, weights: pl.DataFrame) -> None:
    means = {row["counts"]: row for row in areas.filter(diagnosis="mean").to_dicts()}
    model, gain = means["model"], means["difference"]
    result = f"mean AUROC {model['auroc']:.2f}, 95% interval {model['ci_low']:.2f} to {model['ci_high']:.2f}"
    if model["ci_low"] > 0.5:
        verdict = "better than" if gain["ci_low"] > 0 else "worse than" if gain["ci_high"] < 0 else "about as well as"
        page.finding(
            f"Symptoms in the latest note tell the diagnoses apart ({result}), {verdict} keyword counts do "
            f"({means['keywords']['auroc']:.2f})."
        )
    else:
        page.finding(f"Symptoms in the latest note do not clearly tell the diagnoses apart ({result}).")
    page.table(
        "differential_diagnosis",
        # The patients left over would be those of the diagnoses that are too rare to show.
        areas.drop("n_patients").sort(pl.col("diagnosis") == "mean", "diagnosis", maintain_order=True),
        caption="Each diagnosis against the rest, in patients whom the regression had not seen. 0.5 is chance.",
        rule=(),
        headers={"diagnosis": "Diagnosis", "counts": "Counts from", "auroc": "AUROC", **INTERVAL},
        fold="Each diagnosis's AUROC with its interval",
    )
    named = curves.join(areas.select("counts", "diagnosis", "auroc"), on=["counts", "diagnosis"], maintain_order="left")
    page.figure(
        "diagnosis_roc",
        page.table("diagnosis_curves", named, caption="The ROC curves, in bands.", rule=(), show=False),
        _draw_curves,
        caption="The nearer a curve comes to the top left, the better that diagnosis is told from the rest. A rare "
        "diagnosis has few corners, to hide small groups, so its curve understates its AUROC. DLB is dementia with "
        "Lewy bodies, and PPA primary progressive aphasia.",
    )
    page.figure(
        "diagnosis_weights",
        page.table("diagnosis_weights", weights, caption="The regressions' coefficients.", rule=(), show=False),
        _draw_weights,
        caption="Red: impairment in that domain points to the diagnosis. Blue: it points away.",
        size=(7, 3),
    )


def _show_profiles(page: Page, profiles: pl.DataFrame) -> None:
    profiles = profiles.with_columns(pl.col("view").replace(_VIEWS))
    if unreal := profiles.filter(verdict="none")["view"].unique().sort().to_list():
        page.text(f"Not profiled, since the data do not support their clusters: {', '.join(unreal).lower()}.")
    table = profiles.filter(pl.col("verdict") != "none")
    if table.is_empty():
        return
    keys = ("view", "method", "verdict", "domain")
    table = pl.concat(
        pool_counts(view, by=keys, n="n_impaired", of="n_patients", min_cell=page.min_cell)
        for view in table.partition_by("view")
    ).filter(pl.col("cluster").n_unique().over("view") > 1)
    if table.is_empty():
        page.text(f"No view has two clusters with notes of at least {page.min_cell} patients each.")
        return
    shown = page.table(
        "symptom_profiles",
        table.with_columns(percent=100 * pl.col("n_impaired") / pl.col("n_patients")),
        caption="Impairments in each cluster.",
        rule=[
            Counts(
                "n_impaired",
                of="n_patients",
                derived=("percent", "prevalence_ratio", "p_adjusted"),
                within=(("view", "domain"),),
            ),
        ],
        show=False,
    )
    page.figure(
        "symptom_profiles",
        shown,
        _draw_profiles,
        caption="The share of each group with each impairment; grey cells are hidden. A star marks a difference from "
        "the other groups (adjusted P under 0.05). Groups marked weak are tentative, and groups by notes were made "
        "from these same notes, so their differences describe them and do not confirm them.",
        size=(8.5, 0.8 + 0.27 * table.select("view", "cluster").n_unique()),
    )


def _draw_curves(figure: Figure, table: pl.DataFrame) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (source, title) in zip(
        panels, {"model": "The model's counts", "keywords": "Keyword counts"}.items(), strict=True
    ):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
        for colour, curve in zip(OTHER_COLOURS, table.filter(counts=source).partition_by("diagnosis"), strict=False):
            points = [0, *curve["false_positive_rate"]], [0, *curve["sensitivity"]]
            axes.plot(*points, color=colour, label=f"{curve['diagnosis'][0]} {curve['auroc'][0]:.2f}")
        axes.set(title=title, xlabel="False positive rate")
        axes.legend(loc="lower right", title="AUROC")
    panels[0].set(ylabel="Sensitivity")


def _draw_weights(figure: Figure, table: pl.DataFrame) -> None:
    axes, own, label = figure.subplots(), table.filter(counts="model"), "Log odds per SD"
    draw_heat_map(axes, own, row="domain", column="diagnosis", value="coefficient", label=label, norm=CenteredNorm(0))
    axes.set(xlabel="Diagnosis", ylabel="Impairment")


def _draw_profiles(figure: Figure, table: pl.DataFrame) -> None:
    mark = pl.when(verdict="weak").then(pl.lit(" (weak)")).otherwise(pl.lit(""))
    table = table.with_columns(name=pl.format("{} {}{}", "view", "group", mark))
    table = table.sort(
        pl.col("view").cast(pl.Enum(_VIEWS.values())), "cluster", pl.col("domain").cast(pl.Enum(DOMAINS))
    )
    axes, star = figure.subplots(), pl.when(pl.col("p_adjusted") < 0.05).then(pl.lit(" *")).otherwise(pl.lit(""))
    draw_percents(axes, table, row="name", column="domain", mark=star)
    axes.set(xlabel="Impairment", ylabel="Group")
    axes.tick_params(axis="x", labelsize=8)
