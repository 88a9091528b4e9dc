"""How much of a clustering is explained by things that are not the illness."""

import numpy as np
import polars as pl
from scipy.stats import rankdata

from adrd_assets.subtypes.validation.resampling import cross_count

CONFOUNDERS = {
    "n_records": "record size",
    "n_codes": "record size",
    "n_chars": "note length",
    "provider": "provider",
    "site": "site",
    "sex": "sex",
}
MIN_GROUP = 5
"""A provider with fewer patients is left out: by chance alone they would all be in one cluster."""
SHUFFLES = 10


def audit_confounding(labels: np.ndarray, patients: pl.DataFrame, *, seed: int) -> dict[str, float]:
    """For each confounder that `patients` has a column for and that varies, the share explained, from 0 to 1.

    The share is the squared canonical correlation, less what shuffled labels reach. It is the most that the confounder
    explains of any contrast between clusters, so one artefact among several clusters still shows in full.
    """
    shares: dict[str, float] = {}
    for column, name in CONFOUNDERS.items():
        if column not in patients.columns:
            continue
        values = patients[column]
        is_known = values.is_not_null()
        if not values.dtype.is_numeric():
            is_known &= patients.select(pl.len().over(column) >= MIN_GROUP).to_series()
        values, own = values.filter(is_known), np.unique(labels[is_known.to_numpy()], return_inverse=True)[1]
        if values.n_unique() > 1 and own.any():
            shares[name] = max(shares.get(name, 0), _explain(own, values, np.random.default_rng(seed)))
    return shares


def _explain(labels: np.ndarray, values: pl.Series, rng: np.random.Generator) -> float:
    if values.dtype.is_numeric():
        raw = values.to_numpy().astype(np.float64)
        curves = np.column_stack([raw, np.log1p(raw), rankdata(raw)])
        basis, spread, _ = np.linalg.svd((curves - curves.mean(axis=0)) / curves.std(axis=0), full_matrices=False)
        basis = basis[:, spread > 1e-6 * spread[0]]

        def project(labels: np.ndarray) -> np.ndarray:
            return np.column_stack([np.bincount(labels, curve) for curve in basis.T])
    else:
        groups = values.rank("dense").to_numpy().astype(np.intp) - 1

        def project(labels: np.ndarray) -> np.ndarray:
            both = cross_count(labels, groups)
            return (both - np.outer(both.sum(axis=1), both.sum(axis=0)) / len(labels)) / np.sqrt(both.sum(axis=0))

    def correlate(labels: np.ndarray) -> float:
        return float(np.linalg.norm(project(labels) / np.sqrt(np.bincount(labels))[:, None], 2) ** 2)

    chance = float(np.mean([correlate(rng.permutation(labels)) for _ in range(SHUFFLES)]))
    return float(np.clip((correlate(labels) - chance) / max(1 - chance, 1e-9), 0, 1))
