"""Disclosure control: the one way for a count to reach `results/`, MLflow or Dagster's metadata."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

_COUNT_NAME = re.compile(r"(^|[._/ ])(n|count|patients)($|[._/ ])")


@dataclass(frozen=True)
class Counts:
    """Says what a column of counts gives away, in a table with one row per cell."""

    n: str
    """The column of counts."""
    of: str | None = None
    """Their denominator, if it is published. A small remainder is hidden like a small count."""
    derived: tuple[str, ...] = ()
    """Percentages, ratios and statistics from which the count could be worked out."""
    within: tuple[tuple[str, ...], ...] = ()
    """Each grouping whose counts add up to a known total. `((),)` says that the whole column does."""
    holders: str | None = None
    """For a row that names a word or code: how many patients hold it. A rare one's row is dropped."""


@dataclass(frozen=True)
class Withheld:
    """Cells that give away a count in another row. Blanking them beforehand would blind the other rules."""

    columns: tuple[str, ...]
    where: pl.Expr


Rule = Counts | Withheld


def is_small(count: Any, min_cell: int) -> Any:
    """For a number, an array or an expression."""
    return (count > 0) & (count < min_cell)


def is_just_below(counts: ArrayLike, others: ArrayLike, min_cell: int) -> np.ndarray:
    """Which counts would leave a small remainder if taken from one of the others."""
    gaps = np.subtract.outer(np.asarray(others, np.int64), np.asarray(counts, np.int64))
    return np.asarray(is_small(gaps, min_cell).any(axis=0))


def format_count(count: int, min_cell: int) -> str:
    return f"fewer than {min_cell}" if is_small(count, min_cell) else f"{count:,}"


def disclose_metrics(metrics: Mapping[str, Any], min_cell: int) -> dict[str, float | str]:
    """Any count may be part of another, so one that falls just short of another goes too."""
    shown = {name: value for name, value in metrics.items() if isinstance(value, str) or math.isfinite(value)}
    counts = {
        name: int(value)
        for name, value in shown.items()
        if _COUNT_NAME.search(name) and not isinstance(value, str) and value == int(value)
    }
    sizes = list(counts.values())
    for (name, count), is_near in zip(counts.items(), is_just_below(sizes, sizes, min_cell), strict=True):
        if is_small(count, min_cell):
            shown[name] = format_count(count, min_cell)
        elif count and is_near:
            shown[name] = "suppressed"
    return shown


def disclose(table: pl.DataFrame, rules: Sequence[Rule], min_cell: int) -> tuple[pl.DataFrame, dict[str, np.ndarray]]:
    """The table with revealing cells made null, and which cells those are, by column.

    A column that is named like a count but has no rule still loses its small values.
    """
    counted = [rule for rule in rules if isinstance(rule, Counts)]
    for holders in filter(None, (rule.holders for rule in counted)):
        table = table.filter(pl.col(holders) >= min_cell)
    ruled = {name for rule in counted for name in (rule.n, rule.of)}
    unruled = [name for name, kind in table.schema.items() if kind.is_integer() and name not in ruled]
    hidden: dict[str, np.ndarray] = {}
    for rule in [*rules, *(Counts(name) for name in unruled if _COUNT_NAME.search(name))]:
        for name, rows in _hide(table, rule, min_cell).items():
            hidden[name] = hidden.get(name, rows) | rows
    return blank(table, hidden), hidden


def blank(table: pl.DataFrame, hidden: Mapping[str, np.ndarray]) -> pl.DataFrame:
    return table.with_columns(pl.when(pl.Series(~rows)).then(name).alias(name) for name, rows in hidden.items())


def _hide(table: pl.DataFrame, rule: Rule, min_cell: int) -> dict[str, np.ndarray]:
    if isinstance(rule, Withheld):
        return dict.fromkeys(rule.columns, table.select(rule.where.fill_null(False)).to_series().to_numpy())
    counts = table[rule.n].fill_null(0).to_numpy().astype(float)
    small = is_small(counts, min_cell)
    totals = {}
    if rule.of:
        denominators = table[rule.of].fill_null(0).to_numpy()
        totals[rule.of] = is_small(denominators, min_cell)
        small |= is_small(denominators - counts, min_cell)
    numbered = table.select(pl.all(), pl.int_range(pl.len()).alias("__row"))
    groups = [
        rows.to_numpy()
        for keys in rule.within
        for rows in (
            numbered.group_by(keys, maintain_order=True).agg("__row")["__row"] if keys else [numbered["__row"]]
        )
    ]
    hidden = hide_complements(counts, small, groups, min_cell, do_groups_cross=len(rule.within) > 1)
    return dict.fromkeys((rule.n, *rule.derived), hidden) | totals


def hide_complements(
    counts: np.ndarray, small: np.ndarray, groups: list[np.ndarray], min_cell: int, *, do_groups_cross: bool = False
) -> np.ndarray:
    """Hide more cells, smallest first, until no group's total gives away a small cell or a small sum of cells."""
    hidden = small.copy()

    def hide_one_more(rows: np.ndarray) -> bool:
        shown = rows[~hidden[rows]]
        if shown.size:
            # A zero comes last: a reader who guesses it has the small cell back.
            hidden[shown[np.argmin(np.where(counts[shown] > 0, counts[shown], np.inf))]] = True
        return bool(shown.size)

    def is_exposed(rows: np.ndarray) -> bool:
        covered = rows[hidden[rows]]
        return bool(covered.size == 1 or is_small(counts[covered].sum(), min_cell))

    while True:
        if any([is_exposed(rows) and hide_one_more(rows) for rows in groups]):  # noqa: C419 (every group has its turn)
            continue
        solved = _find_solvable(hidden, groups) & small if do_groups_cross and hidden.any() else np.zeros_like(small)
        nearby = [rows for rows in groups if solved[rows].any()]
        if not (nearby and (hide_one_more(np.concatenate(nearby)) or hide_one_more(np.arange(counts.size)))):
            return hidden


def _find_solvable(hidden: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """Hidden cells that adding and subtracting several totals recovers: those in the totals' row space."""
    cells = np.flatnonzero(hidden)
    equations = np.array([np.isin(cells, rows) for rows in groups], float)
    solvable = np.zeros_like(hidden)
    solvable[cells] = np.einsum("cg,gc->c", np.linalg.pinv(equations), equations) > 1 - 1e-8
    return solvable
