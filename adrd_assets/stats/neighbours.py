"""Each cluster's cheapest merger by Ward's criterion, kept up to date with as few searches as can be."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from joblib import cpu_count

BLOCK_CELLS = 2**17
"""Distances held at once: few enough to stay in the processor's cache."""
SEARCHED_SHARE = 0.3
EAGER_ROWS, EAGER_CELLS = 500, 50_000
"""In a table larger than either, only the cheapest `SEARCHED_SHARE` of the clusters search in a round."""
SHARED_PRODUCTS = 2 * 10**8
"""A search of more multiplications than this is shared between cores."""
MOST_THREADS = 8
WIDE = 32
NARROW_SHORTLIST, WIDE_SHORTLIST = 2, 6
"""A search keeps this many neighbours, so that losing one need not mean another search."""


class NeighbourSearch:
    """A cluster keeps the number of one of its rows. `mass` is shared with the caller, who updates it."""

    def __init__(self, centres: np.ndarray, mass: np.ndarray) -> None:
        n = len(centres)
        self.alive = np.arange(n)
        self._mass, self._reach = mass, np.abs(centres).max() or 1
        # Without a trace of noise, tied rows all name the same neighbour and a round merges one pair.
        self._noise = np.random.default_rng(0).standard_normal(centres.shape) * 1e-12
        self._table = _extend(centres / self._reach + self._noise)
        self._neighbour, self._cost = np.zeros(n, np.intp), np.zeros(n)
        self._is_stale = np.ones(n, bool)
        """A stale cluster has lost its neighbour, and its cost is a lower bound."""
        self._rough = self._table.astype(np.float32)
        self._shortlist = np.zeros((n, WIDE_SHORTLIST if centres.shape[1] >= WIDE else NARROW_SHORTLIST), np.intp)
        self._beyond = np.full(n, -np.inf)
        """No cluster that is not on the shortlist, or grown from one that is, costs less than this."""

    def find_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """One or more pairs of clusters that are each other's nearest."""
        alive, neighbour, is_stale = self.alive, self._neighbour, self._is_stale
        while True:
            self._search()
            fresh = alive[~is_stale[alive]]
            other = neighbour[fresh]
            kept = fresh[(neighbour[other] == fresh) & (fresh < other) & ~is_stale[other]]
            if not len(kept):
                cost = self._cost[alive]
                if is_stale[alive[cost <= cost.min()]].any():
                    continue
                kept = alive[[cost.argmin()]]  # rounding has turned a tie into a cycle
            return kept, neighbour[kept]

    def merge(self, kept: np.ndarray, gone: np.ndarray, centres: np.ndarray) -> None:
        self._table[kept] = _extend(centres / self._reach + self._noise[kept])
        has_merged = np.zeros(len(self._table), bool)
        has_merged[gone] = True
        self.alive = alive = self.alive[~has_merged[self.alive]]
        has_merged[kept] = True
        bereft = alive[has_merged[alive] | (has_merged[self._neighbour[alive]] & ~self._is_stale[alive])]
        self._is_stale[bereft] = True
        self._rough[kept], self._beyond[kept] = self._table[kept], -np.inf
        heir = np.arange(len(self._table))
        heir[gone] = kept
        self._shortlist[alive] = heir[self._shortlist[alive]]
        if len(listing := bereft[np.isfinite(self._beyond[bereft])]):
            self._consult_shortlists(listing)

    def _search(self) -> None:
        alive, n_found = self.alive, self._shortlist.shape[1] + 1
        is_asking = self._is_stale[alive]
        if len(alive) > max(min(EAGER_ROWS, EAGER_CELLS / self._table.shape[1]), n_found):
            # Dear clusters are far from merging, and would only go stale again.
            is_asking &= self._cost[alive] <= np.quantile(self._cost[alive], SEARCHED_SHARE)
            # Single precision is twice as fast. Where its rounding could have decided, the search is done again.
            asking, squares = alive[is_asking], self._table[alive, -1]
            found, costs = _find_cheapest(self._rough[alive], self._mass[alive], is_asking, n_found)
            error = 2 * (self._table.shape[1] + 8) * np.finfo(np.float32).eps * (squares[is_asking] + squares.max())
            self._shortlist[asking] = alive[found[:, :-1]]
            self._beyond[asking] = costs[:, -1] - error * self._mass[asking]
            self._consult_shortlists(asking)
            is_asking &= self._is_stale[alive]
        if is_asking.any():
            asking = alive[is_asking]
            found, costs = _find_cheapest(self._table[alive], self._mass[alive], is_asking, 1)
            self._neighbour[asking], self._cost[asking] = alive[found[:, 0]], costs[:, 0]
            self._is_stale[asking] = False

    def _consult_shortlists(self, asking: np.ndarray) -> None:
        listed, centres = self._shortlist[asking], self._table[:, :-2]
        squares = np.empty(listed.shape)
        step = max(BLOCK_CELLS // (2 * listed.shape[1] * self._table.shape[1]), 1)
        for start in range(0, len(asking), step):
            rows = slice(start, start + step)
            steps = centres[listed[rows]] - centres[asking[rows], None]
            squares[rows] = np.einsum("ijk,ijk->ij", steps, steps)
        costs = squares / (1 / self._mass[asking, None] + 1 / self._mass[listed])
        best, beyond = costs.min(axis=1), self._beyond[asking]
        self._neighbour[asking] = listed[np.arange(len(asking)), costs.argmin(axis=1)]
        self._cost[asking], self._is_stale[asking] = np.minimum(best, beyond), best > beyond


def _extend(centres: np.ndarray) -> np.ndarray:
    """With a one and its squared length after each row, one product gives squared distances."""
    return np.column_stack([centres, np.ones(len(centres)), np.einsum("ij,ij->i", centres, centres)])


def _find_cheapest(
    table: np.ndarray, mass: np.ndarray, is_asking: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each asking cluster, the `count` others whose merger with it adds least variance, and those amounts."""
    asking = np.flatnonzero(is_asking)
    # Taken in order of mass, a block's rows mostly share one divisor, which saves a pass over the block.
    order = np.argsort(mass[asking], kind="stable")
    left = table[asking[order]]
    left[:, :-2] *= -2
    left[:, -2:] = left[:, :-3:-1].copy()
    inverse = (1 / mass).astype(table.dtype)
    best, cost = np.empty((len(asking), count), np.intp), np.empty((len(asking), count))
    few = max(BLOCK_CELLS // len(table), 4)
    # Wide rows multiply fastest in tall blocks, which are then read a few rows at a time.
    tall = max(few, min(table.shape[1], 256))

    def search_block(start: int) -> None:
        block, squares = order[start : start + tall], left[start : start + tall] @ table.T
        for first in range(0, len(block), few):
            places, costs = block[first : first + few], squares[first : first + few]
            found, own = asking[places], np.arange(len(places))
            if mass[found[0]] == mass[found[-1]]:
                costs *= 1 / (inverse[found[0]] + inverse)
            else:
                costs /= inverse[found, None] + inverse
            for rank in range(count):
                costs[own, found] = np.inf
                best[places, rank] = found = costs.argmin(axis=1)
                cost[places, rank] = costs[own, found]

    starts = range(0, len(asking), tall)
    if len(asking) * table.size > SHARED_PRODUCTS:
        with ThreadPoolExecutor(min(cpu_count(), MOST_THREADS)) as pool:
            list(pool.map(search_block, starts))
    else:
        list(map(search_block, starts))
    return best, cost
