"""Ward's hierarchical clustering: exact, weighted, and linear in memory.

Ward's criterion is reducible: merging two clusters never brings them closer to a third. So every pair of reciprocal
nearest neighbours can merge in the same round, and only the rows whose neighbour has just merged search again.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from adrd_assets.stats.neighbours import BLOCK_CELLS, NeighbourSearch

EXACT_ROWS = 20_000
"""Past this many rows, `cut_ward` builds its tree on a summary."""
SUMMARY_ROWS = 4_000


def ward_linkage(rows: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """SciPy's linkage matrix for `rows`, where a row of weight w counts as w identical rows. Weights are positive."""
    n = len(rows)
    if n < 2:
        return np.empty((0, 4))
    centres = np.array(rows, dtype=np.float64)
    if not np.isfinite(centres).all():
        raise ValueError("Ward's method needs finite coordinates")
    centres -= centres.mean(axis=0)
    mass = np.ones(n) if weights is None else np.array(weights, dtype=np.float64)

    _, first, twin = np.unique(_as_bytes(centres), return_index=True, return_inverse=True)
    repeats = np.setdiff1d(np.arange(n), first, assume_unique=True)
    merges = [(first[twin[repeats]], repeats, np.zeros(len(repeats)))]
    merges += _merge_in_rounds(centres[first], np.bincount(twin, mass), first)
    return _number_merges(*(np.concatenate(part) for part in zip(*merges, strict=True)))


def cut_linkage(linkage: np.ndarray, ks: Iterable[int]) -> dict[int, np.ndarray]:
    """Labels from 0 at each k. A k above the number of distinct rows is left out."""
    n = len(linkage) + 1
    distinct = 1 + np.count_nonzero(linkage[:, 2])
    wanted = {k for k in ks if 1 <= k <= distinct}
    if not wanted:
        return {}
    children = linkage[:, :2].astype(np.intp)
    finest = max(wanted)
    top = np.arange(2 * n - 1)
    top[children[: n - finest]] = np.arange(n, 2 * n - finest)[:, None]
    while not np.array_equal(higher := top[top], top):
        top = higher
    nodes, labels = np.unique(top[:n], return_inverse=True)
    cuts = {}
    for k in range(finest, min(wanted) - 1, -1):
        if k < finest:
            left, right = children[n - k - 1]
            nodes[(nodes == left) | (nodes == right)] = 2 * n - k - 1
        if k in wanted:
            cuts[k] = np.unique(nodes, return_inverse=True)[1][labels]
    return dict(sorted(cuts.items()))


def cut_ward(
    rows: np.ndarray,
    ks: Iterable[int],
    *,
    weights: np.ndarray | None = None,
    seed: int = 0,
    exact_rows: int = EXACT_ROWS,
) -> dict[int, np.ndarray]:
    """Labels from 0 at each k, from one tree. Past `exact_rows`, the tree's leaves are small groups of rows."""
    if len(rows) <= exact_rows:
        return cut_linkage(ward_linkage(rows, weights), ks)
    weights = np.ones(len(rows)) if weights is None else weights
    seeds = np.random.default_rng(seed).choice(len(rows), min(SUMMARY_ROWS, exact_rows), replace=False)
    cell = np.unique(find_nearest(rows, rows[seeds]), return_inverse=True)[1]
    linkage = ward_linkage(average_rows(rows, cell, weights), np.bincount(cell, weights))
    return {k: labels[cell] for k, labels in cut_linkage(linkage, ks).items()}


def average_rows(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The weighted mean row of each label; zero for a label that no row has."""
    weights = np.ones(len(rows)) if weights is None else weights
    totals = np.bincount(labels, weights)
    members = sparse.csc_array((weights, labels, np.arange(len(rows) + 1)), (len(totals), len(rows)))
    return members @ rows / np.maximum(totals, np.finfo(float).tiny)[:, None]


def find_nearest(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The index of each row's nearest centre."""
    middle = centres.mean(axis=0, dtype=np.float64)
    centres = centres - middle
    right = np.vstack([-2 * centres.T, (centres**2).sum(axis=1)])
    nearest = np.empty(len(rows), np.intp)
    step = max(32, BLOCK_CELLS // len(centres))
    for start in range(0, len(rows), step):
        block = rows[start : start + step] - middle
        nearest[start : start + step] = (np.column_stack([block, np.ones(len(block))]) @ right).argmin(axis=1)
    return nearest


def _as_bytes(rows: np.ndarray) -> np.ndarray:
    """Each row as one sortable value. Adding zero makes -0.0 and 0.0 the same bytes."""
    return np.ascontiguousarray(rows + 0.0).view(f"V{rows.itemsize * rows.shape[1]}").ravel()


def _merge_in_rounds(
    centres: np.ndarray, mass: np.ndarray, names: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each round's merges, as (a row of one cluster, a row of the other, height)."""
    search = NeighbourSearch(centres, mass)
    floor = np.zeros(len(centres))
    merges = []
    while len(search.alive) > 1:
        kept, gone = search.find_pairs()
        total = mass[kept] + mass[gone]
        step = centres[gone] - centres[kept]
        height = np.sqrt(2 * mass[kept] * mass[gone] / total * (step**2).sum(axis=1))
        floor[kept] = np.maximum(height, np.maximum(floor[kept], floor[gone]))
        merges.append((names[kept], names[gone], floor[kept]))
        centres[kept] += step * (mass[gone] / total)[:, None]
        mass[kept] = total
        search.merge(kept, gone, centres[kept])
    return merges


def _number_merges(kept: np.ndarray, gone: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Sort the merges by height and name their clusters as SciPy does."""
    n = len(heights) + 1
    order = np.argsort(heights, kind="stable")
    node, size = list(range(n)), [1] * n
    table: list[int] = []
    for new, (a, b) in enumerate(zip(kept[order].tolist(), gone[order].tolist(), strict=True), start=n):
        size[a] += size[b]
        table += node[a], node[b], size[a]
        node[a] = new
    rows = np.reshape(table, (-1, 3))
    return np.column_stack([np.sort(rows[:, :2], axis=1), heights[order], rows[:, 2]])
