"""Finding a symptom model's encoder, and opening the model to read with."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from adrd_assets.errors import InputError
from adrd_assets.graph.step import Run
from adrd_assets.schemas.symptoms import (
    DOMAINS,
    STATES,
)
from adrd_assets.symptoms.card import PART, STARTER_ENCODER, Card, hash_starter, read_starter_fingerprint
from resources.device import Device
from resources.models import ModelFiles, list_local_files, load_network, load_tokenizer, locate_model

if TYPE_CHECKING:
    from adrd_assets.symptoms.counting import Read
    from adrd_assets.symptoms.model import Reader


def locate_starter_encoder(root: Path, *, named: str | None = None, notes_encoder: str = STARTER_ENCODER) -> ModelFiles:
    """The encoder under the starter model. A copy that the note analysis uses spares a second one."""
    has_copy = named is None and list_local_files(notes_encoder, root=root)
    if has_copy and is_starter_encoder(files := locate_model(notes_encoder, root=root)):
        return files
    if not is_starter_encoder(files := locate_model(named or STARTER_ENCODER, root=root)):
        raise InputError(
            f"{files.name} is not the version of {STARTER_ENCODER} that the starter model is built on. Name a copy of"
            " that in symptoms.starter_encoder, or train another model by naming it in symptoms.encoder."
        )
    return files


def describe_starter(files: ModelFiles) -> Card:
    return Card("starter", files.name, files.revision, hash_starter())


def open_reader(card: Card, parts: Mapping[str, bytes], device: Device, root: Path) -> "Reader":
    from adrd_assets.symptoms.model import Reader, restore
    from resources.batching import run_in_buckets

    files = locate_model(card.encoder, root=root)
    if files.revision != card.revision and not (card.kind in ("starter", "continued") and is_starter_encoder(files)):
        raise InputError(f"{card.encoder} has changed since the symptom model was trained on it. Restore that version.")
    tokenizer = load_tokenizer(files)
    run = partial(run_in_buckets, device=device, pad_id=tokenizer.pad_token_id or 0)
    networks = restore(card, parts, partial(load_network, files))
    return Reader({name: network.to(device.name).eval() for name, network in networks.items()}, tokenizer, run)


def open_cached(parts: Mapping[str, bytes], device: Device, run: Run) -> "Read":
    """Reads through the study's cache, and loads the networks only for a sentence that is not in it."""
    card = Card.from_bytes(parts[PART])
    run.used_model(card.encoder, card.revision)
    run.used_model(f"symptom model ({card.kind})", card.digest)
    open_own, opened = partial(open_reader, card, parts, device, run.study.root), list["Reader"]()

    def compute(texts: list[str]) -> np.ndarray:
        # Not `functools.cache`, which cannot be sent to a Dask worker.
        opened[:] = opened or [open_own()]
        return opened[0](texts).reshape(len(texts), -1)

    def read(texts: Sequence[str], owners: Sequence[str]) -> np.ndarray:
        namespace = f"symptoms-1/{card.revision}/{card.digest}/{device.name}"
        chances = run.cache.vectors(namespace, texts, owners, compute, is_on_gpu=device.name == "cuda")
        return chances.reshape(len(texts), len(DOMAINS), len(STATES))

    return read


@cache
def is_starter_encoder(files: ModelFiles) -> bool:
    from adrd_assets.text.weights import fingerprint

    return fingerprint(load_network(files)) == read_starter_fingerprint()
