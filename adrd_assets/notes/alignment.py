"""From note vectors to the coordinates that are clustered.

    fitted = fit(vectors, providers, settings=settings, seed=seed)
    fitted.coordinates                      # what `aligned_embeddings` holds; use this for a null cohort too
    transform(fitted.model, new_vectors)    # new patients, with no refit and no need of their providers

A model is a few named arrays, fit for `safetensors.numpy`, and holds no patient's data.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from adrd_assets.notes.axes import find_broad_axes, find_habit_axes
from adrd_assets.notes.transport import draw_umap, transport
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.stats.axes import find_principal_axes

AXES = 8
GRAPH_ROWS = 1000
"""The neighbour graph is drawn on a sample this large, which is plenty for broad groups."""

Model = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fitted:
    model: Model
    coordinates: np.ndarray
    umap: np.ndarray | None = None
    """Under `transport`, the points before they were moved."""


def fit(vectors: np.ndarray, providers: np.ndarray, *, settings: NoteSettings, seed: int) -> Fitted:
    """Fit to (patients, dimensions) vectors in a fixed order. `providers` is any sortable label per row.

    Under `transport` the model only approximates the coordinates, by ridge regression: a UMAP holds its patients.
    """
    centre = vectors.mean(axis=0, dtype=np.float64)
    rows = vectors - centre
    if settings.alignment == "transport":
        umap = draw_umap(vectors, seed=seed)
        moved = transport(umap, providers, seed=seed)
        scatter = rows.T @ rows
        ridge = (np.trace(scatter) / len(scatter) + 1e-12) * np.eye(len(scatter))
        matrix = np.linalg.solve(scatter + ridge, rows.T @ moved)
        return Fitted(_pack(centre, matrix, moved.mean(axis=0), is_unit=False), moved.astype(np.float32), umap)
    rows = rows.astype(np.float32)  # for speed: validation fits this a hundred times
    habits = find_habit_axes(rows, providers)
    sample = rows[np.sort(np.random.default_rng(seed).permutation(len(rows))[:GRAPH_ROWS])]
    matrix = find_broad_axes(sample - sample @ habits @ habits.T, AXES)
    model = _pack(centre, matrix, np.zeros(matrix.shape[1]), is_unit=True)
    return Fitted(model, transform(model, vectors))


def transform(model: Model, vectors: np.ndarray) -> np.ndarray:
    """Each row's coordinates, which depend on that row alone."""
    coordinates = (vectors - model["centre"]) @ model["matrix"] + model["shift"]
    # Short notes lie far from the centre and long ones near it, so only the direction counts.
    return (normalize(coordinates) if model["is_unit"].item() else coordinates).astype(np.float32)


def draw_flat_map(vectors: np.ndarray) -> np.ndarray:
    """The rows on their first two principal axes."""
    rows = vectors - vectors.mean(axis=0, dtype=np.float64)
    scores = rows @ find_principal_axes(rows, 2)
    return np.pad(scores, ((0, 0), (0, 2 - scores.shape[1])))


def _pack(centre: np.ndarray, matrix: np.ndarray, shift: np.ndarray, *, is_unit: bool) -> Model:
    return {
        "centre": centre,
        "matrix": np.ascontiguousarray(matrix, np.float64),
        "shift": shift,
        "is_unit": np.array([is_unit]),
    }
