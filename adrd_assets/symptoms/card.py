"""Which symptom model a study uses. Reading this needs no torch."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

STARTER_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STARTER_FOLDER = Path(__file__).parent / "data" / "model"
PART = "card"


@dataclass(frozen=True)
class Card:
    kind: Literal["starter", "continued", "shared", "separate"]
    """The starter as it ships, or trained further; another encoder with all heads on it; or the paper's eight."""
    encoder: str
    revision: str
    digest: str
    """A hash of all that made the model."""
    trials: int = 0

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Card":
        return cls(**json.loads(data))

    def describe(self) -> str:
        return {
            "starter": "the starter model, which learned from model-labelled sentences and is not clinically validated",
            "continued": "the starter model, trained further on this study's labels",
            "shared": f"{self.encoder}, trained on the model-labelled starter sentences and any labels of this study",
            "separate": f"eight separate copies of {self.encoder}, trained on this study's labels",
        }[self.kind]


@cache
def read_starter_parts() -> dict[str, bytes]:
    return {file.stem: file.read_bytes() for file in sorted(STARTER_FOLDER.glob("*.safetensors"))}


def hash_starter() -> str:
    return hashlib.sha256(b"".join(read_starter_parts().values())).hexdigest()[:16]


def read_starter_fingerprint() -> str:
    """`text.weights.fingerprint` of the encoder that the starter's weights are added to."""
    return (STARTER_FOLDER / "fingerprint.txt").read_text(encoding="utf-8").strip()
