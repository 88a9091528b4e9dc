"""Rebuild the starter model that ships: `python -m adrd_assets.symptoms.rebuild [ENCODER [FOLDER]]`."""

import sys
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from adrd_assets.symptoms.card import STARTER_ENCODER, STARTER_FOLDER
from adrd_assets.symptoms.domains import read_letters
from adrd_assets.symptoms.fitting import Trainer
from adrd_assets.text.training import Recipe
from adrd_assets.text.weights import fingerprint

RECIPE = Recipe(epochs=24, batch_size=32, learning_rate=1.5e-4)
BITS = 4


def rebuild(encoder: str = STARTER_ENCODER, folder: str | Path = STARTER_FOLDER) -> None:
    load = partial(AutoModel.from_pretrained, encoder, dtype="float32")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    trainer = Trainer([], read_letters([]), [], load, AutoTokenizer.from_pretrained(encoder), RECIPE, device=device)
    for name, packed in trainer.train_shared(recipe=RECIPE, bits=BITS).items():
        Path(folder, f"{name}.safetensors").write_bytes(packed)
    Path(folder, "fingerprint.txt").write_text(fingerprint(load()) + "\n")


if __name__ == "__main__":
    rebuild(*sys.argv[1:])
