"""The cohort and features of the four-method comparison."""

import polars as pl
from matplotlib.figure import Figure

from adrd_assets.report.page import Counts, Page, section
from adrd_assets.report.plots import COLOURS, GREY
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.settings.outcomes import OutcomeSettings

_ROLES = {"train": "Training set", "test": "Test set", "unspecified": "Unspecified dementia"}


@section("How the clinical features were chosen", order=40)
def features_section(
    page: Page,
    feature_cohort_flow: pl.DataFrame,
    feature_levels: pl.DataFrame,
    feature_split: pl.DataFrame,
    feature_axes: pl.DataFrame,
    settings: FeatureSettings,
    outcome_settings: OutcomeSettings,
) -> None:
    page.text(
        "The clinical features are the conditions that patients had before the diagnosis and the symptoms after it."
    )
    page.flow(
        "feature_cohort_flow", feature_cohort_flow, caption="Who entered the feature cohort.", fold="Who was included"
    )
    if page.is_absent("feature_matrix") or feature_split.is_empty():
        return
    held_out = feature_split["held_out"][0]
    page.table(
        "feature_split",
        feature_split.sort(pl.col("role").cast(pl.Enum(list(_ROLES)))).with_columns(pl.col("role").replace(_ROLES)),
        caption="Clusters are found in the training set, who have Alzheimer's disease, and looked for again in the "
        f"others. The test set is made of {held_out} held out at random.",
        rule=Counts("n_patients", within=((),)),
        headers={"role": "Set", "n_patients": "Patients"},
    )
    n_train = int(feature_split.filter(role="train")["n_patients"].sum())
    if n_train >= page.min_cell:
        _show_levels(page, feature_levels, n_train)
        axes = page.table("feature_axes", feature_axes, caption="The axes of the features.", rule=(), show=False)
        page.figure(
            "feature_scree",
            axes,
            _draw_scree,
            caption="How much of the variation between patients each axis holds. The blue ones were clustered. A few "
            "tall bars before a flat run suggest features that go together; an even slope suggests none.",
            size=(7, 2.6),
        )
    window = f"in the {outcome_settings.landmark_months} months from" if settings.symptoms_to_landmark else "from"
    page.method(
        f"Clinical features follow Alexander et al. (2021): comorbidities recorded "
        f"{'by the day of' if settings.same_day_comorbidities else 'before'} the first dementia diagnosis; symptoms "
        f"recorded {window} that day, unless a comorbidity explains them; fifths of age at diagnosis; sex; smoking; "
        f"and drinking. The age bands, the choice of categories common enough to keep, and the "
        f"multiple correspondence analysis came from the training set alone; {held_out} were held out as the test set."
    )


def _show_levels(page: Page, levels: pl.DataFrame, n_train: int) -> None:
    is_condition = pl.col("level").is_in(["yes", "no"])
    note = (
        pl.when(~pl.col("is_kept"))
        .then(pl.lit("not used"))
        .when(pl.col("counts_as") != pl.col("level"))
        .then("counted as " + pl.col("counts_as"))
    )
    # A condition that nobody has is listed too.
    absent = levels.filter(pl.len().over("feature") == 1, level="no").with_columns(level=pl.lit("yes"), n_patients=0)
    table = pl.concat([levels, absent], how="vertical_relaxed").select(
        pl.col("feature").str.replace_all("_", " "),
        "level",
        "n_patients",
        n_training=pl.lit(n_train),
        percent=100 * pl.col("n_patients") / n_train,
        note=note.otherwise(pl.lit("")),
    )
    shown = {"n_patients": "Patients", "percent": "%", "note": "Note"}
    page.table(
        "feature_prevalence",
        table.filter(level="yes").drop("level").sort(-pl.col("n_patients").clip(page.min_cell - 1), "feature"),
        caption="Comorbidities and symptoms in the training set. One that too few patients have is not used.",
        rule=Counts("n_patients", of="n_training", derived=("percent",)),
        headers={"feature": "Comorbidity or symptom"} | shown,
        fold="How common each comorbidity and symptom is",
    )
    page.table(
        "feature_categories",
        table.filter(~is_condition),
        caption="The other features in the training set.",
        rule=Counts("n_patients", of="n_training", derived=("percent",), within=(("feature",),)),
        headers={"feature": "Feature", "level": "Category"} | shown,
        fold="Age, sex, smoking and drinking",
    )


def _draw_scree(figure: Figure, table: pl.DataFrame) -> None:
    first = table.head(20)
    axes = figure.subplots()
    axes.bar(first["axis"], first["percent"], color=[COLOURS[0] if kept else GREY for kept in first["is_kept"]])
    axes.set(xlabel="Axis of the correspondence analysis", ylabel="Variation (%)", xticks=first["axis"].to_list())
