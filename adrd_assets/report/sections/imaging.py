"""Symptoms from notes, checked against MRI."""

import polars as pl
from matplotlib.figure import Figure

from adrd_assets.report.disclosure import is_just_below
from adrd_assets.report.page import INTERVAL, Counts, Page, Withheld, section
from adrd_assets.report.plots import COLOURS, GREY, draw_forest
from adrd_assets.settings.imaging import ImagingSettings

_STATISTICS = ("odds_ratio", "ci_low", "ci_high", "p_value", "p_adjusted", "smd", "power", "detectable_odds_ratio")


@section("Symptoms and MRI", order=65)
def imaging_section(
    page: Page, mri_validation: pl.DataFrame, mri_cohort_flow: pl.DataFrame, settings: ImagingSettings
) -> None:
    if page.is_absent("mri_validation") or mri_validation.is_empty():
        return
    adjusted = "age, sex and site" if settings.adjust_for_site else "age and sex"
    page.text(
        "If the symptoms read from the notes are real, patients who have one should have less of the brain that serves "
        "it. Each region is taken on both sides, as a share of the head's volume."
    )
    page.flow(
        "mri_cohort_flow",
        mri_cohort_flow,
        caption="From the patients with a note to those with a usable scan.",
        fold="Who was included",
    )
    n_matched = mri_cohort_flow.filter(pl.col("position") == pl.max("position"))["n_remaining"].sum()
    shown = page.table(
        "mri_validation",
        mri_validation.with_columns(name=pl.col("region").str.replace_all("_", " ")),
        caption=f"The odds of the symptom for each standard deviation more volume, allowing for {adjusted}. SMD is the "
        "gap between patients with and without the symptom, in standard deviations. This cohort would usually miss an "
        "odds ratio between the detectable one and 1, so a large P value does not rule out a weak link.",
        rule=[
            Counts("n_impaired", of="n_patients", derived=_STATISTICS),
            _withhold_near_totals(mri_validation, int(n_matched), page.min_cell),
        ],
        headers={"domain": "Symptom", "name": "Region", "n_patients": "Patients", "n_impaired": "With it"}
        | {"odds_ratio": "Odds ratio", **INTERVAL, "p_adjusted": "Corrected P"}
        | {"smd": "SMD", "power": "Power", "detectable_odds_ratio": "Detectable"},
        fold="Each region's odds ratio and power",
    )
    if shown["odds_ratio"].count():
        page.finding(_summarise(shown))
        page.figure(
            "mri_forest",
            shown,
            _draw,
            caption="Left of 1, a smaller region goes with the symptom. Blue marks a link that holds after correcting "
            "for the number of regions tested; lines are 95% intervals.",
            size=(7, 0.9 + 0.25 * shown["odds_ratio"].count()),
        )
    page.method(
        f"Following Cheng et al. (2025), each patient's latest note was matched to scans within {settings.max_days} "
        f"days whose mean quality score, where there was one, was above {settings.min_qc:g}. Patients whose notes "
        "trained the symptom model were left out. Volumes were averaged over a patient's scans and divided by "
        f"intracranial volume. Each symptom was regressed on each volume by logistic regression with {adjusted}, with "
        f"Benjamini and Hochberg's correction. Power came from {settings.simulations:,} simulations of each fit."
    )


def _withhold_near_totals(table: pl.DataFrame, n_matched: int, min_cell: int) -> Withheld:
    """Regions that a few scans lack would give away those few by their differing totals."""
    totals, impaired = table["n_patients"].to_numpy(), table["n_impaired"].to_numpy()
    is_near = is_just_below(totals, [*totals, n_matched], min_cell)
    for domain in table["domain"].unique():
        rows = (table["domain"] == domain).to_numpy()
        for counts in (impaired[rows], (totals - impaired)[rows]):
            is_near[rows] |= is_just_below(counts, counts, min_cell)
    return Withheld(("n_patients", "n_impaired"), pl.lit(pl.Series(is_near)))


def _summarise(table: pl.DataFrame) -> str:
    links = [
        f"{domain} symptoms with a {'smaller' if ratio < 1 else 'larger'} {name} (odds ratio {ratio:.2f})"
        for domain, name, ratio in table.filter(pl.col("p_adjusted") < 0.05)
        .sort("p_value")["domain", "name", "odds_ratio"]
        .iter_rows()
    ]
    if not links:
        return "On MRI, no brain region's volume is clearly linked to the symptoms read from the notes."
    return f"MRI links {'; '.join(links[:3])}{'; and more' if len(links) > 3 else ''}."


def _draw(figure: Figure, table: pl.DataFrame) -> None:
    rows = table.drop_nulls("odds_ratio").with_columns(name=pl.format("{}: {}", "domain", "name"))
    colours = [COLOURS[0] if p_value < 0.05 else GREY for p_value in rows["p_adjusted"]]
    label = "Odds ratio per standard deviation of volume"
    draw_forest(figure.subplots(), rows, name="name", estimate="odds_ratio", label=label, colours=colours)
