"""Shuffles codes between patients, keeping each patient's number of codes and records and each code's holders."""

import numpy as np
from scipy import sparse

SWEEPS = 12
LEAST_RATE = 0.05
"""A gradient may lower a code's rate to this share of the usual, and no further."""


class Trades:
    def __init__(self, counts: sparse.csr_array) -> None:
        self.counts = counts
        self.owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        self.codes = counts.indices.copy()

    def draw(self, places: np.ndarray, lifts: np.ndarray, rng: np.random.Generator) -> sparse.csr_array:
        """The next cohort. Patients' `places` on the gradients and codes' `lifts` along them sway who gets what."""
        is_held = np.zeros(self.counts.shape, bool)
        is_held[self.owners, self.codes] = True
        for _ in range(SWEEPS):
            self._sweep(is_held, places, lifts, rng)
        return sparse.csr_array((self.counts.data, self.codes, self.counts.indptr), self.counts.shape, copy=True)

    def _sweep(self, is_held: np.ndarray, places: np.ndarray, lifts: np.ndarray, rng: np.random.Generator) -> None:
        """All (patient, code) entries are paired at random, and each pair swaps codes by Metropolis's rule."""
        owners, codes = self.owners, self.codes
        half = len(codes) // 2
        a, b = rng.permutation(len(codes))[: 2 * half].reshape(2, half)
        is_new = ~(is_held[owners[a], codes[b]] | is_held[owners[b], codes[a]])
        a, b = a[is_new], b[is_new]
        at_a, at_b = places.take(owners[a], axis=0), places.take(owners[b], axis=0)
        of_a, of_b = lifts.take(codes[a], axis=0), lifts.take(codes[b], axis=0)
        accepted = rng.random(len(a)) * _rate(at_a, of_a) * _rate(at_b, of_b) < _rate(at_a, of_b) * _rate(at_b, of_a)
        a, b = a[accepted], b[accepted]

        # Two swaps of one sweep must not hand a patient the same code.
        arrivals = np.r_[owners[a], owners[b]] * is_held.shape[1] + np.r_[codes[b], codes[a]]
        is_clear = _mark_firsts(arrivals).reshape(2, -1).all(axis=0)
        moved, partners = np.r_[a[is_clear], b[is_clear]], np.r_[b[is_clear], a[is_clear]]
        is_held[owners[moved], codes[moved]] = False
        codes[moved] = codes[partners]
        is_held[owners[moved], codes[moved]] = True


def _mark_firsts(values: np.ndarray) -> np.ndarray:
    """Whether each is the first of its value. With its place in its low bits, a fast unstable sort will do."""
    bits = len(values).bit_length()
    ordered = np.sort(values << bits | np.arange(len(values)))
    is_first = np.ones(len(values), bool)
    is_first[ordered[1:][np.diff(ordered >> bits) == 0] % 2**bits] = False
    return is_first


def _rate(places: np.ndarray, lifts: np.ndarray) -> np.ndarray:
    """Linear in the place. An exponential rate would let a strong gradient pass for subtypes."""
    return np.maximum(1 + np.einsum("ij,ij->i", places, lifts), LEAST_RATE)
