"""Principal axes whose signs do not depend on the solver."""

import numpy as np
from scipy import linalg


def find_principal_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` orthonormal columns, widest first, for centred rows. Axes with no spread are left out."""
    width = rows.shape[1]
    spread, axes = linalg.eigh(rows.T @ rows, subset_by_index=(max(0, width - count), width - 1))
    rounding = 1e-6 if rows.dtype == np.float32 else 1e-9
    axes = axes[:, spread > max(rounding * spread[-1], 1e-12)][:, ::-1]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
