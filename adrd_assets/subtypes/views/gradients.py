"""Smooth gradients: hidden quantities that may be skewed or flat, but never have two peaks."""

from functools import cache
from itertools import product

import numpy as np
from scipy import special

MAX_SKEW = 0.9


def bend(quantiles: np.ndarray, skew: np.ndarray | float, flatness: np.ndarray | float) -> np.ndarray:
    """Uniform numbers as a gradient. Flatness runs from normal at 0 to uniform at 1; skew stretches one tail."""
    even = (1 - flatness) * special.ndtri(quantiles) + flatness * (2 * quantiles - 1) * np.sqrt(3)
    return even * special.exprel(skew * even)


def match_shapes(scores: np.ndarray) -> np.ndarray:
    """(2, columns): the skew and flatness of the gradient closest to each column in its third and fourth moments."""
    shapes, moments = _list_shapes()
    return shapes[((_measure(scores)[:, None] - moments) ** 2).sum(axis=2).argmin(axis=1)].T


def draw_gradients(shapes: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """(n, gradients), each with mean 0 and variance 1."""
    return _standardise(bend(rng.uniform(1e-6, 1 - 1e-6, (n, shapes.shape[1])), *shapes))


@cache
def _list_shapes() -> tuple[np.ndarray, np.ndarray]:
    shapes = np.array(list(product(np.linspace(-MAX_SKEW, MAX_SKEW, 37), np.linspace(0, 1, 6))))
    return shapes, _measure(bend((np.arange(500)[:, None] + 0.5) / 500, *shapes.T))


def _standardise(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-12)


def _measure(columns: np.ndarray) -> np.ndarray:
    standard = _standardise(columns)
    return np.column_stack([(standard**3).mean(axis=0), np.log(np.maximum((standard**4).mean(axis=0), 1))])
