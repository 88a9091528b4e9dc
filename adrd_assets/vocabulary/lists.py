"""Code lists: CSV files that say which codes carry which label.

label,system,code,before
diabetes,ICD10CM,E11,          a code matches everything beneath it, with or without its dot
diabetes,ICD10CM,!E11.64,      except what a longer entry with ! takes out again
stroke,READ2,G66$,             $ matches that code alone; SNOMED codes always match alone
dementia,ICD9CM,294.8,2011-10-01    only records dated before that day (the column is optional)
"""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.schemas.canonical import CODE_SYSTEMS
from adrd_assets.vocabulary.codes import CODE, clean_code, infer_system, with_prefixes

DATA = Path(__file__).parent / "data"


def read_list_file(path: Path, required: list[str], *, labels: Collection[str] | None = None) -> pl.DataFrame:
    """A list's rows as trimmed text, each with its `row` number in the file."""
    try:
        table = pl.read_csv(path, infer_schema=False).rename(lambda name: name.strip().lower())
    except pl.exceptions.PolarsError:
        raise InputError(f"{path}: cannot be read. Save it as UTF-8 CSV with columns {', '.join(required)}.") from None
    if missing := [name for name in required if name not in table.columns]:
        raise InputError(f"{path}: column '{missing[0]}' is missing. A list needs {', '.join(required)}.")
    table = table.select(pl.all().str.strip_chars().replace("", None)).with_row_index("row", offset=2)
    table = table.filter(pl.any_horizontal(pl.col(required).is_not_null()))
    for name in required:
        refuse_rows(path, table, name, pl.col(name).is_null(), "Fill it in")
    if labels is not None:
        refuse_rows(path, table, "label", ~pl.col("label").is_in(list(labels)), f"Use one of {', '.join(labels)}")
    return table


def refuse_rows(path: Path, table: pl.DataFrame, column: str, is_bad: pl.Expr, fix: str) -> None:
    if (bad := table.filter(is_bad)).height:
        raise InputError(f"{path}: column '{column}', row {bad['row'][0]} cannot be used. {fix}.")


def read_code_list(path: Path, *, labels: Collection[str] | None = None) -> pl.DataFrame:
    """The list in the form that `match_codes` takes. Lists can be concatenated."""
    table = read_list_file(path, ["label", "system", "code"], labels=labels)
    before = pl.col("before") if "before" in table.columns else pl.lit(None, pl.String)
    last_day = before.str.to_date("%Y-%m-%d", strict=False)
    refuse_rows(path, table, "before", before.is_not_null() & last_day.is_null(), "Write the date as YYYY-MM-DD")

    code = pl.col("code").str.strip_chars("!$%")
    table = table.with_columns(system=infer_system(code, pl.col("system"), pl.lit(None, pl.Date)))
    refuse_rows(path, table, "system", pl.col("system").is_null(), f"Use one of {', '.join(CODE_SYSTEMS)}")
    table = table.with_columns(prefix=clean_code(code, pl.col("system")))
    is_code = pl.col("prefix").str.contains(r"^[0-9A-Za-z]+$") & ~code.str.contains(r"\w\s*-\s*\w|\w\s+\w|E\+")
    refuse_rows(path, table, "code", ~is_code.fill_null(False), "Give one code or prefix a row, not a range")
    return table.select(
        "label",
        "system",
        "prefix",
        is_exact=pl.col("code").str.ends_with("$"),
        is_excluded=pl.col("code").str.starts_with("!"),
        before=last_day,
    )


def label_codes(codes: pl.DataFrame, code_list: pl.DataFrame) -> pl.DataFrame:
    """One row per distinct code and label that it carries, with the list's other columns for its longest entry."""
    return (
        with_prefixes(codes.select(CODE).unique())
        .join(code_list, on=["system", "prefix"])
        .filter(~pl.col("is_exact") | (pl.col("prefix") == pl.col("clean_code")))
        .sort(*CODE, "label", "prefix_length", "is_exact", "is_excluded", "before", nulls_last=True)
        .unique([*CODE, "label"], keep="last", maintain_order=True)
        .filter(~pl.col("is_excluded"))
        .drop("prefix", "is_exact", "is_excluded")
    )


def match_codes(records: pl.LazyFrame, code_list: pl.DataFrame) -> pl.LazyFrame:
    """The records (with `system`, `clean_code` and `date`) that are on the list, once for each `label` they carry."""
    labelled = label_codes(records.select(CODE).unique().collect(engine="streaming"), code_list)
    matched = records.join(labelled.lazy().select(*CODE, "label", "before"), on=CODE)
    return matched.filter(pl.col("before").is_null() | (pl.col("date") < pl.col("before"))).drop("before")
