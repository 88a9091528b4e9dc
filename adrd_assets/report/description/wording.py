"""Numbers as they are written in these pages' cells and sentences."""

from collections.abc import Iterable

import polars as pl
from matplotlib.axes import Axes

from adrd_assets.report.html import format_cell

HIDDEN = "†"


def write_percent(percent: float) -> str:
    return "<1%" if 0 < percent < 1 else f"{percent:.0f}%"


def write_count(n: int | None, of: int) -> str:
    return HIDDEN if n is None else f"{n:,} ({write_percent(100 * n / of)})"


def write_p(p_value: float) -> str:
    written = format_cell("p_value", p_value)
    return f"P < {written[1:]}" if written.startswith("<") else f"P = {written}"


def write_association(chi2: float, p_value: float, strength: float, counts: pl.Series) -> str:
    """A table's test, as far as it can be told without giving away the table's suppressed (null) `counts`."""
    if not counts.null_count():
        return f"χ² = {chi2:.1f}, {write_p(p_value)}, Cramér's V = {strength:.2f}"
    level = "P < 0.001" if p_value < 0.001 else "P < 0.05" if p_value < 0.05 else "P ≥ 0.05"
    return f"{level}, Cramér's V about {strength:.1f}"


def label_cells(axes: Axes, words: Iterable[str], is_dark: Iterable[bool | None], *, width: int) -> None:
    """Write in each cell of a heat map, row by row."""
    for place, (text, dark) in enumerate(zip(words, is_dark, strict=True)):
        ink, (row, column) = "white" if dark else "black", divmod(place, width)
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7.5, color=ink, in_layout=False)
