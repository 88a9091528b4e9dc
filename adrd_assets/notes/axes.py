"""Linear axes for note vectors: those that carry providers' habits, and those that carry broad groups of patients."""

import numpy as np
from sklearn.preprocessing import normalize

from adrd_assets.stats.axes import find_principal_axes
from adrd_assets.stats.ward import average_rows

PRINCIPAL_AXES = 20
MIN_PROVIDER_NOTES = 5
MAX_HABITS = 12
PROTECTED_AXES = (30, 15, 7, 3)
# The share of an axis's variance that providers must explain. Case mixes of 90:10 and 10:90 explain 0.64 at most.
SHIFT_SHARE, SIGNATURE_SHARE = 0.4, 0.75
MAX_SKEW = 0.25
DIFFUSION_STEPS = 8
NEIGHBOUR_SHARE, MAX_NEIGHBOURS = 0.3, 120


def find_habit_axes(rows: np.ndarray, providers: np.ndarray) -> np.ndarray:
    """Orthonormal columns along which providers differ by habit, and not by the kinds of patient that they see."""
    _, author, sizes = np.unique(providers, return_inverse=True, return_counts=True)
    is_used = sizes[author] >= MIN_PROVIDER_NOTES
    rows, author = rows[is_used], np.unique(author[is_used], return_inverse=True)[1]
    if len(np.unique(author)) < 2:
        return np.empty((rows.shape[1], 0), rows.dtype)
    rows = rows - rows.mean(axis=0)
    shifts = _find_shifts(rows, author)
    return np.hstack([shifts, _find_signatures(rows - rows @ shifts @ shifts.T, author)])


def _find_shifts(rows: np.ndarray, author: np.ndarray) -> np.ndarray:
    """Axes on which all of a provider's notes move together.

    Under case mix, a provider's less usual patients trail off towards everyone else's, which shows as skew.
    """
    axes = _find_provider_axes(rows, author, protected=0)
    scores = rows @ axes
    expected = average_rows(scores, author)[author] if axes.size else scores
    residuals = scores - expected
    skew = -(expected * residuals**3).mean(axis=0) / (expected.std(axis=0) * residuals.std(axis=0) ** 3 + 1e-30)
    # Where notes are too few to be sure of a skew, a hint of one keeps the axis.
    is_level = skew < min(MAX_SKEW, 2 * np.sqrt(6 / len(rows)))
    return axes[:, is_level & (_test_shares(rows, author, axes, protected=0) > SHIFT_SHARE)]


def _find_signatures(rows: np.ndarray, author: np.ndarray) -> np.ndarray:
    """Axes that tell the provider and hardly anything else, for when habit and case mix point the same way.

    Kinds of patient also differ within one provider's notes and habits do not, so the widest within-provider axes are
    protected. Part of a strong habit lies along them too, so fewer are protected while providers still stand apart.
    """
    found = []
    for count in PROTECTED_AXES:
        axes = _find_provider_axes(rows, author, protected=count)
        found.append(axes[:, _test_shares(rows, author, axes, protected=count) > SIGNATURE_SHARE])
        if not found[0].size:
            break
        rows = rows - rows @ found[-1] @ found[-1].T
    return np.hstack(found)


def _find_provider_axes(rows: np.ndarray, author: np.ndarray, *, protected: int) -> np.ndarray:
    """The main axes of providers' means, at right angles to that many of the widest within-provider axes."""
    means = average_rows(rows, author)
    free = (means - rows.mean(axis=0, dtype=np.float64)) * np.sqrt(np.bincount(author))[:, None]
    if protected:
        within = find_principal_axes(rows - means.astype(rows.dtype)[author], min(protected, len(rows) // 2))
        free = free - free @ within @ within.T
    _, spread, axes = np.linalg.svd(free, full_matrices=False)
    return axes[spread > 1e-5][:MAX_HABITS].T.astype(rows.dtype)


def _test_shares(rows: np.ndarray, author: np.ndarray, axes: np.ndarray, *, protected: int) -> np.ndarray:
    """The share of each axis's variance that providers explain, in notes that took no part in finding it.

    With more dimensions than notes, some axis always parts the providers. So the axes are found again on half of each
    provider's notes, and judged on the other half.
    """
    order = np.argsort(author, kind="stable")
    fitted, tested = order[::2], order[1::2]
    again = _find_provider_axes(rows[fitted], author[fitted], protected=protected)
    scores = rows[tested] @ again @ (again.T @ axes)
    if not scores.size:
        return np.empty(0)
    return average_rows(scores, author[tested])[author[tested]].var(axis=0) / (scores.var(axis=0) + 1e-30)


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
    smooth = smooth - smooth.mean(axis=0, dtype=np.float64)
    broad = find_principal_axes(smooth, count)
    return axes @ np.linalg.lstsq(scores, smooth @ broad)[0] if broad.size else axes[:, :count]
