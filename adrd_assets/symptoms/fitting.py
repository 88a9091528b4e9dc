"""Training the symptom model on a study's labels."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from adrd_assets.symptoms.domains import LETTERS, NONE, UNKNOWN, pose_questions, read_letters
from adrd_assets.symptoms.model import FIRST, SECOND, LoadEncoder, build_separate, build_shared, build_starter
from adrd_assets.symptoms.starter import read_starter, vary, vary_topics
from adrd_assets.text.network import tokenize
from adrd_assets.text.training import Examples, Fit, Recipe, fine_tune, search_recipes
from adrd_assets.text.weights import copy_weights, pack_changes

VALIDATION_SHARE = 0.2
FEWEST_REHEARSED, MOST_REHEARSED = 64, 4000
STARTER_EPOCH_SIZE = 8000
STARTER_RECIPE = Recipe(epochs=6, batch_size=32, learning_rate=1e-4)
STARTER_EXCESS = 1.5
"""By about this much the log odds of a symptom are higher among the starter sentences than in real notes."""
SCREEN_RECIPE = Recipe(epochs=16, batch_size=64, learning_rate=3e-3)
SCREEN_POSITIVE_WEIGHT = 5
"""A site's labels must not teach the screen to drop a word that mostly, but not always, means nothing."""


@dataclass
class Trainer:
    """Each `train_` method returns the packed networks by name, and leaves their results in `fits`."""

    texts: Sequence[str]
    states: np.ndarray
    patients: Sequence[str]
    load_encoder: LoadEncoder
    tokenizer: Any
    recipe: Recipe
    trials: int = 0
    device: str = "cpu"
    fits: dict[str, list[Fit]] = field(default_factory=dict)

    def train_separate(self) -> dict[str, bytes]:
        """The paper's eight models. The domains' seven learn only from sentences that speak of a symptom."""
        parts = {}
        for name in (FIRST, *LETTERS):
            encoder = self.load_encoder()
            parts[name] = self._train(name, partial(_copy_and_build, encoder, name), is_rehearsing=False)
        return parts

    def train_further(self) -> dict[str, bytes]:
        """Go on from the starter, rehearsing its sentences so that a few labels cannot undo it."""
        networks = build_starter(self.load_encoder())
        return {name: self._train(name, partial(deepcopy, each), is_rehearsing=True) for name, each in networks.items()}

    def train_shared(self, *, recipe: Recipe = STARTER_RECIPE, bits: int = 8) -> dict[str, bytes]:
        """Teach a pretrained encoder the starter sentences, and then the labels if there are any."""
        torch.manual_seed(self.recipe.seed)
        parts = {}
        for name, network in build_shared(self.load_encoder()).items():
            before = copy_weights(network)
            own = replace(SCREEN_RECIPE if name == FIRST else recipe, seed=self.recipe.seed)
            fine_tune(network, partial(self._rehearse, name, STARTER_EPOCH_SIZE), own, device=self.device)
            if name == SECOND:
                network.get_parameter("head.bias").data -= STARTER_EXCESS
            if len(self.texts):
                network = self._fit(name, partial(deepcopy, network), is_rehearsing=True)
            parts[name] = pack_changes(network, before, bits=bits)
        return parts

    def _train(self, name: str, build: Callable[[], nn.Module], *, is_rehearsing: bool) -> bytes:
        return pack_changes(self._fit(name, build, is_rehearsing=is_rehearsing), copy_weights(build()))

    def _fit(self, name: str, build: Callable[[], nn.Module], *, is_rehearsing: bool) -> nn.Module:
        labelled = self._pose(name, self.texts, self.states)
        rows = np.flatnonzero((self.states > NONE).any(1)) if name in LETTERS else np.arange(len(self.texts))
        is_screen = is_rehearsing and name == FIRST
        is_held = split_by_patient(self.patients, seed=self.recipe.seed)[rows]
        is_searching = self.trials > 0 and not is_screen and 0 < is_held.sum() < len(rows)
        own = labelled.take(rows[~is_held] if is_searching else rows)

        def draw(epoch: int) -> Examples:
            if not is_rehearsing:
                return own
            old = self._rehearse(name, int(np.clip(len(rows), FEWEST_REHEARSED, MOST_REHEARSED)), epoch)
            return Examples([*own.sequences, *old.sequences], np.vstack([own.targets, old.targets]))

        recipe = replace(self.recipe, positive_weight=SCREEN_POSITIVE_WEIGHT) if is_screen else self.recipe
        if is_searching:
            validation = labelled.take(rows[is_held])
            network, self.fits[name] = search_recipes(
                build, draw, validation, recipe, trials=self.trials, device=self.device
            )
        else:
            torch.manual_seed(recipe.seed)
            network = build()
            self.fits[name] = [fine_tune(network, draw, recipe, device=self.device)]
        return network

    def _rehearse(self, name: str, n: int, epoch: int) -> Examples:
        draw = vary_topics if name == FIRST else vary
        letters, texts = zip(*draw(read_starter(), n, seed=1000 * self.recipe.seed + epoch), strict=True)
        return self._pose(name, texts, read_letters(letters))

    def _pose(self, name: str, texts: Sequence[str], states: np.ndarray) -> Examples:
        if name == FIRST:
            speaks = (states > NONE).any(1, keepdims=True)
            targets = np.where(~speaks & (states == UNKNOWN).any(1, keepdims=True), np.nan, speaks)
        else:
            targets = pose_questions(states if name == SECOND else states[:, [[*LETTERS].index(name)]])
        return Examples(tokenize(self.tokenizer, texts), targets)


def split_by_patient(patients: Sequence[str], *, seed: int) -> np.ndarray:
    """Which rows are held out to judge trials: all those of a fifth of the patients."""
    distinct, owner = np.unique(np.asarray(patients), return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) < round(VALIDATION_SHARE * len(distinct)))[owner]


def _copy_and_build(encoder: Any, name: str) -> nn.Module:
    return build_separate(deepcopy(encoder), name)
