"""The bend of a falling curve."""

from collections.abc import Mapping, Sequence

import numpy as np


def find_elbow(costs: Mapping[int, float], ks: Sequence[int]) -> int:
    """The k among `ks` whose cost lies farthest below the chord from the curve's first point to its last.

    Give the cost at k = 1 too: the first point of a curve cannot be its elbow.
    """
    first, last = min(costs), max(costs)
    return max(sorted(ks), key=lambda k: np.interp(k, [first, last], [costs[first], costs[last]]) - costs[k])
