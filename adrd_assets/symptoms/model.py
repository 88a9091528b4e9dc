"""The two tiers: does a sentence speak of a symptom at all, and if so, what does it say of each domain?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import nn

from adrd_assets.symptoms.card import Card, read_starter_parts
from adrd_assets.symptoms.domains import LETTERS, NONE, STATES, read_logits
from adrd_assets.text.network import Classifier, Screen, tokenize
from adrd_assets.text.weights import apply_changes

FIRST, SECOND = "first_tier", "second_tier"
SCREEN_LOGIT = -2.0
"""The shared model's first tier only saves time, so it lets through whatever has a chance of an eighth."""

LoadEncoder = Callable[[], Any]
RunNetwork = Callable[[Sequence[Sequence[int]], nn.Module], np.ndarray]
"""Runs a network over token sequences so that no answer depends on the other sequences."""


def build_shared(encoder: Any) -> dict[str, nn.Module]:
    """A screen on the encoder's word vectors, and one classifier for all domains."""
    words = encoder.get_input_embeddings().requires_grad_(False)
    second = Classifier(encoder, 2 * len(LETTERS), pooling="max")
    # Most answers are no, and the highest of many tokens' logits starts high.
    nn.init.constant_(second.head.bias, -3)
    return {FIRST: Screen(words), SECOND: second}


def build_separate(encoder: Any, name: str) -> nn.Module:
    """One of the paper's eight: the first tier, or a domain's."""
    encoder.get_input_embeddings().requires_grad_(False)
    return Classifier(encoder, 1 if name == FIRST else 2, pooling="cls")


def build_starter(encoder: Any) -> dict[str, nn.Module]:
    networks = build_shared(encoder)
    for name, packed in read_starter_parts().items():
        apply_changes(networks[name], packed)
    return networks


def restore(card: Card, parts: Mapping[str, bytes], load_encoder: LoadEncoder) -> dict[str, nn.Module]:
    """The networks of a study's model, the first tier first."""
    if card.kind == "separate":
        networks = {name: build_separate(load_encoder(), name) for name in (FIRST, *LETTERS)}
    else:
        networks = (build_shared if card.kind == "shared" else build_starter)(load_encoder())
    for name in networks.keys() & parts.keys():
        apply_changes(networks[name], parts[name])
    return networks


@dataclass
class Reader:
    """Calling it gives probabilities by text, domain and state."""

    networks: Mapping[str, nn.Module]
    tokenizer: Any
    run: RunNetwork

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        chances = np.zeros((len(texts), len(LETTERS), len(STATES)), np.float32)
        chances[..., NONE] = 1
        first, *second = self.networks.values()
        sequences = tokenize(self.tokenizer, texts)
        threshold = SCREEN_LOGIT if isinstance(first, Screen) else 0
        passed = np.flatnonzero(self.run(sequences, first)[:, 0] > threshold) if sequences else np.empty(0, int)
        if passed.size:
            kept = [sequences[row] for row in passed]
            chances[passed] = read_logits(np.hstack([self.run(kept, network) for network in second]))
        return chances
