"""Training one network."""

import copy
from typing import NamedTuple

import numpy as np
import torch

from adrd_assets.progression.network import INTERVALS, Batch, Network, make_batch, one_thread
from adrd_assets.progression.screening import weigh_features
from adrd_assets.progression.sequences import UNSEEN, Sequences, label_prefixes
from adrd_assets.settings.trajectories import TrajectorySettings

BATCH_PATIENTS = 64
LEARNING_RATE = 0.015
WEIGHT_DECAY = 0.3
AVERAGING = 0.05
"""What is validated and kept is a running mean of the weights, which is far steadier than the latest."""
PATIENCE = 4
LEAST_GAIN = 0.001
MAX_VALIDATION_PATIENTS = 2000


class Trained(NamedTuple):
    network: Network
    validation_loss: float
    updates: int


def measure_loss(network: Network, batch: Batch, labels: torch.Tensor) -> torch.Tensor:
    """The negative log-likelihood of what followed each prefix, per patient."""
    chances = network.log_chances(network(batch))
    seen = labels[torch.from_numpy(batch.prefixes)]
    losses = torch.nn.functional.nll_loss(chances, seen, ignore_index=UNSEEN, reduction="none").sum(dim=1)
    # A patient's later prefixes mostly repeat their earlier ones. The weight must not depend on what comes after.
    return (losses / batch.is_real.cumsum(dim=1)[batch.is_real]).sum() / len(batch.is_real)


@one_thread()
def train_network(
    sequences: Sequences,
    train: np.ndarray,
    validation: np.ndarray,
    settings: TrajectorySettings,
    *,
    seed: int,
    device: str,
) -> Trained:
    """Fit on the patients `train`, and keep the weights that suit the patients `validation` best."""
    rng = np.random.default_rng(seed)
    answers = label_prefixes(sequences, intervals=INTERVALS, censor=settings.censor)
    network = _start_network(sequences, answers[np.isin(sequences.owner, train)], settings.hidden_size, seed).to(device)
    if settings.select_features:
        network.feature_weights.copy_(torch.from_numpy(weigh_features(sequences, answers, train)))
    labels = torch.from_numpy(answers).to(device)
    check = make_batch(sequences, rng.permutation(validation)[:MAX_VALIDATION_PATIENTS], device)
    optimiser = torch.optim.AdamW(network.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    size = int(np.clip(len(train) // 16, BATCH_PATIENTS, 4 * BATCH_PATIENTS))
    updates_per_check = int(np.clip(len(train) // size // 2, 8, 50))
    # A group lasso on each input's weights, at the scale of the sampling noise in that input's gradient.
    share = np.asarray(sequences.windows.mean(axis=0))
    penalty = torch.tensor(settings.select_features * np.sqrt(share / len(train)), dtype=torch.float32, device=device)

    average = copy.deepcopy(network)
    best, flat_checks = Trained(network, np.inf, 0), 0
    for update in range(1, settings.max_updates + 1):
        batch = make_batch(sequences, rng.choice(train, min(size, len(train)), replace=False), device)
        loss = measure_loss(network, batch, labels) + penalty @ network.embedding.norm(dim=1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        with torch.no_grad():
            for mean, latest in zip(average.parameters(), network.parameters(), strict=True):
                mean.lerp_(latest, max(AVERAGING, 4 / (update + 3)))
        if update % updates_per_check == 0 or update == settings.max_updates:
            with torch.no_grad():
                checked = measure_loss(average, check, labels).item()
            flat_checks += 1
            if checked < best.validation_loss * (1 - LEAST_GAIN):
                best, flat_checks = Trained(copy.deepcopy(average), checked, update), 0
            if flat_checks == PATIENCE:
                break
    return best


def _start_network(sequences: Sequences, answers: np.ndarray, hidden_size: int, seed: int) -> Network:
    """A network that predicts the overall rates, so that its hidden state need only learn who differs."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = Network(len(sequences.features), hidden_size, answers.shape[1])
    counts = np.stack([(answers == outcome).sum(axis=0) + 0.5 for outcome in range(3)], axis=1)
    network.baseline.data = torch.tensor(np.log(counts[:, 1:] / counts[:, :1]), dtype=torch.float32)
    return network
