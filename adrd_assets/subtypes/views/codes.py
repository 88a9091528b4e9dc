"""The view of diagnosis codes."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from adrd_assets.codes.contrasts import find_contrasts
from adrd_assets.codes.histories import Histories
from adrd_assets.codes.mixture import number_families
from adrd_assets.codes.vectors import Pooling, embed_patients, fit_vectors
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.views.base import DrawNull
from adrd_assets.subtypes.views.gradients import draw_gradients, match_shapes
from adrd_assets.subtypes.views.trades import Trades

CLEAR_OF_NOISE = 0.85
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
        return _reduce(*self._take(rows), self.pooling)

    def fit_null(self, rows: np.ndarray, rng: np.random.Generator) -> DrawNull:
        """Patients trade codes, so each keeps their record's size and each code its frequency, exactly.

        Each patient gets a new place on smooth gradients, as strong as the cohort's own axes of variation, and trades
        favour the codes that suit that place.
        """
        histories, given = self._take(rows)
        trades = Trades(histories.counts)
        shapes, lifts = _fit_gradients(histories, trades, rng)
        pooling = self.pooling

        def draw(rng: np.random.Generator) -> Points:
            # Trading changes who holds what, and no cohort may depend on which were drawn before it.
            counts = deepcopy(trades).draw(draw_gradients(shapes, len(rows), rng), lifts, rng)
            return _reduce(replace(histories, counts=counts), given, pooling)

        return draw

    def _take(self, rows: np.ndarray) -> tuple[Histories, np.ndarray | None]:
        """Only the codes that these patients hold."""
        own = self.histories.take(rows)
        used = np.union1d(own.counts.indices, 0)
        own = replace(own, codes=[own.codes[i] for i in used], counts=own.counts[:, used])
        return own, None if self.given is None else self.given[used]


def _reduce(histories: Histories, given: np.ndarray | None, pooling: Pooling) -> Points:
    vectors = fit_vectors(histories, pooling=pooling, given=given)
    return make_points(histories, embed_patients(histories, vectors, pooling=pooling))


def _fit_gradients(histories: Histories, trades: Trades, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The shapes and lifts of one gradient for each of the cohort's axes that stands above noise, and at least one."""
    contrasts, n = find_contrasts(histories), histories.patients.height
    shuffled = trades.draw(np.zeros((n, 1)), contrasts.lifts[:, :1], rng)
    noise = find_contrasts(replace(histories, counts=shuffled)).strengths[0] / contrasts.strengths
    kept = max(int((noise < CLEAR_OF_NOISE).sum()), 1)
    # Noise inflates an eigenvalue: one at the noise edge is only half real (Benaych-Georges and Nadakuditi, 2011).
    real_share = (1 + np.sqrt(np.maximum(1 - noise[:kept] ** 2, 0))) / 2

    def measure(counts: sparse.csr_array) -> np.ndarray:
        return embed_patients(replace(histories, counts=counts), contrasts.vectors[:, :kept], pooling="profile")

    real, floor = measure(histories.counts), measure(shuffled).var(axis=0)
    wanted = np.maximum(real.var(axis=0) - floor, 0) * real_share
    shapes, lifts, boost = match_shapes(real), contrasts.lifts[:, :kept], np.ones(kept)
    for _ in range(PILOTS):
        reached = measure(trades.draw(draw_gradients(shapes, n, rng), lifts * boost, rng)).var(axis=0) - floor
        boost = np.clip(boost * np.sqrt(wanted / np.maximum(reached, 1e-12)), 1 / MAX_BOOST, MAX_BOOST)
    return shapes, lifts * boost
