"""The outcome-oriented LSTM."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from adrd_assets.progression.sequences import CONVERTED, Sequences

INTERVALS = 8
"""Half-years predicted ahead. Looking past the two years that are scored lets a state tell slow from never."""
SCORED_INTERVALS = 4
PATIENTS_AT_ONCE = 1024


class Batch(NamedTuple):
    features: torch.Tensor
    offsets: torch.Tensor
    is_real: torch.Tensor
    """By patient and half-year: false for padding."""
    prefixes: np.ndarray


class Network(nn.Module):
    def __init__(self, n_features: int, hidden_size: int, intervals: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(0.02 * torch.randn(n_features, hidden_size))
        self.register_buffer("feature_weights", torch.ones(n_features))
        self.lstm = nn.LSTM(hidden_size, hidden_size, batch_first=True)
        # For AD and for death: a level and a trend over the intervals ahead, on top of each interval's baseline.
        self.head = nn.Linear(hidden_size, 4, bias=False)
        self.baseline = nn.Parameter(torch.zeros(intervals, 2))
        with torch.no_grad():
            self.lstm.bias_hh_l0[hidden_size : 2 * hidden_size] = 2  # start by remembering

    def forward(self, batch: Batch) -> torch.Tensor:
        """The hidden state of every prefix, from one pass over each patient. Padding comes after, so is never read."""
        table = self.embedding * self.feature_weights.unsqueeze(1)
        steps = nn.functional.embedding_bag(batch.features, table, batch.offsets, mode="sum")
        steps = steps.unflatten(0, (len(batch.is_real), -1))
        return self.lstm(steps)[0][:, 1::2][batch.is_real]

    def log_chances(self, hidden: torch.Tensor) -> torch.Tensor:
        """By prefix, outcome (nothing, AD, death) and interval, for a patient who reaches that interval."""
        level, trend = self.head(hidden).unsqueeze(2).chunk(2, dim=1)
        ahead = torch.linspace(-1, 1, len(self.baseline), device=hidden.device)
        logits = self.baseline.T + level + trend * ahead
        return nn.functional.pad(logits, (0, 0, 1, 0)).log_softmax(dim=1)

    def risk(self, hidden: torch.Tensor) -> torch.Tensor:
        """The chance of AD within 24 months, which death forestalls."""
        chances = self.log_chances(hidden)[:, :, :SCORED_INTERVALS]
        reached = chances[:, 0].cumsum(dim=1) - chances[:, 0]
        return (reached + chances[:, CONVERTED]).exp().sum(dim=1)


def make_batch(sequences: Sequences, patients: np.ndarray, device: str, lengths: np.ndarray | None = None) -> Batch:
    """`lengths` cuts each patient's sequence short, in half-years."""
    lengths = sequences.lengths[patients] if lengths is None else lengths
    is_real = np.arange(lengths.max()) < lengths[:, None]
    prefixes = (sequences.starts[patients, None] + np.arange(lengths.max()))[is_real]
    rows = sequences.windows[(2 * prefixes[:, None] + [0, 1]).ravel()]
    sizes = np.zeros(2 * is_real.size, np.int64)
    sizes[is_real.ravel().repeat(2)] = np.diff(rows.indptr)
    parts = (rows.indices.astype(np.int64), sizes.cumsum() - sizes, is_real)
    features, offsets, mask = (torch.from_numpy(part).to(device) for part in parts)
    return Batch(features, offsets, mask, prefixes)


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums are then taken in one order whatever the number of cores, and a network this small loses little."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@one_thread()
@torch.no_grad()
def encode(network: Network, sequences: Sequences, device: str) -> tuple[np.ndarray, np.ndarray]:
    """The hidden state and the risk at every prefix."""
    hidden = np.empty((len(sequences.owner), network.lstm.hidden_size), np.float32)
    risk = np.empty(len(hidden))
    by_length = sequences.lengths.argsort(kind="stable")
    for start in range(0, len(by_length), PATIENTS_AT_ONCE):
        batch = make_batch(sequences, by_length[start : start + PATIENTS_AT_ONCE], device)
        states = network(batch)
        hidden[batch.prefixes], risk[batch.prefixes] = states.cpu().numpy(), network.risk(states).cpu().numpy()
    return hidden, risk
