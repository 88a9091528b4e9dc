"""Labels as a table that goes in and out as CSV."""

from collections.abc import Sequence

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.labelling.desk import Saved
from adrd_assets.labelling.tasks import Task
from adrd_assets.schemas.base import PATIENT
from adrd_assets.text.labels import draw_lot

OPTIONAL = ("site", "patient_id", "note_id", "labeller", "is_random")
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def tabulate(labels: Sequence[Saved], task: Task) -> pl.DataFrame:
    names = ("site", "patient_id", "note_id", "text", "labeller", "saved_at", "is_random")
    rows = [{name: getattr(label, name) for name in names} | dict(label.answer) for label in labels if label.answer]
    return pl.DataFrame(rows, schema=dict.fromkeys((*names, *task.fields), pl.String()) | {"is_random": pl.Boolean()})


def check_rows(rows: pl.DataFrame, task: Task, *, file: str) -> pl.DataFrame:
    """A user's rows, tidied. One bad cell refuses the whole file, so that an import is all or nothing."""
    # The apostrophe that kept a spreadsheet from running the text.
    rows = rows.with_columns(pl.col(pl.String).str.replace(r"^'(\s*[=+\-@])", "$1").str.strip_chars())
    rows = rows.filter(pl.any_horizontal(pl.col(pl.String) != ""))
    rows = rows.with_columns(pl.col(*task.fields, "is_random").str.to_lowercase())
    if "yes" in task.answers:
        rows = rows.with_columns(pl.col(*task.fields).replace({"1": "yes", "0": "no"}))
    rules = {name: (pl.col(name).is_in(task.answers), f"one of {', '.join(task.answers)}") for name in task.fields} | {
        "text": (pl.col("text") != "", "the passage"),
        "is_random": (pl.col("is_random").is_in(["", *_TRUTH]), "true or false, or leave it empty"),
    }
    for name, (is_good, fix) in rules.items():
        if (bad := rows.filter(~is_good)).height:
            raise InputError(f"{file}, column {name}, row {bad['row'][0]}: it cannot be used. Write {fix}.")
    return rows.with_columns(pl.col("is_random").replace_strict(_TRUTH, default=False))


def link_rows(rows: pl.DataFrame, notes: pl.DataFrame, *, file: str) -> pl.DataFrame:
    """Fill in each row's patient from the study's `notes`, so that a withdrawal can find the label.

    A row that names no patient and no note of the study has no site, and its note or text stands for its patient.
    """
    fits = [(pl.col(name) == "") | (pl.col(name) == pl.col(f"{name}_found")) for name in PATIENT]
    by_note, by_patient = [
        rows.join(notes, on=key, suffix="_found", coalesce=False)
        .filter(*fits)
        .select("row", "site_found", "patient_id_found")
        for key in ("note_id", "patient_id")
    ]
    found = pl.concat([by_note, by_patient.join(by_note, on="row", how="anti")]).unique().sort("row")
    if (unclear := found.filter(pl.col("row").is_duplicated())).height:
        raise InputError(f"{file}, column site, row {unclear['row'][0]}: several sites have these ids. Name the site.")
    linked = rows.join(found, on="row", how="left", maintain_order="left")
    linked = linked.with_columns(pl.coalesce(f"{name}_found", name).alias(name) for name in PATIENT)
    stand_in = pl.Series(
        [f"{draw_lot(note or text):.12f}" for note, text in linked.select("note_id", "text").iter_rows()],
        dtype=pl.String,
    )
    is_nobody = pl.col("patient_id") == ""
    return linked.with_columns(
        site=pl.when(is_nobody).then(pl.lit("")).otherwise("site"),
        patient_id=pl.when(is_nobody).then(stand_in).otherwise("patient_id"),
    ).select(rows.columns)
