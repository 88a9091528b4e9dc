"""Whether the subtypes are real."""

from itertools import pairwise

import polars as pl
from matplotlib.figure import Figure

from adrd_assets.report.description.wording import join_words
from adrd_assets.report.page import Counts, Page, section
from adrd_assets.report.plots import COLOURS, draw_alluvial
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import CLUSTERING, VIEW_NAMES, VIEWS
from adrd_assets.settings.clustering import METHOD_NAMES, ClusteringSettings
from adrd_assets.settings.codes import CodeSettings
from adrd_assets.settings.validation import ValidationSettings

_LEADS = {
    "supported": "The {view}{each} support {k} subtypes.",
    "weak": "The {view} give only weak evidence of subtypes, so treat their clusters as a hypothesis.",
    "none": "The {view} show no evidence of subtypes, so their clusters are not findings.",
}
_CRITERIA = {"silhouette": "Silhouette", "bic": "BIC (lower is better)", "inertia": "Spread within clusters"}


@section("Are the subtypes real?", order=20)
def validation_section(
    page: Page,
    clusters: pl.DataFrame,
    cluster_criteria: pl.DataFrame,
    cluster_validation: pl.DataFrame,
    cluster_stability: pl.DataFrame,
    cluster_replication: pl.DataFrame,
    cluster_confounding: pl.DataFrame,
    cluster_agreement: pl.DataFrame,
    settings: ValidationSettings,
    clustering: ClusteringSettings,
    codes: CodeSettings,
) -> None:
    if page.is_absent("cluster_validation") or cluster_validation.is_empty():
        page.verdict("These data did not allow a search for subtypes.")
        return
    headlines = cluster_validation.filter("is_headline")
    _state_verdicts(page, headlines)
    page.text(
        "Every method returns clusters, even from noise. So each clustering was compared with simulated patients who "
        "have no subtypes, tried again on resampled and on held-out patients, and checked for following the size of "
        "the record, the length of the note, the provider, the site or sex."
    )
    page.table(
        "cluster_validation",
        _label(cluster_validation.drop("n_patients")),
        caption="Only supported clusterings are findings. The gap says how clearly patients thin out between clusters, "
        "and must beat what patients without subtypes reach. Stability of 0.75 or more is good. The silhouette runs "
        "up to 1 for tight clusters, but slices of one continuous group can score well on it too.",
        rule=(),
        headers={
            "clustering": "Clustering",
            "k": "Clusters",
            "verdict": "Verdict",
            "tested_gap": "Gap",
            "null_gap": "Gap without subtypes",
            "p_value": "P",
            "jaccard": "Stability",
            "silhouette": "Silhouette",
        },
    )
    others = _label(cluster_validation.filter(~pl.col("is_headline"), pl.col("verdict") != "supported"))
    if others.height:
        page.bullets([f"{name}: {reason}" for name, reason in others.select("clustering", "reason").iter_rows()])
    _show_criteria(page, cluster_criteria, headlines)
    _show_confounding(page, cluster_confounding)
    _show_resampling(page, cluster_stability, cluster_replication)
    _show_agreement(page, clusters, cluster_agreement)
    _describe_methods(page, cluster_validation, settings, clustering, codes)


def _state_verdicts(page: Page, headlines: pl.DataFrame) -> None:
    """One sentence for views that agree. Why a view failed is a finding; why it passed is left to this section."""
    sentences = []
    for verdict, lead in _LEADS.items():
        rows = headlines.filter(verdict=verdict)
        for alike in rows.partition_by("k" if verdict == "supported" else "verdict"):
            views = join_words([VIEW_NAMES[view] for view in alike["view"]])
            sentences.append(lead.format(view=views, each=" each" * (alike.height > 1), k=alike["k"][0]))
    page.verdict(" ".join(sentences))
    for (verdict, reason), alike in headlines.group_by("verdict", "reason", maintain_order=True):
        write = page.text if verdict == "supported" else page.finding
        write(f"{join_words([VIEW_NAMES[view] for view in alike['view']]).capitalize()}: {reason}")


