"""Disclosure control for cohorts' flows, where two remainders give the exclusions between them."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl

from adrd_assets.report.disclosure import blank, format_count, hide_complements, is_small

Masks = dict[str, np.ndarray]


def disclose_flows(flows: Mapping[str, pl.DataFrame], min_cell: int) -> dict[str, tuple[pl.DataFrame, Masks]]:
    """Each flow for all sites together, and its suppressed cells. `excluded` and `remaining` put each count in words.

    Flows that are read together must be disclosed together: they share counts, such as the one they start from.
    """
    summed = {
        name: flow.group_by("position", "criterion")
        .agg(pl.sum("n_excluded", "n_remaining").cast(pl.Int64))
        .sort("position", "criterion")
        for name, flow in flows.items()
    }
    filled = {name: flow for name, flow in summed.items() if flow.height}
    masks = {name: _hide_alone(flow, min_cell) for name, flow in filled.items()}
    _hide_across(filled, masks, min_cell)
    return {
        name: (_put_in_words(flow, masks[name], min_cell), masks[name]) if flow.height else (flow, {})
        for name, flow in summed.items()
    }


def disclose_flow(flow: pl.DataFrame, min_cell: int) -> tuple[pl.DataFrame, Masks]:
    """For a flow that is read by itself."""
    return disclose_flows({"": flow}, min_cell)[""]


def _hide_alone(flow: pl.DataFrame, min_cell: int) -> Masks:
    excluded, remaining = flow["n_excluded"].to_numpy(), flow["n_remaining"].to_numpy()
    hidden = hide_complements(excluded, is_small(excluded, min_cell), [np.flatnonzero(excluded)], min_cell)
    is_after_first, is_before_last = hidden.cumsum() > 0, hidden.cumsum() < hidden.sum()
    # With too few exclusions to hide among, the starting number goes, since the final one is used throughout.
    is_exposed = hidden.sum() == 1 or is_small(excluded[hidden].sum(), min_cell)
    is_few = is_small(remaining, min_cell)
    hidden[np.flatnonzero(excluded * is_few)[:1]] = True
    return {"n_excluded": hidden, "n_remaining": (is_before_last & (is_after_first | is_exposed)) | is_few}


def _hide_across(flows: Mapping[str, pl.DataFrame], masks: Mapping[str, Masks], min_cell: int) -> None:
    """Add to `masks` each number that, with those kept before it, would give a small difference within a flow.

    Every number is the gap between two remainders, or one and zero, and equal remainders are taken to be the same
    patients. A reader can work out the gap between any two that a chain of printed numbers joins.
    """
    sizes = {name: flow["n_remaining"].to_list() for name, flow in flows.items()}
    secrets = [(a, b) for each in sizes.values() for a, b in combinations([*each, 0], 2) if is_small(a - b, min_cell)]
    # Final counts have the first claim, since the rest of the report uses them.
    numbers = [(name, "n_remaining", len(each) - 1, each[-1], 0) for name, each in sizes.items()]
    for name, each in sizes.items():
        numbers += [(name, "n_remaining", row, each[row], 0) for row in reversed(range(len(each) - 1))]
    for name, each in sizes.items():
        numbers += [(name, "n_excluded", row, each[row - 1], each[row]) for row in range(1, len(each))]
    chains = {size: {size} for each in sizes.values() for size in (*each, 0)}
    for name, column, row, larger, smaller in numbers:
        if masks[name][column][row]:
            continue
        joined = chains[larger] | chains[smaller]
        if any(joined.issuperset(pair) for pair in secrets):
            masks[name][column][row] = True
        else:
            chains |= dict.fromkeys(joined, joined)


def _put_in_words(flow: pl.DataFrame, masks: Masks, min_cell: int) -> pl.DataFrame:
    shown, excluded, hidden = blank(flow, masks), flow["n_excluded"].to_numpy(), masks["n_excluded"]
    words = {name: ["†" if n is None else f"{n:,}" for n in shown[f"n_{name}"]] for name in ("excluded", "remaining")}
    n_kept, is_total_known = shown["n_remaining"][-1], not masks["n_remaining"][0]
    # Only the total bounds a large exclusion, so a range for it would print the total.
    is_bounded = is_total_known or is_small(excluded[hidden], min_cell).all()
    if hidden.any() and is_bounded and n_kept is not None and not is_small(flow["n_remaining"], min_cell).any():
        for name, ranges in _give_ranges(excluded, n_kept, hidden, min_cell, is_total_known=is_total_known).items():
            words[name] = np.where(masks[f"n_{name}"], ranges, words[name]).tolist()
    return shown.with_columns(pl.Series(name, values) for name, values in words.items())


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
