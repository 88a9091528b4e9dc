"""Run a network over token sequences so that no answer depends on the other sequences, bit for bit.

Matrix kernels are chosen by shape, and each rounds differently. So a sequence's own length fixes the whole shape of
its batch: the width is that length rounded up, the rows fill a budget of tokens, and a short batch is topped up.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from resources.device import Device

# About the smallest batches that keep each kind of hardware at its full matrix rate.
BATCH_TOKENS = {"cuda": 16384, "mps": 4096, "cpu": 256}
BFLOAT16_CPU_BATCH_TOKENS = 1024

Forward = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""From token ids and their 0/1 mask, both (rows, width), to one answer per row."""


class _Batch(NamedTuple):
    places: list[int]
    sequences: list[Sequence[int]]
    rows: int
    width: int


def run_in_buckets(sequences: Iterable[Sequence[int]], forward: Forward, *, device: Device, pad_id: int) -> np.ndarray:
    """`forward`'s answer for each of one or more sequences, in their order, as float32.

    A batch starts as soon as it is full, so `sequences` may still be in the making.
    """
    is_bfloat16_cpu = device.name == "cpu" and device.dtype == torch.bfloat16
    budget = BFLOAT16_CPU_BATCH_TOKENS if is_bfloat16_cpu else BATCH_TOKENS[device.name]

    def run(rows: Sequence[Sequence[int]], width: int) -> torch.Tensor:
        ids, mask = _pad(rows, width, pad_id)
        return forward(ids.to(device.name), mask.to(device.name)).float()

    @torch.inference_mode()
    def answer(batch: _Batch) -> tuple[list[int], torch.Tensor]:
        topped_up = batch.sequences + batch.sequences[-1:] * (batch.rows - len(batch.places))
        parts = device.in_batches(topped_up, batch.rows, partial(run, width=batch.width))
        return batch.places, torch.cat(list(parts))[: len(batch.places)]

    places, answers = zip(*device.share(answer, _fill_batches(sequences, budget)), strict=True)
    return torch.cat(answers).cpu().numpy()[np.argsort(np.concatenate(places))]


def _fill_batches(sequences: Iterable[Sequence[int]], budget: int) -> Iterator[_Batch]:
    filling: dict[tuple[int, int], _Batch] = {}
    for place, sequence in enumerate(sequences):
        shape = _choose_shape(len(sequence), budget)
        batch = filling.setdefault(shape, _Batch([], [], *shape))
        batch.places.append(place)
        batch.sequences.append(sequence)
        if len(batch.places) == batch.rows:
            yield filling.pop(shape)
    yield from filling.values()


def _choose_shape(length: int, budget: int) -> tuple[int, int]:
    step = 2 if length <= 24 else 4 if length <= 128 else 16  # more widths would leave more batches short
    width = max(1, -(-length // step)) * step
    rows = budget // width
    return (rows, width) if rows > 1 else (1, length)


def _pad(sequences: Sequence[Sequence[int]], width: int, pad_id: int) -> tuple[torch.Tensor, torch.Tensor]:
    mask = np.arange(width) < np.array([len(sequence) for sequence in sequences])[:, None]
    ids = np.full(mask.shape, pad_id, np.int64)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids), torch.from_numpy(mask.astype(np.int64))
