"""What `adrd check` says of a site. It holds counts and file names, never a cell."""

import re
from collections.abc import Iterator

import polars as pl

from adrd_assets.extracts import reasons
from adrd_assets.extracts.inventory import Inventory
from adrd_assets.extracts.places import DATABASE
from adrd_assets.settings.extracts import COLUMNS

ORDER = (*COLUMNS, "mri_volumes", "mri_qc")
DATA_FILE = r"(?i)\.(csv|tsv|gz|parquet|xls\w?|zip|json|xml|sas7bdat|dta|sav|rds)\b"
ANALYSES = {
    "Subtypes from diagnosis codes": ("patients with dementia",),
    "Subtypes from clinical features, and mortality": ("patients with dementia",),
    "Subtypes and topics from notes": ("patients with dementia", "notes"),
    "Treatment outcomes": ("patients with dementia", "medications"),
    "Decline in test scores": ("patients with dementia", "scores"),
    "Time to a care home": ("patients with dementia", "events"),
    "Symptoms in notes": ("patients with dementia", "notes"),
    "Symptoms against MRI volumes": ("patients with dementia", "notes", "mri_volumes"),
    "Early evidence of decline in notes": ("patients with MCI", "notes"),
    "Pathways from MCI": ("patients with MCI",),
}


def list_sources(inventory: Inventory) -> Iterator[str]:
    for extract in sorted({source.extract for source in inventory.sources}):
        yield "  database" if extract == DATABASE else f"  extract {'/'.join(extract) or '(files in the site folder)'}"
        own = [source for source in inventory.sources if source.extract == extract]
        for source in sorted(own, key=lambda source: ORDER.index(source.table)):
            yield f"    {source.table:<12} {source.sheet.label} ({source.feed.format if source.feed else 'MRI'})"
    if inventory.unread:
        yield "  not read"
        yield from (f"    {label}: {why}" for label, why in sorted(inventory.unread.items()))
    yield from (f"  A mapping under extracts.tables.{table} fits no file here." for table in inventory.idle_mappings)


def describe_tables(profile: pl.DataFrame, rejects: pl.LazyFrame) -> Iterator[str]:
    firsts = rejects.unique(["table", "reason"], keep="first", maintain_order=True).collect()
    examples = {(row["table"], row["reason"]): row for row in firsts.rows(named=True)}
    for table in ORDER:
        found: dict[str, dict[str, int]] = {}
        for measure, detail, value in profile.filter(table=table).select("measure", "detail", "value").rows():
            found.setdefault(measure, {})[detail or ""] = value
        n_rows = found.get("rows", {}).get("", 0)
        if not n_rows and "rejected" not in found:
            continue
        patients = f", {found['patients']['']:,} patients" if "patients" in found and table != "patients" else ""
        years = f", {found['first_year']['']} to {found['last_year']['']}" if "first_year" in found else ""
        yield f"  {table}: {n_rows:,} rows{patients}{years}"
        missing = found.get("missing", {})
        lists = {
            "missing values": {name: count for name, count in missing.items() if count < n_rows},
            "code systems": found.get("system"),
            "unmapped codes (no ICD-9-CM equivalent; analysed as they stand)": found.get("unmapped"),
            "codes damaged by a spreadsheet (export them again as text)": found.get("damaged"),
        }
        for title, counts in lists.items():
            if counts:
                yield f"    {title}: {', '.join(f'{name} {count:,}' for name, count in counts.items())}"
        if empty := [name for name, count in missing.items() if count == n_rows]:
            yield f"    absent or empty columns: {', '.join(empty)}"
        for reason, count in found.get("rejected", {}).items():
            first = examples[table, reason]
            kind = "orphan rows" if reason in (reasons.ORPHAN, reasons.NEAR_ORPHAN) else "rejected rows"
            column = f"column {first['column']}, " if first["column"] else ""
            yield f"    {kind}: {count:,}, {reason}; first in {first['file']}, {column}row {first['row']}"


def list_analyses(counts: dict[str, int]) -> Iterator[str]:
    """`counts` has all sites' rows by table, and their patients with dementia and with MCI."""
    for analysis, needs in ANALYSES.items():
        lacking = [need for need in needs if not counts.get(need)]
        yield f"  {analysis}: {'no, needs ' + ' and '.join(lacking) if lacking else 'yes'}"


def list_cautions(inventory: Inventory, profile: pl.DataFrame) -> Iterator[str]:
    """What whoever runs the study should hear at once. It holds no counts, since it may be logged."""
    faults = profile.filter(~pl.col("detail").is_in(reasons.HARMLESS), measure="rejected")
    if faults.height:
        tables = ", ".join(faults["table"].unique().sort())
        yield f"some rows of {tables} were rejected. `adrd export STUDY rejects` lists them."
    if profile.filter(measure="damaged").height:
        yield "a spreadsheet has damaged some diagnosis codes. Export them again as text; `adrd check` says more."
    yield from (f"a mapping under extracts.tables.{table} fits no file." for table in inventory.idle_mappings)
    is_standard = any(source.feed and source.feed.format not in ("native", "mapped") for source in inventory.sources)
    unread = [label for label in inventory.unread if re.search(DATA_FILE, label) and "truth" not in label]
    if unread and not is_standard:
        yield "some files were not recognised as tables. `adrd check` lists them."
