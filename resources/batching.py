"""Run a network over token sequences so that no answer depends on the other sequences, bit for bit.

Matrix kernels are chosen by shape, and each rounds differently. So a sequence's own length fixes the whole shape of
its batch: the width is that length rounded up, the rows fill a budget of tokens, and a short batch is topped up.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch

from resources.device import Device

# About the smallest batches that keep each kind of hardware at its full matrix rate.
BATCH_TOKENS = {"cuda": 16384, "mps": 4096, "cpu": 256}
BFLOAT16_CPU_BATCH_TOKENS = 1024

Forward = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""From token ids and their 0/1 mask, both (rows, width), to one answer per row."""


def run_in_buckets(sequences: Sequence[Sequence[int]], forward: Forward, *, device: Device, pad_id: int) -> np.ndarray:
    """`forward`'s answer for each of one or more sequences, in their order, as float32."""
    is_bfloat16_cpu = device.name == "cpu" and device.dtype == torch.bfloat16
    budget = BFLOAT16_CPU_BATCH_TOKENS if is_bfloat16_cpu else BATCH_TOKENS[device.name]
    buckets = defaultdict(list)
    for index, sequence in enumerate(sequences):
        buckets[_choose_shape(len(sequence), budget)].append(index)

    def run(batch: Sequence[int], width: int) -> torch.Tensor:
        ids, mask = _pad([sequences[index] for index in batch], width, pad_id)
        return forward(ids.to(device.name), mask.to(device.name)).float()

    @torch.inference_mode()
    def answer(members: list[int], shape: tuple[int, int]) -> torch.Tensor:
        rows, width = shape
        topped_up = members + members[-1:] * (rows - len(members))
        return torch.cat(list(device.in_batches(topped_up, rows, partial(run, width=width))))[: len(members)]

    batches = [
        (members[start : start + shape[0]], shape)
        for shape, members in sorted(buckets.items())
        for start in range(0, len(members), shape[0])
    ]
    answers = device.share(lambda batch: answer(*batch), batches)
    return torch.cat(answers).cpu().numpy()[np.argsort([index for members, _ in batches for index in members])]


def _choose_shape(length: int, budget: int) -> tuple[int, int]:
    step = 2 if length <= 24 else 4 if length <= 64 else 16  # padding stays under a tenth or so
    width = max(1, -(-length // step)) * step
    rows = budget // width
    return (rows, width) if rows > 1 else (1, length)


def _pad(sequences: Sequence[Sequence[int]], width: int, pad_id: int) -> tuple[torch.Tensor, torch.Tensor]:
    mask = np.arange(width) < np.array([len(sequence) for sequence in sequences])[:, None]
    ids = np.full(mask.shape, pad_id, np.int64)
    ids[mask] = np.concatenate(sequences)
    return torch.from_numpy(ids), torch.from_numpy(mask.astype(np.int64))
