"""Who was studied."""

import polars as pl

from adrd_assets.report.description.groups import place_of, pool_levels
from adrd_assets.report.description.traits import tabulate
from adrd_assets.report.page import Counts, Page, section
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.vocabulary import VocabularySettings

_KEY = (
    "AD is Alzheimer's disease, FTD frontotemporal dementia, LBD Lewy body dementia and VCI vascular cognitive "
    "impairment. Other includes primary progressive aphasia, posterior cortical atrophy, progressive supranuclear "
    "palsy, corticobasal degeneration and mixed dementia."
)
_SYSTEMS = {"ICD9CM": "ICD-9-CM", "ICD10CM": "ICD-10-CM", "SNOMED": "SNOMED CT", "READ2": "Read v2"}
_MUCH_UNMAPPED = 0.2


@section("The cohort", order=10)
def cohort_section(
    page: Page,
    cohort: pl.DataFrame,
    cohort_flow: pl.DataFrame,
    code_coverage: pl.DataFrame,
    settings: CohortSettings,
    vocabulary: VocabularySettings,
) -> None:
    n_sites = cohort["site"].n_unique()
    page.finding(
        f"The cohort has {page.count(cohort.height)} patients with dementia"
        + (f", from {n_sites} sites." if n_sites > 1 else ".")
    )
    page.flow(
        "cohort_flow", cohort_flow, caption="Who entered the cohort. Each box is one more thing a patient needed."
    )
    page.method(_write_method(settings, vocabulary))
    if cohort.height < page.min_cell:
        return
    people = pool_levels(cohort, page.min_cell).with_columns(level="diagnosis", group="diagnosis")
    people = people.with_columns(cluster=place_of("diagnosis") + 1)
    caption = f"The cohort by diagnosis. {_KEY}"
    tabulate(page, "cohort_by_diagnosis", people, traits=["sex"], noun="", caption=caption)
    _show_coverage(page, code_coverage)


def _show_coverage(page: Page, coverage: pl.DataFrame) -> None:
    """Whole percentages of records only: a count of records that few patients hold says as much as a count of them."""
    routes = coverage.filter(pl.col("route") != "dementia").group_by("system", "route")
    table = routes.agg(pl.sum("n_records", "n_patients")).sort("system", "route")
    table = table.with_columns(percent=100 * pl.col("n_records") / pl.col("n_records").sum())
    unmapped = table.filter(route="unmapped")["percent"].sum()
    if table.height:
        page.table(
            "code_coverage",
            table.select(
                "system",
                "route",
                "n_patients",
                pl.col("percent").round().cast(pl.Int64),
                name=pl.col("system").replace(_SYSTEMS),
            ),
            caption="How the cohort's other diagnoses were brought to ICD-9-CM. An unmapped code is kept as recorded.",
            rule=Counts("n_patients", derived=("percent",)),
            headers={"name": "Recorded in", "route": "Route", "percent": "% of records"},
            show=table.height > 1 or unmapped > 0,
            fold="How the diagnosis codes were translated",
        )
    if _MUCH_UNMAPPED <= unmapped / 100 <= 1 - _MUCH_UNMAPPED:
        page.notice(
            f"About {round(unmapped, -1):.0f}% of diagnosis records could not be translated, so one disease may "
            "appear under two codes, and clusters may follow the coding system."
        )


def _write_method(settings: CohortSettings, vocabulary: VocabularySettings) -> str:
    limits = [
        f" of type {' or '.join(settings.visit_types)}" * bool(settings.visit_types),
        f" to {' or '.join(settings.departments)}" * bool(settings.departments),
        f" from {settings.start_date}" * bool(settings.start_date),
        f" until {settings.end_date}" * bool(settings.end_date),
    ]
    when = (
        "at the latest visit, or at their latest diagnosis if that visit recorded none"
        if settings.at_latest_visit
        else "at any time, and were categorised by the latest specific one"
    )
    note = f"a note of {settings.min_note_chars} or more characters" + " from that visit" * settings.at_latest_visit
    lists = "the study's own lists" if vocabulary.dementia_codes or vocabulary.dementia_names else "the shipped lists"
    return (
        f"Patients needed {settings.min_visits} or more attended visits{''.join(limits)}, and to be older than "
        f"{settings.min_age:g} at the first. They needed a dementia code or diagnosis name, by {lists}, {when}. "
        + (f"They also needed {note}. " if settings.require_note else f"The note analyses also needed {note}. ")
        + "They needed at least one code other than dementia. " * settings.require_other_code
        + "Age of onset was as recorded, or else the age at the first visit. Codes for dementia and mild cognitive "
        "impairment were left out of the diagnosis histories."
        + " ICD-10-CM codes were translated to ICD-9-CM with the CMS General Equivalence Mappings, through the parent "
        "code where needed." * vocabulary.to_icd9
    )
