"""States: Ward's clusters of the hidden vectors of several networks, brought into one space."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl
from scipy.linalg import orthogonal_procrustes
from sklearn.metrics import adjusted_rand_score

from adrd_assets.stats.ward import average_rows, find_nearest, ward_linkage
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.methods.ward import ward

CANDIDATE_STATES = range(4, 7)
SMALLEST_SHARE = 0.02
RESAMPLES = 5
LEAVES = 24


def find_alignments(views: Sequence[np.ndarray]) -> np.ndarray:
    """For each network's vectors of the same prefixes, the shift, scale and rotation onto their consensus.

    This is generalised Procrustes analysis. It keeps each network's geometry, and so what Ward would find in it.
    """
    means = [view.mean(axis=0, dtype=np.float64) for view in views]
    scales = [np.sqrt(view.var(axis=0, dtype=np.float64).sum()) or 1.0 for view in views]
    units = [(view - mean) / scale for view, mean, scale in zip(views, means, scales, strict=True)]
    consensus = units[0]
    for _ in range(3):
        turns = [orthogonal_procrustes(unit, consensus)[0] for unit in units]
        consensus = np.mean([unit @ turn for unit, turn in zip(units, turns, strict=True)], axis=0)
    parts = zip(turns, means, scales, strict=True)
    return np.stack([np.vstack([turn, -mean @ turn]) / scale for turn, mean, scale in parts])


def align(hidden: np.ndarray, alignment: np.ndarray) -> np.ndarray:
    return (hidden @ alignment[:-1] + alignment[-1]).astype(np.float32)


def find_centres(vectors: np.ndarray, *, ks: Sequence[int], refine: bool, seed: int) -> np.ndarray:
    points = Points(coordinates=vectors, weights=np.ones(len(vectors)))
    found = ward(points, ks=ks, seed=seed, refine=refine, min_size=SMALLEST_SHARE * len(vectors))
    return average_rows(vectors, found.labels)


def measure_stability(
    vectors: np.ndarray, views: Sequence[np.ndarray], owner: np.ndarray, centres: np.ndarray, *, refine: bool, seed: int
) -> tuple[float, float]:
    """The mean adjusted Rand index between the networks' own states, and between the states and their bootstraps."""
    rng = np.random.default_rng(seed)

    def redo(rows: np.ndarray, kept: np.ndarray | slice = slice(None)) -> np.ndarray:
        return find_nearest(rows, find_centres(rows[kept], ks=[len(centres)], refine=refine, seed=seed))

    def resample() -> np.ndarray:
        patient = np.unique(owner, return_inverse=True)[1]
        n = patient.max() + 1
        return np.repeat(np.arange(len(owner)), np.bincount(rng.integers(n, size=n), minlength=n)[patient])

    states = find_nearest(vectors, centres)
    across_seeds = [adjusted_rand_score(*pair) for pair in combinations(map(redo, views), 2)]
    across_resamples = [adjusted_rand_score(states, redo(vectors, resample())) for _ in range(RESAMPLES)]
    return float(np.mean(across_seeds)), float(np.mean(across_resamples))


def trace_dendrogram(vectors: np.ndarray, states: np.ndarray) -> pl.DataFrame:
    """The last merges of Ward's tree, each branch with its parent's place."""
    linkage, n = ward_linkage(vectors), len(vectors)
    tallies = np.zeros((2 * n - 1, states.max() + 1), int)
    tallies[np.arange(n), states] = 1
    for node, children in enumerate(linkage[:, :2].astype(int), start=n):
        tallies[node] = tallies[children].sum(axis=0)
    rows: list[tuple[float, float, int | None, float, float]] = []
    places = iter(range(LEAVES))

    def walk(node: int) -> tuple[float, float, int | None]:
        if node < max(2 * n - LEAVES, n):
            return next(places), 0.0, int(tallies[node].argmax())
        left, right, height, _ = linkage[node - n]
        children = [walk(int(left)), walk(int(right))]
        middle = (children[0][0] + children[1][0]) / 2
        rows.extend((*child, middle, height) for child in children)
        return middle, height, None

    walk(2 * n - 2)
    columns = ("position", "height", "state", "parent_position", "parent_height")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.Float64), orient="row").cast({"state": pl.Int64})
