"""The published alignment (West et al. 2025): UMAP to two dimensions, then earth-mover transport between providers."""

import threading

import numpy as np

BLOCK_ROWS = 3000
"""Past this many notes a provider is moved in random parts onto a sample, which keeps memory linear."""
_UMAP_LOCK = threading.Lock()
"""Numba's fallback thread pool aborts the process if two threads enter it."""


def draw_umap(vectors: np.ndarray, *, seed: int) -> np.ndarray:
    from umap import UMAP

    with _UMAP_LOCK:
        return UMAP(n_neighbors=min(15, len(vectors) - 1), random_state=seed, n_jobs=1).fit_transform(vectors)


def transport(points: np.ndarray, providers: np.ndarray, *, seed: int) -> np.ndarray:
    """Move each provider's points onto those of the provider who has most."""
    from ot.da import EMDTransport

    _, author, sizes = np.unique(providers, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(seed)
    moved = points.astype(np.float64)
    reference = moved[rng.permutation(np.flatnonzero(author == sizes.argmax()))[:BLOCK_ROWS]]
    for provider in np.delete(np.arange(len(sizes)), sizes.argmax()):
        rows = rng.permutation(np.flatnonzero(author == provider))
        for part in np.array_split(rows, -(-len(rows) // BLOCK_ROWS)):
            moved[part] = EMDTransport(max_iter=10_000_000).fit_transform(Xs=moved[part], Xt=reference)
    return moved