def _label(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(clustering=_name("view", "method"))


def _name(view: str, method: str) -> pl.Expr:
    names = {key: name.capitalize() for key, name in VIEW_NAMES.items()}
    return pl.format("{} ({})", pl.col(view).replace(names), pl.col(method).replace(METHOD_NAMES))


def _show_criteria(page: Page, criteria: pl.DataFrame, headlines: pl.DataFrame) -> None:
    leading = criteria.join(
        headlines.select(*CLUSTERING, "is_headline"), on=CLUSTERING, how="left", maintain_order="left"
    )
    table = _label(leading.with_columns(pl.col("is_headline").fill_null(False)))
    shown = page.table(
        "cluster_criteria", table, caption="Each criterion at each number of clusters.", rule=(), show=False
    )
    if table.filter("is_headline")["k"].n_unique() > 1:
        page.figure(
            "choice_of_k",
            shown,
            _draw_criteria,
            caption="How the number of clusters was chosen; the large dot is the choice. A clear peak in the "
            "silhouette, a sharp bend in the spread or a clear low in the BIC favours one number. Flat curves do not.",
            size=(8, 4),
        )


def _draw_criteria(figure: Figure, table: pl.DataFrame) -> None:
    leading = table.filter("is_headline", pl.col("criterion").is_in([*_CRITERIA, "net_similarity"]))
    parts = leading.partition_by("clustering")
    for panel, part in zip(figure.subfigures(1, len(parts), squeeze=False)[0], parts, strict=True):
        names = [name for name in (*_CRITERIA, "net_similarity") if name in part["criterion"]][:2]
        rows = panel.subplots(len(names), sharex=True, squeeze=False)[:, 0]
        for axes, name in zip(rows, names, strict=True):
            curve = part.filter(criterion=name)
            axes.plot(curve["k"], curve["value"], marker=".", color=COLOURS[0])
            axes.plot(*curve.filter("is_chosen").select("k", "value"), "o", markersize=9, color="black")
            axes.set(ylabel=_CRITERIA.get(name, "Net similarity"), xticks=curve["k"])
        rows[0].set_title(part["clustering"][0].replace(" (", "\n("))
        rows[-1].set_xlabel("Number of clusters")


def _show_confounding(page: Page, confounding: pl.DataFrame) -> None:
    if confounding.is_empty():
        return
    page.heading("Do the clusters follow something other than the illness?")
    wide = _label(confounding).with_columns(percent=(100 * pl.col("explained")).round().cast(pl.Int64))
    wide = wide.pivot("confounder", index=[*CLUSTERING, "clustering"], values="percent")
    page.table(
        "cluster_confounding",
        wide,
        caption="The percentage of the split that each factor explains. Record size, note length or sex at 50 or more "
        "rules a clustering out. Providers and sites do see different patients, so they rule it out from 75. Sex is "
        "itself one of the clinical features, and is not held against those.",
        rule=(),
        headers={name: name.capitalize() for name in wide.columns if name not in CLUSTERING},
    )


def _show_resampling(page: Page, stability: pl.DataFrame, replication: pl.DataFrame) -> None:
    page.heading("Do the clusters come back?")
    if (least := min(stability["jaccard"].drop_nulls(), default=None)) is not None:
        page.text(
            f"When patients are resampled, the least stable cluster overlaps its match by {least:.2f}; 1 is perfect."
        )
    by_cluster = _label(stability).pivot("cluster", index=[*CLUSTERING, "clustering"], values="jaccard")
    by_cluster = by_cluster.rename({name: f"cluster_{name}" for name in by_cluster.columns if name.isdigit()})
    page.table(
        "cluster_stability",
        by_cluster,
        caption="Each cluster's overlap with its best match when patients are resampled. Under 0.6, do not trust it.",
        rule=(),
        headers={name: name.replace("_", " ").capitalize() for name in by_cluster.columns if name not in CLUSTERING},
        fold="Each cluster's stability",
    )
    if replication.is_empty():
        page.text("Too few patients could be set aside to look for the clusters again.")
        return
    page.table(
        "cluster_replication",
        # Whole fives, so that the few who disagree cannot be counted.
        _label(replication).select(
            *CLUSTERING,
            "clustering",
            "test_set",
            percent_agreeing=((20 * pl.col("agreement")).round() * 5).cast(pl.Int64),
            adjusted_rand=pl.col("adjusted_rand").round(1) + 0.0,
        ),
        caption="Patients who were set aside were clustered on their own, and also sorted by a rule learned from the "
        "others. The last column corrects their agreement for chance: 0 is chance and 1 is perfect.",
        rule=(),
        headers={
            "clustering": "Clustering",
            "test_set": "Set aside",
            "percent_agreeing": "Agreement (%, to the nearest 5)",
            "adjusted_rand": "Beyond chance",
        },
        fold="Agreement in patients who were set aside",
    )


def _show_agreement(page: Page, clusters: pl.DataFrame, agreement: pl.DataFrame) -> None:
    agreement = agreement.filter(pl.col("n_patients") >= page.min_cell)
    if agreement.is_empty():
        return
    page.heading("Do the methods agree?")
    if (least := min(agreement["adjusted_rand"].drop_nulls(), default=None)) is not None:
        page.text(
            f"The two clusterings that are least alike agree at {least:.2f}, where 0 is chance and 1 is identical."
        )
    page.table(
        "cluster_agreement",
        _label(agreement.drop("n_patients")).with_columns(
            pl.col("adjusted_rand").round(2), other=_name("other_view", "other_method")
        ),
        caption="Agreement beyond chance, from 0 to 1. Real subtypes are found whichever method looks for them.",
        rule=(),
        headers={"clustering": "Clustering", "other": "Compared with", "adjusted_rand": "Agreement"},
        fold="Agreement between each pair of clusterings",
    )
    methods = clusters.filter(view="features").partition_by("method")
    if len(methods) < 2:
        return
    links = pl.concat(
        one.join(other, on=PATIENT)
        .group_by(source_method="method", source="cluster", target_method="method_right", target="cluster_right")
        .agg(n=pl.len(), stage=pl.lit(stage))
        for stage, (one, other) in enumerate(pairwise(methods))
    ).sort("stage", "source", "target")
    rule = Counts("n", within=(("stage", "source"), ("stage", "target")))
    shown = page.table("method_flows", links, caption="Patients by cluster under each pair.", rule=rule, show=False)
    if shown["n"].count():
        page.figure(
            "method_alluvial",
            shown,
            _draw_flows,
            caption="Where each method's clusters of the clinical features go under the next method. Level, unbroken "
            "bands mean agreement. Bands of few patients, and any that would give those away, are left out.",
            size=(8, 2.6),
        )


def _draw_flows(figure: Figure, table: pl.DataFrame) -> None:
    stages = table.unique("stage", maintain_order=True)
    names = [*stages["source_method"], stages["target_method"][-1]]
    draw_alluvial(figure.subplots(), table, stages=[METHOD_NAMES[name] for name in names])


def _describe_methods(
    page: Page,
    verdicts: pl.DataFrame,
    settings: ValidationSettings,
    clustering: ClusteringSettings,
    codes: CodeSettings,
) -> None:
    views = [view for view in VIEWS if view in verdicts["view"]]
    sentences = []
    if "icd" in views:
        origin = f"read from {codes.vectors.name}" if codes.vectors else "learned from the cohort's own co-occurrences"
        pooling = (
            "the sum over all their records"
            if codes.pooling == "sum"
            else "the mean over their distinct conditions, on the axes that rose above noise among patients of like "
            "record size, site and coding era"
        )
        sentences.append(f"Code vectors were {origin}; a patient's vector was {pooling}.")
    if by_ward := " and ".join(VIEW_NAMES[view] for view in views if view != "features"):
        refined = ", refined by k-means" + " and, for codes, by likelihood" * ("icd" in views)
        choice = (
            f"k fixed at {clustering.k}" if clustering.k else f"k from 2 to {clustering.max_k} chosen by silhouette"
        )
        sentences.append(f"The {by_ward} were clustered by Ward's method{refined * clustering.refine}, with {choice}.")
    if "features" in views:
        names = ", ".join(METHOD_NAMES[method] for method in verdicts.filter(view="features")["method"])
        sentences.append(f"The training set's clinical features were clustered by {names}; the first is the headline.")
    page.method(" ".join(sentences))
    page.method(
        f"Each clustering's gap (the depth of the valleys in density) was compared with those of up to "
        f"{settings.null_cohorts} simulated cohorts "
        f"that kept smooth gradients but had no subtypes, each reduced and clustered as the real one was, on at most "
        f"{settings.null_patients:,} patients, with sequential stopping (Besag and Clifford, 1991). Stability was the "
        f"mean Jaccard index over {settings.bootstraps} bootstrap samples (Hennig, 2007). A clustering was called "
        "supported if P was 0.01 or less, the gap was 1.5 standard errors or more, stability was 0.75 or more, it did "
        "not fail to replicate, and no confounder explained it."
    )
