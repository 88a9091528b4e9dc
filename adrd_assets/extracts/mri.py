"""SynthSeg's and FreeSurfer's tables, which have a row per scan and a column per structure."""

import re

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons
from adrd_assets.extracts.sources.base import BROKEN, ROW, Sheet
from adrd_assets.extracts.values import TOTALS, find_decimal_mark, read_number, tidy, unwrap

NAMES = {"mri_volumes": ("mri_volumes", "mri_volume"), "mri_qc": ("mri_qc",)}
VALUE = {"mri_volumes": "volume_mm3", "mri_qc": "score"}
KNOWN_COLUMNS = {
    *("subject", "total intracranial", "left cerebral white matter", "left hippocampus", "right hippocampus"),
    *("general white matter", "hippocampus+amygdala", "Measure:volume", "lh.aparc.volume", "rh.aparc.volume"),
}


def recognise(sheet: Sheet) -> str | None:
    """The table that a sheet is by its header, whatever its name."""
    if re.fullmatch(r"measurevolume|[lr]haparc.*volume", sheet.keys[0]):
        return "mri_volumes"
    if sheet.keys[0] in ("", "subject") and sheet.has("general white matter"):
        return "mri_qc"
    return "mri_volumes" if sheet.keys[0] in ("", "subject") and sheet.has("left cerebral white matter") else None


def is_usable(sheet: Sheet) -> bool:
    """FreeSurfer's tables of area, thickness or intensity may share a folder with its volumes."""
    return not re.fullmatch(r"measure(?!volume).*|[lr]haparc.*(area|thickness(std)?|curv|ind)", sheet.keys[0])


def read_measures(sheet: Sheet, table: str, decimal: str | None) -> pl.DataFrame:
    """Long rows: ROW, subject, structure, the value, and the `reason` and `column` of a fault."""
    at = next((sheet.keys.index(key) for key in ("subject", "scanid") if key in sheet.keys), 0)
    names = {key: name.strip() for key, name in zip(sheet.keys, sheet.header, strict=True)}
    names = {key: name for key, name in names.items() if key not in ("", sheet.keys[at], "patientid", "date")}
    is_header = sheet.keys[at] in ("", "subject", "scanid") or recognise(sheet)
    if not is_header or not names or not all(re.search("[A-Za-z]{2}", name) for name in names.values()):
        raise InputError(f"{sheet.label}: the header row has no column subject. Use the file as SynthSeg wrote it.")
    positions = {"subject": at} | {f"_{key}": sheet.keys.index(key) for key in names}
    wide = pl.concat(sheet.by_position(positions))
    rows = (
        wide.with_columns(tidy(pl.col(name)) for name in positions)
        .filter(pl.any_horizontal(pl.col(name).is_not_null() for name in positions))
        .filter(pl.col("subject").ne_missing(sheet.header[at].strip()))
        .with_columns(unwrap(pl.col("subject")))
        .unpivot(index=[ROW, BROKEN, "subject"], variable_name="structure", value_name="text")
        .with_columns(pl.col("text", "subject").cast(pl.String).str.normalize("NFKC"))
    )
    # A column of remarks is no structure.
    measures = rows.filter(pl.col("text").str.contains(r"^[-+\d.]").any().over("structure"))
    rows = measures if measures.height else rows
    value = read_number(pl.col("text"), decimal or find_decimal_mark(rows["text"]))
    limit = 1.0 if table == "mri_qc" else float("inf")
    reason = pl.coalesce(
        BROKEN,
        pl.when(pl.col("subject").is_in(TOTALS)).then(pl.lit(reasons.STRAY)),
        pl.when(pl.col("text").is_null().all().over(ROW)).then(pl.lit(reasons.NO_CONTENT)),
        pl.when(pl.col("subject").is_null()).then(pl.lit(reasons.NO_VALUE)),
        pl.when(pl.col("text").is_not_null() & value.is_null()).then(pl.lit(reasons.BAD_NUMBER)),
        pl.when((value < 0) | (value > limit)).then(pl.lit(reasons.OUT_OF_RANGE)),
    )
    structure = pl.col("structure").replace_strict({f"_{key}": name for key, name in names.items()}, default=None)
    return rows.select(
        ROW, "subject", structure.cast(pl.String), value.alias(VALUE[table]), reason=reason
    ).with_columns(column=pl.when(pl.col("subject").is_null()).then(pl.lit("subject")).otherwise("structure"))


def name_scans(subjects: pl.Series, scan_ids: pl.Series) -> pl.Series:
    """SynthSeg strips only `.nii.gz` from a file's name, so other endings go here, unless the scan_id has them."""
    bare = subjects.str.replace(r"^.*[/\\]", "").str.replace(r"(?i)(_synthseg)?(\.(nii(\.gz)?|mgz|npz))?$", "")
    is_listed = subjects.is_in(scan_ids.implode()) | ~bare.is_in(scan_ids.implode())
    return subjects.zip_with(is_listed.fill_null(True), bare)
