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
from adrd_assets.subtypes.views.trades import Trades

PILOTS = 3
MAX_BOOST = 2.5
"""Pilot cohorts tune each gradient's strength to the cohort's, within this factor. An endless one would be a step."""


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
        lifts, trades = contrasts.lifts, Trades(histories.counts)

        def measure(counts: sparse.csr_array) -> np.ndarray:
            own = replace(histories, counts=counts)
            return embed_patients(own, contrasts.vectors[:, : lifts.shape[1]], pooling="profile")

        real = measure(histories.counts)
        shapes, strength = match_shapes(real), np.ones(lifts.shape[1])
        noise = measure(trades.draw(np.zeros(real.shape), lifts, rng)).var(axis=0)
        for _ in range(PILOTS):
            pilot = measure(trades.draw(draw_gradients(shapes, len(rows), rng), lifts * strength, rng))
            shortfall = np.maximum(real.var(axis=0) - noise, 0) / np.maximum(pilot.var(axis=0) - noise, 1e-12)
            strength = np.clip(strength * np.sqrt(shortfall), 1 / MAX_BOOST, MAX_BOOST)
        while True:
            counts = trades.draw(draw_gradients(shapes, len(rows), rng), lifts * strength, rng)
            yield self._reduce(replace(histories, counts=counts), given)

    def _take(self, rows: np.ndarray) -> tuple[Histories, np.ndarray | None]:
        """Only the codes that these patients hold."""
        own = self.histories.take(rows)
        used = np.union1d(own.counts.indices, 0)
        own = replace(own, codes=[own.codes[i] for i in used], counts=own.counts[:, used])
        return own, None if self.given is None else self.given[used]

    def _reduce(self, histories: Histories, given: np.ndarray | None) -> Points:
        vectors = fit_vectors(histories, pooling=self.pooling, given=given)
        return make_points(histories, embed_patients(histories, vectors, pooling=self.pooling))
