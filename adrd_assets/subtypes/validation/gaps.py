"""Whether patients thin out between clusters. Slices of a gradient can be tight and stable, but they have no gap."""

from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import linkage

from adrd_assets.stats.ward import average_rows
from adrd_assets.subtypes.methods.base import Points

DEPTH = 0.8
"""A valley counts only so far as it falls below this share of the lower of its two peaks."""
STEPS = 16
"""Bins between two clusters' centres."""
WINDOWS = (4, 8)


def measure_gap(points: Points, labels: np.ndarray) -> float:
    """The depth of the valleys between neighbouring clusters in standard errors, added in quadrature; 0 if none."""
    coordinates = points.coordinates if points.straight is None else points.straight
    centres = average_rows(coordinates, labels)
    if len(centres) < 2:
        return 0.0
    valleys = [_measure_valley(coordinates, labels, centres, a, b) for a, b in combinations(range(len(centres)), 2)]
    # The two ends of a gradient lie far apart, but the slices between join them.
    return float(np.linalg.norm(linkage(np.array(valleys), "single")[:, 2]))


def _measure_valley(coordinates: np.ndarray, labels: np.ndarray, centres: np.ndarray, a: int, b: int) -> float:
    line, offsets = centres[b] - centres[a], coordinates - centres[a]
    if not line.any():
        return 0.0
    along = offsets @ line / (line @ line)
    aside = (offsets**2).sum(axis=1) - along**2 * (line @ line)
    is_member = (labels == a) | (labels == b)
    # Other clusters' patients count where they lie near the line, or a third cluster's corner would leave a notch.
    counted = along[is_member | (aside <= np.quantile(aside[is_member], 0.75))]
    below = np.r_[0, np.histogram(counted, 3 * STEPS, (-1, 2))[0].cumsum()]
    best = 0.0
    for width in WINDOWS:
        counts = below[width:] - below[:-width]
        left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        starts = np.arange(STEPS, 2 * STEPS + 1) - width // 2
        peak = np.minimum(left[starts - width], right[starts + width])
        depth = (DEPTH * peak - counts[starts]) / np.sqrt(DEPTH**2 * peak + counts[starts] + 1)
        best = max(best, depth.max())
    return best
