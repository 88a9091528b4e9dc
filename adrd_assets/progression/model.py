"""A site's fitted model: applying it to other patients, and storing it."""

import json
from typing import NamedTuple

import numpy as np
import polars as pl
import safetensors.numpy
import safetensors.torch

from adrd_assets.progression.network import Network, encode
from adrd_assets.progression.sequences import Sequences
from adrd_assets.progression.states import align
from adrd_assets.schemas.base import Weights
from adrd_assets.stats.ward import find_nearest


class Model(NamedTuple):
    features: list[str]
    networks: list[Network]
    alignments: np.ndarray
    centres: np.ndarray


def apply_model(model: Model, sequences: Sequences, *, device: str) -> tuple[np.ndarray, np.ndarray]:
    """The state, from 1, and the risk at each prefix of patients whom none of the networks has seen."""
    vectors, risks = [], []
    for network, alignment in zip(model.networks, model.alignments, strict=True):
        hidden, risk = encode(network.to(device), sequences, device)
        vectors.append(align(hidden, alignment))
        risks.append(risk)
    return find_nearest(np.mean(vectors, axis=0), model.centres) + 1, np.mean(risks, axis=0)


def pack_model(model: Model) -> pl.DataFrame:
    parts = {
        "features": json.dumps(model.features).encode(),
        "states": safetensors.numpy.save({"alignments": model.alignments, "centres": model.centres}),
    }
    for i, network in enumerate(model.networks):
        # On a GPU, an LSTM's weights are views of one buffer, which safetensors refuses.
        parts[f"network{i}"] = safetensors.torch.save({k: v.cpu().clone() for k, v in network.state_dict().items()})
    return Weights.from_parts(parts)


def unpack_model(table: pl.DataFrame) -> Model:
    parts = Weights.to_parts(table)
    states = safetensors.numpy.load(parts["states"])
    networks = []
    for i in range(len(states["alignments"])):
        weights = safetensors.torch.load(parts[f"network{i}"])
        n_features, hidden_size = weights["embedding"].shape
        networks.append(Network(n_features, hidden_size, len(weights["baseline"])))
        networks[-1].load_state_dict(weights)
    return Model(json.loads(parts["features"]), networks, states["alignments"], states["centres"])
