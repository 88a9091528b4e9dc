"""The default model: a logistic regression on each mention of cognition, and a section is its strongest mention.

Labels belong to sections, so it is fitted by multiple-instance learning: a soft maximum over a section's mentions.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from adrd_assets.decline.mentions import Mention, find_mentions

NO_MENTION = 0.001
"""The probability of a text that never speaks of cognition, and so the least that any text gets."""
SHARPNESS = 2.0
PRIOR_SD, CUE_PRIOR_SD = 0.7, 2.0
"""The ridge penalty, as the spread expected of a weight. The kind of cue may count for more than anything else."""


class Verdict(NamedTuple):
    probability: float
    start: int
    stop: int
    """The words that decide it."""


@dataclass(frozen=True)
class CueModel:
    weights: dict[str, float]

    def weigh(self, mention: Mention) -> float:
        return sum(self.weights.get(feature, 0.0) for feature in mention.features)

    def read(self, text: str, headers: Mapping[str, str] | None = None) -> Verdict | None:
        """None if the text never speaks of cognition."""
        best = max(find_mentions(text, headers), key=self.weigh, default=None)
        if best is None:
            return None
        return Verdict(NO_MENTION + (1 - NO_MENTION) * float(expit(self.weigh(best))), best.start, best.stop)

    def to_bytes(self) -> bytes:
        return json.dumps(self.weights, sort_keys=True).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(json.loads(data))


def fit_cue_model(bags: Sequence[list[Mention]], labels: Sequence[int], weights: Sequence[float]) -> CueModel:
    """Fit to sections given as their mentions. One with no mention teaches nothing and is skipped."""
    kept = [index for index, bag in enumerate(bags) if bag]
    is_positive, weight = np.asarray(labels, float)[kept], np.asarray(weights, float)[kept]
    mentions = [mention for index in kept for mention in bags[index]]
    names = sorted({feature for mention in mentions for feature in mention.features})
    column = {name: place for place, name in enumerate(names)}
    columns = [column[feature] for mention in mentions for feature in mention.features]
    ends = np.cumsum([0, *(len(mention.features) for mention in mentions)])
    spread = np.array([CUE_PRIOR_SD if name.startswith("is ") else PRIOR_SD for name in names])
    design = sparse.csr_array((spread[columns], columns, ends))
    sizes = np.array([len(bags[index]) for index in kept])
    firsts = sizes.cumsum() - sizes

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = SHARPNESS * (design @ coefficients)
        pooled = np.logaddexp.reduceat(logits, firsts)
        share = np.exp(logits - pooled.repeat(sizes))
        pooled /= SHARPNESS
        value = weight @ (np.logaddexp(0, pooled) - is_positive * pooled) + coefficients @ coefficients / 2
        return value, design.T @ (share * (weight * (expit(pooled) - is_positive)).repeat(sizes)) + coefficients

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x * spread
    return CueModel(dict(zip(names, fitted.round(4).tolist(), strict=True)))
