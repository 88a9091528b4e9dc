"""Patients on a plane, as points and as tiles large enough to share."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.stats.axes import find_principal_axes

_UMAP_NEIGHBOURS = 15


def _project(vectors: np.ndarray, method: str, seed: int) -> tuple[np.ndarray, str]:
    centred = vectors.astype(np.float64) - vectors.mean(axis=0, dtype=np.float64)
    if method == "umap" and vectors.shape[1] == 2:
        return centred, "the two coordinates that were clustered"
    if method == "umap" and vectors.shape[1] > 2 and len(vectors) > _UMAP_NEIGHBOURS:
        from umap import UMAP

        return UMAP(n_neighbors=_UMAP_NEIGHBOURS, random_state=seed, init="pca").fit_transform(vectors), "UMAP"
    points = centred @ find_principal_axes(centred, 2)
    if points.shape[1] == 2:
        return points, "the two leading principal axes"
    scatter = np.random.default_rng(seed).normal(size=len(points))
    along = points[:, 0] if points.size else np.zeros(len(points))
    return np.column_stack([along, scatter]), "the only axis that was clustered, with a random vertical spread"


def map_patients(embeddings: pl.DataFrame, *, method: str, seed: int) -> pl.DataFrame:
    """`x`, `y` and `projection` for each patient of a table of vectors."""
    embeddings = embeddings.sort(PATIENT)
    points, projection = _project(to_matrix(embeddings), method, seed)
    x, y = points.astype(np.float64).T
    return embeddings.select(PATIENT).with_columns(x=x, y=y, projection=pl.lit(projection))


def _halve(points: np.ndarray, rows: np.ndarray, smallest: int) -> Iterator[np.ndarray]:
    if len(rows) < 2 * smallest:
        yield rows
        return
    ordered = rows[np.argsort(points[rows, points[rows].std(axis=0).argmax()], kind="stable")]
    cut = len(rows) * (len(rows) // smallest // 2) // (len(rows) // smallest)
    for part in (ordered[:cut], ordered[cut:]):
        yield from _halve(points, part, smallest)


def assign_tiles(points: np.ndarray, clusters: np.ndarray, *, smallest: int) -> np.ndarray:
    """Cut each cluster into tiles of neighbours, each of `smallest` patients or more unless the cluster has fewer."""
    scaled, tiles = points / np.maximum(points.std(axis=0), 1e-12), np.zeros(len(points), np.int64)
    parts = (
        part for label in np.unique(clusters) for part in _halve(scaled, np.flatnonzero(clusters == label), smallest)
    )
    for tile, rows in enumerate(parts, start=1):
        tiles[rows] = tile
    return tiles
