"""Other ways to run the paper preset's encoder on a CPU, beside ours: packed, compiled, and in 8-bit integers.

python -m benchmarks.encoder_options [CHUNKS]
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from transformers import AttentionInterface

from benchmarks.note_encoding import centred_cosines, read_chunks, time_call
from benchmarks.study import STAND_IN
from resources.device import Device
from resources.models import load_network, load_tokenizer, locate_model

PACKED_CHUNKS = 4
CALIBRATION_CHUNKS = 8
Rows = Sequence[Sequence[int]]


class Int8Linear(nn.Module):
    """A scale for each token and each output. `reach`, each input's largest size, moves outliers into the weights."""

    def __init__(self, layer: nn.Linear, reach: torch.Tensor | None) -> None:
        super().__init__()
        self.smoothing = 1 if reach is None else (reach / layer.weight.abs().amax(0)).sqrt().clamp(min=1e-3)
        (self.whole, self.scale), self.bias = _round(layer.weight * self.smoothing), layer.bias

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        whole, scale = _round(tokens[0] / self.smoothing)
        # Imitated in float32, so that the accuracy can be measured on any CPU.
        return (nn.functional.linear(whole, self.whole) * scale * self.scale.T + self.bias)[None]


def _round(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scale = rows.abs().amax(1, keepdim=True) / 127
    return (rows / scale).round(), scale


def quantise(network: nn.Module, calibration: Rows) -> nn.Module:
    layers = {name: each for name, each in network.encoder.named_modules() if isinstance(each, nn.Linear)}
    reach: dict[nn.Module, torch.Tensor] = {}

    def watch(layer: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        seen = inputs[0][0].abs().amax(0)
        reach[layer] = torch.maximum(reach.get(layer, seen), seen)

    for layer in layers.values():
        layer.register_forward_pre_hook(watch)
    for row in calibration:
        run_alone(network, [row])
    for name, layer in layers.items():
        network.encoder.set_submodule(name, Int8Linear(layer, reach.get(layer)))
    return network


def attend_apart(_: nn.Module, *states: torch.Tensor, spans: list[slice], **__: object) -> tuple[torch.Tensor, None]:
    attend = nn.functional.scaled_dot_product_attention
    return torch.cat([attend(*(each[:, :, span] for each in states[:3])) for span in spans], 2).transpose(1, 2), None


@torch.no_grad()
def run_alone(network: nn.Module, rows: Rows) -> list[torch.Tensor]:
    return [network(input_ids=torch.tensor([row])).last_hidden_state[0].mean(0) for row in rows]


@torch.no_grad()
def run_packed(network: nn.Module, rows: Rows) -> list[torch.Tensor]:
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, rows), initial=0))]
    ids, positions = (torch.tensor(np.concatenate(each))[None] for each in (rows, [range(len(row)) for row in rows]))
    tokens = network(ids, position_ids=positions, token_type_ids=0 * ids, spans=spans).last_hidden_state[0]
    return [tokens[span].mean(0) for span in spans]


def compile_layers(network: nn.Module) -> nn.Module:
    for layer in network.encoder.layer:
        layer.compile(dynamic=True)
    return network


def main(count: int) -> None:
    model = locate_model(STAND_IN, root=Path.cwd())
    rows = load_tokenizer(model)(read_chunks(count + CALIBRATION_CHUNKS), truncation=True)["input_ids"]
    rows, calibration = rows[:count], rows[count:]
    load = partial(load_network, model)
    AttentionInterface.register("apart", attend_apart)

    def share(run: Callable[[Rows], list[torch.Tensor]], size: int, rows: Rows) -> np.ndarray:
        groups = [rows[start : start + size] for start in range(0, len(rows), size)]
        return np.vstack(Device("cpu").share(run, groups))

    options = {
        "float32, a chunk a core": (run_alone, load, 1),
        f"{PACKED_CHUNKS} chunks packed": (run_packed, partial(load, attn_implementation="apart"), PACKED_CHUNKS),
        "torch.compile": (run_alone, lambda: compile_layers(load()), 1),
        "torch's dynamic int8": (run_alone, lambda: torch.ao.quantization.quantize_dynamic(load(), {nn.Linear}), 1),
        "imitated int8, a scale for each token": (run_alone, lambda: quantise(load(), []), 1),
        "imitated int8, calibrated as well": (run_alone, lambda: quantise(load(), calibration), 1),
    }
    print("| mean pooling | chunks/s | mean centred cosine | lowest |\n|---|---|---|---|")
    reference = None
    for name, (run, build, size) in options.items():
        encode = partial(share, partial(run, build().eval()), size)
        encode(rows[:1])  # torch.compile cannot start in two threads at once
        vectors, rate = time_call(encode, rows)
        reference = vectors if reference is None else reference
        cosines = centred_cosines(vectors, reference)
        speed = "" if "imitated" in name else f"{rate:.2f}"
        print(f"| {name} | {speed} | {cosines.mean():.4f} | {cosines.min():.4f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 48)
