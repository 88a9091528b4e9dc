"""The one fine-tuning loop, and a search over its settings. It needs torch and scikit-learn, and no table library."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from adrd_assets.progress import track

WARM_UP_SHARE = 0.1
HEAD_LEARNING_RATE = 1e-3
_BATCHES_SORTED_TOGETHER = 8


class Examples(NamedTuple):
    sequences: Sequence[Sequence[int]]
    targets: np.ndarray
    """One row per sequence and one column per question: 1, 0, or NaN where the answer is unknown."""

    def take(self, rows: Sequence[int] | np.ndarray) -> "Examples":
        return Examples([self.sequences[row] for row in rows], self.targets[rows])


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    learning_rate: float
    patience: int = 4
    """With a validation set, training stops after this many epochs without a better AUPRC."""
    positive_weight: float = 1.0
    seed: int = 0


class Fit(NamedTuple):
    recipe: Recipe
    n_epochs: int
    auprc: float
    """The best epoch's mean over questions on the validation set; NaN without one."""
    loss: float
    """That epoch's loss there, which breaks a tie."""

    @property
    def merit(self) -> tuple[float, float]:
        return float(np.nan_to_num(self.auprc)), -self.loss


def fine_tune(
    network: nn.Module,
    examples: Examples | Callable[[int], Examples],
    recipe: Recipe,
    *,
    validation: Examples | None = None,
    device: str = "cpu",
) -> Fit:
    """Train the parameters of `network` that ask for a gradient, and leave it on `device`, ready to predict.

    `examples` may be a function that draws them afresh for each epoch. With `validation`, the best epoch is kept.
    """
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    trained = {name: each for name, each in network.to(device).named_parameters() if each.requires_grad}
    rates = {True: max(HEAD_LEARNING_RATE, recipe.learning_rate), False: recipe.learning_rate}
    groups = [
        {"params": [each for name, each in trained.items() if name.startswith("head.") == is_head], "peak": rate}
        for is_head, rate in rates.items()
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=device != "mps")
    weight = torch.tensor(recipe.positive_weight, device=device)
    best, best_epoch, best_state, epoch = (-math.inf, -math.inf), 0, None, 0
    for epoch in track(range(recipe.epochs), "Training"):
        drawn = examples(epoch) if callable(examples) else examples
        batches = _draw_batches(drawn, recipe.batch_size, rng)
        network.train()
        for number, rows in enumerate(batches):
            done = (epoch + (number + 0.5) / len(batches)) / recipe.epochs
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / WARM_UP_SHARE, (1 - done) / (1 - WARM_UP_SHARE))
            batch = drawn.take(rows)
            with torch.autocast("cuda", torch.bfloat16, enabled=device == "cuda" and torch.cuda.is_bf16_supported()):
                logits = network(*_pad(batch.sequences, device))
            _measure_loss(logits.float(), batch.targets, weight).backward()
            nn.utils.clip_grad_norm_(trained.values(), 1)
            optimiser.step()
            optimiser.zero_grad()
        if validation is not None:
            if (score := _validate(network, validation, device)) > best:
                best, best_epoch = score, epoch
                best_state = {name: each.detach().clone() for name, each in trained.items()}
            if epoch - best_epoch >= recipe.patience:
                break
    if best_state:
        network.load_state_dict(best_state, strict=False)
    network.eval()
    return Fit(recipe, epoch + 1, best[0] if best[0] > 0 else math.nan, -best[1])


def search_recipes(
    build: Callable[[], nn.Module],
    examples: Examples | Callable[[int], Examples],
    validation: Examples,
    recipe: Recipe,
    *,
    trials: int,
    device: str = "cpu",
) -> tuple[nn.Module, list[Fit]]:
    """The best of `trials` networks by AUPRC, and every trial's result.

    Optuna tries `recipe` first, then up to its number of epochs, and batch sizes and learning rates around its own.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    search = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=recipe.seed))
    search.enqueue_trial({name: getattr(recipe, name) for name in ("epochs", "batch_size", "learning_rate")})
    sizes = sorted({max(recipe.batch_size // 2, 1), recipe.batch_size, recipe.batch_size * 2})
    fits, best = [], None
    for _ in range(trials):
        trial = search.ask()
        tried = replace(
            recipe,
            epochs=trial.suggest_int("epochs", min(2, recipe.epochs), recipe.epochs),
            batch_size=trial.suggest_categorical("batch_size", sizes),
            learning_rate=trial.suggest_float(
                "learning_rate", recipe.learning_rate / 3, recipe.learning_rate * 3, log=True
            ),
        )
        torch.manual_seed(recipe.seed)
        network = build()
        fits.append(fine_tune(network, examples, tried, validation=validation, device=device))
        search.tell(trial, fits[-1].merit[0])
        if max(fits, key=lambda fit: fit.merit) is fits[-1]:
            best = network
    return best, fits


def _draw_batches(examples: Examples, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Random batches of like lengths, which halves the padding."""
    lengths = np.array([len(sequence) for sequence in examples.sequences])
    batches = [
        batch
        for pool in _in_portions(rng.permutation(len(lengths)), size * _BATCHES_SORTED_TOGETHER)
        for batch in _in_portions(pool[np.argsort(lengths[pool], kind="stable")], size)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]


def _in_portions(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _pad(sequences: Sequence[Sequence[int]], device: str) -> tuple[torch.Tensor, torch.Tensor]:
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask.astype(np.int64)).to(device)


def _measure_loss(logits: torch.Tensor, targets: np.ndarray, weight: torch.Tensor | None = None) -> torch.Tensor:
    wanted = torch.as_tensor(targets, dtype=torch.float32, device=logits.device)
    is_known = (~wanted.isnan()).float()
    return nn.functional.binary_cross_entropy_with_logits(
        logits, wanted.nan_to_num(), is_known, pos_weight=weight, reduction="sum"
    ) / len(wanted)


def _validate(network: nn.Module, validation: Examples, device: str) -> tuple[float, float]:
    """Mean AUPRC over the questions that have a positive example, and minus the loss, to break a tie."""
    from sklearn.metrics import average_precision_score

    network.eval()
    with torch.no_grad():
        portions = _in_portions(np.arange(len(validation.targets)), 64)
        logits = torch.cat([network(*_pad(validation.take(rows).sequences, device)) for rows in portions]).cpu()
    areas = [
        average_precision_score(wanted[~np.isnan(wanted)], scores[~np.isnan(wanted)])
        for wanted, scores in zip(validation.targets.T, logits.nan_to_num().numpy().T, strict=True)
        if (wanted == 1).any()
    ]
    return float(np.mean(areas or 0)), -float(_measure_loss(logits, validation.targets))
