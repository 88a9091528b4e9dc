"""The view of diagnosis codes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from adrd_assets.codes.contrasts import find_contrasts
from adrd_assets.codes.histories import Histories
from adrd_assets.codes.mixture import number_families
from adrd_assets.codes.vectors import Pooling, embed_patients, fit_vectors
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.gradients import draw_gradients, match_shapes

SWEEPS = 10
LEAST_RATE = 0.05
"""A gradient may lower a code's rate to this share of the usual, and no further."""


def make_points(histories: Histories, coordinates: np.ndarray) -> Points:
    families = number_families(histories.codes)
    return Points(coordinates, np.ones(len(coordinates)), held=histories.held, families=families)


@dataclass(frozen=True)
class CodeSource:
    histories: Histories
    pooling: Pooling
    given: np.ndarray | None = None
    """(codes, dimensions) from the user's file."""

    def reduce(self, rows: np.ndarray) -> Points:
        return self._reduce(*self._take(rows))

    def draw_nulls(self, rows: np.ndarray, rng: np.random.Generator) -> Iterator[Points]:
        """Patients trade codes, so each keeps their record's size and each code its frequency, exactly.

        Each patient gets a new place on smooth gradients, as strong as the cohort's own axes of variation, and trades
        favour the codes that suit that place.
        """
        histories, given = self._take(rows)
        contrasts = find_contrasts(histories)
        shapes = match_shapes(embed_patients(histories, contrasts.vectors, pooling="profile"))
        counts = histories.counts
        owners = np.repeat(np.arange(len(rows)), np.diff(counts.indptr))
        codes = counts.indices.copy()
        is_held = counts.astype(bool).toarray()
        for _ in range(SWEEPS):
            _trade(owners, codes, is_held, np.zeros((len(rows), 1)), np.zeros((counts.shape[1], 1)), rng)
        while True:
            places = draw_gradients(shapes, len(rows), rng)
            for _ in range(SWEEPS):
                _trade(owners, codes, is_held, places, contrasts.lifts, rng)
            traded = sparse.csr_array((counts.data, codes, counts.indptr), shape=counts.shape, copy=True)
            yield self._reduce(replace(histories, counts=traded), given)

    def _take(self, rows: np.ndarray) -> tuple[Histories, np.ndarray | None]:
        """Only the codes that these patients hold."""
        own = self.histories.take(rows)
        used = np.union1d(own.counts.indices, 0)
        own = replace(own, codes=[own.codes[i] for i in used], counts=own.counts[:, used])
        return own, None if self.given is None else self.given[used]

    def _reduce(self, histories: Histories, given: np.ndarray | None) -> Points:
        vectors = fit_vectors(histories, pooling=self.pooling, given=given)
        return make_points(histories, embed_patients(histories, vectors, pooling=self.pooling))


def _trade(
    owners: np.ndarray,
    codes: np.ndarray,
    is_held: np.ndarray,
    places: np.ndarray,
    lifts: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """One Metropolis sweep, in place: all (patient, code) entries are paired at random, and pairs swap codes."""
    half = len(codes) // 2
    a, b = rng.permutation(len(codes))[: 2 * half].reshape(2, half)
    is_new = ~(is_held[owners[a], codes[b]] | is_held[owners[b], codes[a]])
    a, b = a[is_new], b[is_new]
    place_a, place_b = places.take(owners[a], axis=0), places.take(owners[b], axis=0)
    lift_a, lift_b = lifts.take(codes[a], axis=0), lifts.take(codes[b], axis=0)
    before, after = _rate(place_a, lift_a) * _rate(place_b, lift_b), _rate(place_a, lift_b) * _rate(place_b, lift_a)
    accepted = rng.random(len(a)) * before < after
    a, b = a[accepted], b[accepted]

    # Two swaps of one sweep must not hand a patient the same code.
    arrivals = np.r_[owners[a], owners[b]] * is_held.shape[1] + np.r_[codes[b], codes[a]]
    is_first = np.zeros(len(arrivals), bool)
    is_first[np.unique(arrivals, return_index=True)[1]] = True
    is_clear = is_first.reshape(2, -1).all(axis=0)
    moved, partners = np.r_[a[is_clear], b[is_clear]], np.r_[b[is_clear], a[is_clear]]
    is_held[owners[moved], codes[moved]] = False
    codes[moved] = codes[partners]
    is_held[owners[moved], codes[moved]] = True


def _rate(places: np.ndarray, lifts: np.ndarray) -> np.ndarray:
    """Linear in the place. A rate that saturates would turn a strong gradient back into subtypes."""
    return np.maximum(1 + np.einsum("ij,ij->i", places, lifts), LEAST_RATE)
