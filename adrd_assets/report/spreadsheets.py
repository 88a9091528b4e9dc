"""CSV in which text stays text."""

from typing import TypeVar

import polars as pl
import polars.selectors as cs

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


def defuse_formulas(table: Frame) -> Frame:
    """Put an apostrophe before text that a spreadsheet would run. Numbers, such as negative ids, are left alone."""
    text = cs.string()
    is_formula = text.str.contains(r"^\s*[=+\-@]|^[\t\r]") & ~text.str.contains(r"^[+-]?[\d.]*$")
    return table.with_columns(pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text))
