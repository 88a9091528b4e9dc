"""What was read from the extracts, and what was left out."""

import polars as pl

from adrd_assets.report.page import Counts, Page, section
from adrd_assets.settings.extracts import COLUMNS

_ORDER = (*COLUMNS, "mri_volumes", "mri_qc")
_NAMES = {"site": "Site", "table": "Table"}
_WORDS = {"mri_scans": "MRI scans", "mri_volumes": "MRI volumes", "mri_qc": "MRI quality scores"}


@section("The data that were read", order=95)
def extracts_section(page: Page, extract_profile: pl.DataFrame) -> None:
    profile = extract_profile.sort("site", pl.col("table").cast(pl.Enum(_ORDER)), "measure", "detail")
    _show_tables(page, profile)
    rejected, damaged = (_details(profile, measure) for measure in ("rejected", "damaged"))
    if rejected.is_empty():
        page.text("No row was rejected.")
    else:
        page.table(
            "rejects",
            rejected.rename({"detail": "reason"}),
            caption="What was rejected, and so enters no analysis. The study's rejects table gives each file and row.",
            rule=Counts("n_rows"),
            headers=_NAMES | {"reason": "Reason", "n_rows": "Rows"},
        )
    if damaged.height:
        page.notice(
            "A spreadsheet has damaged some diagnosis codes, by reading them as numbers. Lost zeros were put back "
            "where that gives the one valid code, but a damaged code that reads as another valid one cannot be "
            "found. Export the diagnoses again as text."
        )
        page.table(
            "damaged_codes",
            damaged.rename({"detail": "damage"}),
            caption="Diagnosis codes that were found to be damaged.",
            rule=Counts("n_rows"),
            headers={"site": "Site", "damage": "Damage", "n_rows": "Rows"},
        )
    page.method(
        "Each site's extracts were added up in order: a row with an id replaced its earlier version, and any other "
        "row that a later extract repeated counted once. Rows that could not be read, or that named no listed "
        "patient, were rejected and counted."
    )


def _details(profile: pl.DataFrame, measure: str) -> pl.DataFrame:
    return profile.filter(measure=measure).select("site", "table", "detail", n_rows="value")


def _show_tables(page: Page, profile: pl.DataFrame) -> None:
    def value(measure: str) -> pl.Expr:
        return pl.col("value").filter(pl.col("measure") == measure).first()

    tables = profile.group_by("site", "table", maintain_order=True).agg(
        n_rows=value("rows"), n_patients=value("patients")
    )
    # The number of patients opens the cohort's flow chart, which may need to hide it.
    tables = tables.filter(pl.col("n_rows") > 0, pl.col("table") != "patients")
    is_few = pl.col("n_patients").fill_null(
        pl.col("n_patients").filter(pl.col("table") == "mri_scans").min().over("site")
    )
    shown = tables.with_columns(n_rows=pl.when(is_few >= page.min_cell).then("n_rows")).drop("n_patients")
    shown = shown.with_columns(name=pl.col("table").replace(_WORDS))
    page.table(
        "extract_tables",
        shown,
        caption="Rows in each table, after repeats and rejected rows were removed. An analysis whose table is not "
        "listed was skipped. A table of very few patients has no count.",
        rule=Counts("n_rows"),
        headers={"site": "Site", "name": "Table", "n_rows": "Rows"},
        fold="Rows in each table",
    )
