"""Lower bounds for large counts that are hidden only to protect small ones. The clearest results are just these."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl


class Bounds(NamedTuple):
    least: pl.Expr
    """For the large hidden cell; null for every other."""
    most_elsewhere: pl.Expr
    """For the sum of the row's other cells."""


def bound_lone_cell(n: pl.Expr, is_hidden: pl.Expr, *, row: Sequence[str], size: pl.Expr, min_cell: int) -> Bounds:
    """Bounds for each `row` of cells whose hidden ones are all small but one, which cannot exceed `size`.

    They depend only on the shown cells and the hidden cells' sum and number, never on how that sum is split.
    """
    slack = (min_cell - 1) * (is_hidden.sum().over(row).cast(pl.Int64) - 1)
    least = pl.min_horizontal((n * is_hidden).sum().over(row), size) - slack
    is_large = is_hidden & (n >= min_cell)
    is_bounded = is_large & (is_large.sum().over(row) == 1) & (slack > 0) & (least >= min_cell)
    return Bounds(pl.when(is_bounded).then(least), (n * ~is_hidden).sum().over(row) + slack)
