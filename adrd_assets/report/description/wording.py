"""Numbers as they are written in these pages' cells and sentences."""

from collections.abc import Sequence

import polars as pl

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


def join_words(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]


def start_sentence(words: str) -> str:
    """Unlike `capitalize`, this leaves MMSE as it is."""
    return words[:1].upper() + words[1:]
