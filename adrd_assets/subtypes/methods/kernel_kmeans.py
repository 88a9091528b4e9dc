"""Kernel k-means with the Hamming kernel: the number of features on which two patients agree.

That kernel is a dot product of one-hot rows, so plain k-means on such rows gives the same clusters without ever
building the patient-by-patient matrix.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import helmert

from adrd_assets.features.mca import count_levels
from adrd_assets.subtypes.methods.base import Clustering, Points
from adrd_assets.subtypes.methods.kmeans import kmeans


def kernel_kmeans(points: Points, *, ks: Sequence[int], seed: int, starts: int = 100) -> Clustering:
    """k is chosen as in `kmeans`, with every criterion measured in the kernel's own space."""
    if points.categories is None:
        raise ValueError("Kernel k-means needs categories")
    return kmeans(Points(hamming_space(points.categories), points.weights), ks=ks, seed=seed, starts=starts)


def hamming_space(categories: np.ndarray) -> np.ndarray:
    """Rows whose squared distance is the number of features that differ, in the fewest columns that allow it."""
    corners = {size: helmert(size).T / np.sqrt(2) for size in set(count_levels(categories))}
    return np.hstack(
        [corners[size][levels] for size, levels in zip(count_levels(categories), categories.T, strict=True)]
    )
