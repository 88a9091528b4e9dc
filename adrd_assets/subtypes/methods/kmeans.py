"""k-means. The elbow, the silhouette and the BIC each name a k, and the middle one is taken."""

from collections.abc import Sequence

import numpy as np

from adrd_assets.subtypes.methods.base import Clustering, Points
from adrd_assets.subtypes.methods.elbow import find_elbow
from adrd_assets.subtypes.methods.lloyd import Partition, fit_kmeans
from adrd_assets.subtypes.silhouette import silhouettes

_SCORED_ROWS = 1_000


def kmeans(points: Points, *, ks: Sequence[int], seed: int, starts: int = 100) -> Clustering:
    """With only one k there is nothing to choose, and only the inertia is scored."""
    rows, weights = points.coordinates, points.weights
    fits = {
        k: fit_kmeans(rows, weights, k=k, starts=starts, rng=np.random.default_rng([seed, k])) for k in sorted({1, *ks})
    }
    inertia = {k: fits[k].inertia for k in ks}
    if len(ks) == 1:
        return Clustering(fits[ks[0]].labels, {"inertia": inertia})
    cuts = {k: fits[k].labels for k in ks}
    silhouette = silhouettes(rows, cuts, weights=weights, seed=seed, scored_rows=_SCORED_ROWS)
    bic = {k: _bic(fits[k], weights) for k in ks}
    elbow = find_elbow({k: fit.inertia for k, fit in fits.items()}, ks)
    votes = sorted([elbow, max(ks, key=silhouette.__getitem__), min(ks, key=bic.__getitem__)])
    return Clustering(cuts[votes[1]], {"inertia": inertia, "silhouette": silhouette, "bic": bic})


def _bic(fit: Partition, weights: np.ndarray) -> float:
    """Of the model that k-means implies: round Gaussian clusters that share one variance (Pelleg and Moore, 2000)."""
    sizes = np.bincount(fit.labels, weights)
    n, (k, axes) = sizes.sum(), fit.centres.shape
    variance = max(fit.inertia / (n * max(axes, 1)), 1e-12)
    log_likelihood = sizes @ np.log(sizes / n) - n * axes / 2 * (np.log(2 * np.pi * variance) + 1)
    return float(k * (axes + 1) * np.log(n) - 2 * log_likelihood)
