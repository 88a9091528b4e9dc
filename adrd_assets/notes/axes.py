"""Linear axes for note vectors: those that carry providers' habits, and those that carry broad groups of patients."""

import numpy as np
from scipy import linalg
from sklearn.preprocessing import normalize

from adrd_assets.subtypes.ward import average_rows

PRINCIPAL_AXES = 20
MIN_PROVIDER_NOTES = 5
MAX_HABITS = 12
PROTECTED_AXES = 30
# Providers explain this share of a habit's variance. Case mixes of 90:10 and 10:90 explain 0.64 at most.
HABIT_SHARE = 0.8
DIFFUSION_STEPS = 8
NEIGHBOUR_SHARE, MAX_NEIGHBOURS = 0.3, 120


def find_principal_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` orthonormal columns, widest first, for centred rows. Axes with no spread are left out."""
    width = rows.shape[1]
    spread, axes = linalg.eigh(rows.T @ rows, subset_by_index=(max(0, width - count), width - 1))
    axes = axes[:, spread > max(1e-9 * spread[-1], 1e-12)][:, ::-1]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


def find_habit_axes(rows: np.ndarray, providers: np.ndarray) -> np.ndarray:
    """Orthonormal columns along which notes tell their provider and hardly anything else.

    A provider's mean note mixes habit with case mix. Kinds of patient also differ within one provider's notes and
    habits do not, so the axes of within-provider spread are protected, and so is any on which providers overlap.
    """
    _, author, sizes = np.unique(providers, return_inverse=True, return_counts=True)
    is_used = sizes[author] >= MIN_PROVIDER_NOTES
    rows, author = rows[is_used], np.unique(author[is_used], return_inverse=True)[1]
    if len(np.unique(author)) < 2:
        return np.empty((rows.shape[1], 0))
    rows = rows - rows.mean(axis=0)
    between = average_rows(rows, author)[author]
    protected = find_principal_axes(rows - between, min(PROTECTED_AXES, len(rows) // 3, rows.shape[1] // 2 or 1))
    axes = find_principal_axes(between - between @ protected @ protected.T, MAX_HABITS)
    return axes[:, (between @ axes).var(axis=0) > HABIT_SHARE * (rows @ axes).var(axis=0)]


def find_broad_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """A matrix that stretches centred `rows` along the few directions that separate their broad groups.

    Averaging each note with its neighbours, several times over, leaves only coarse structure (a diffusion map). The
    matrix is the least-squares imitation of that map, so it can place new notes without holding any old one.
    """
    axes = find_principal_axes(rows, min(PRINCIPAL_AXES, max(2, len(rows) // 5)))
    if not axes.size:
        return np.zeros((rows.shape[1], 1))
    scores = normalize(rows @ axes)
    k = int(np.clip(NEIGHBOUR_SHARE * len(rows), 2, MAX_NEIGHBOURS))
    likeness = scores @ scores.T
    edge = np.partition(likeness, -k, axis=1)[:, [-k]] - 1e-6
    links = (np.maximum(likeness - edge, 0) / (1 - edge)) ** 2
    links += links.T
    links /= links.sum(axis=1, keepdims=True)
    # Equal spreads at the start, so that an axis survives by holding groups apart and not by being wide.
    smooth = scores / np.maximum(scores.std(axis=0), 1e-9)
    for _ in range(DIFFUSION_STEPS):
        smooth = links @ smooth
    smooth = smooth - smooth.mean(axis=0)
    broad = find_principal_axes(smooth, count)
    return axes @ np.linalg.lstsq(scores, smooth @ broad)[0] if broad.size else axes[:, :count]
