"""A fine-tuned network as its small difference from the pretrained one, in safetensors."""

import hashlib
from collections.abc import Mapping

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import nn

_SMALLEST_PACKED = 100_000
# The step, in standard deviations, at which evenly spaced levels fit a normal variable best (Max 1960).
_STEPS = {2: 0.996, 3: 0.586, 4: 0.335, 8: 0.031}


def copy_weights(network: nn.Module) -> dict[str, torch.Tensor]:
    """Call this before training, for `pack_changes`."""
    return {name: each.detach().cpu().clone() for name, each in network.named_parameters()}


def pack_changes(network: nn.Module, before: Mapping[str, torch.Tensor], *, bits: int = 8) -> bytes:
    """What training changed. Large matrices are rounded to `bits` (2, 3, 4 or 8) a number; heads are kept whole."""
    stored = {}
    for name, after in copy_weights(network).items():
        change = (after - before[name]).numpy()
        if "head" in name.split("."):
            stored[f"{name}/whole"] = after.numpy()
        elif change.size < _SMALLEST_PACKED:
            stored[f"{name}/change"] = change
        elif change.any():
            step = np.maximum(np.sqrt((change**2).mean(1, keepdims=True)) * _STEPS[bits], 1e-12)
            levels = np.clip(np.floor(change / step) + 2 ** (bits - 1), 0, 2**bits - 1).astype(np.uint8)
            planes = np.unpackbits(levels.reshape(1, -1), axis=0, count=bits, bitorder="little")
            stored |= {f"{name}/levels": np.packbits(planes, axis=1), f"{name}/step": step}
    return save({name: np.ascontiguousarray(each) for name, each in stored.items()})


def apply_changes(network: nn.Module, packed: bytes) -> None:
    """Bring `network` from the state that `pack_changes` was given as `before` to the one it was packed in."""
    stored, weights = load(packed), dict(network.named_parameters())
    with torch.no_grad():
        for key, values in stored.items():
            name, form = key.split("/")
            weight = weights[name]
            if form == "levels":
                planes = np.unpackbits(values, axis=1, count=weight.numel())
                levels = sum(plane << bit for bit, plane in enumerate(planes))
                values = (np.reshape(levels, weight.shape) + np.float32(0.5 - 2 ** (len(planes) - 1))) * stored[
                    f"{name}/step"
                ]
            if form != "step":
                (weight.copy_ if form == "whole" else weight.add_)(torch.tensor(values, device=weight.device))


def fingerprint(encoder: nn.Module) -> str:
    """Tells one pretrained encoder from another by its layers' weights, in whatever form they were saved."""
    whole = hashlib.sha256()
    for name, weight in sorted(encoder.named_parameters()):
        if weight.ndim == 1 and "pooler" not in name:
            whole.update(weight.detach().cpu().half().numpy().tobytes())
    return whole.hexdigest()
