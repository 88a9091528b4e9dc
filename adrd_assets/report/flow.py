"""Disclosure control for a cohort's flow, where two neighbouring remainders give the exclusion between them."""

import numpy as np
import polars as pl

from adrd_assets.report.disclosure import format_count, hide_complements, is_small


def disclose_flow(flow: pl.DataFrame, min_cell: int) -> tuple[pl.DataFrame, dict[str, np.ndarray]]:
    """The flow for all sites together, and its suppressed cells. `excluded` and `remaining` put each count in words."""
    flow = flow.group_by("position", "criterion").agg(pl.sum("n_excluded", "n_remaining")).sort("position", "criterion")
    if flow.is_empty():
        return flow, {}
    excluded, remaining = flow["n_excluded"].to_numpy(), flow["n_remaining"].to_numpy()
    hidden = hide_complements(excluded, is_small(excluded, min_cell), [np.flatnonzero(excluded)], min_cell)
    is_after_first, is_before_last = hidden.cumsum() > 0, hidden.cumsum() < hidden.sum()
    # With too few exclusions to hide among, the starting number goes, since the final one is used throughout.
    is_exposed = hidden.sum() == 1 or is_small(excluded[hidden].sum(), min_cell)
    is_few = is_small(remaining, min_cell)
    hidden[np.flatnonzero(excluded * is_few)[:1]] = True
    masks = {"n_excluded": hidden, "n_remaining": (is_before_last & (is_after_first | is_exposed)) | is_few}
    shown = flow.with_columns(pl.when(pl.Series(~rows)).then(name).alias(name) for name, rows in masks.items())
    words = {name: ["†" if n is None else f"{n:,}" for n in shown[f"n_{name}"]] for name in ("excluded", "remaining")}
    if hidden.any() and not is_few.any():
        words |= _give_ranges(excluded, remaining[-1], hidden, min_cell, is_total_known=not is_exposed)
    return shown.with_columns(pl.Series(name, values) for name, values in words.items()), masks


def _give_ranges(
    excluded: np.ndarray, n_kept: int, hidden: np.ndarray, min_cell: int, *, is_total_known: bool
) -> dict[str, list[str]]:
    """What follows from the printed numbers and from which exclusions are small. Nothing, if that says too much."""
    small, total = is_small(excluded, min_cell), excluded.sum()
    least = np.where(hidden, np.where(small, 1, min_cell), excluded)
    most = np.where(hidden, np.where(small, min_cell - 1, total), excluded)

    def bound(rows: np.ndarray) -> np.ndarray:
        low, high = least[rows].sum(), most[rows].sum()
        if is_total_known:
            low, high = max(low, total - most[~rows].sum()), min(high, total - least[~rows].sum())
        return np.array([low, high])

    def in_words(low: int, high: int) -> str:
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    places = np.arange(excluded.size)
    if any(np.ptp(bound(places == place)) < min_cell // 2 for place in places[small]):
        return {}
    return {
        "excluded": [
            format_count(excluded[place], min_cell) if small[place] else in_words(*bound(places == place))
            for place in places
        ],
        "remaining": [in_words(*(n_kept + bound(places > place))) for place in places],
    }
