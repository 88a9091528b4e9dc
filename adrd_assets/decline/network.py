"""The paper's network: a character CNN joined to word2vec, a bidirectional LSTM, and attention over the tokens."""

import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load, save
from torch import nn

from adrd_assets.decline.cue_model import Verdict
from adrd_assets.text.training import Examples, Recipe, fine_tune

WORD_SIZE, CHARACTER_SIZE, FILTERS, FILTER_WIDTH, UNITS, DROPOUT = 100, 30, 50, 3, 100, 0.5
WORD_CHARS = 16
"""The character CNN sees this much of a word."""
_TOKEN = re.compile(r"\w+|[^\w\s]")


class WordVectors(NamedTuple):
    words: list[str]
    vectors: np.ndarray


def train_word_vectors(texts: Iterable[str], *, seed: int) -> WordVectors:
    """word2vec on one thread, since more would make the result vary."""
    from gensim.models import Word2Vec

    known: dict[str, str] = {}  # One copy of each word, however long the corpus.
    corpus = [[known.setdefault(word, word) for word in _TOKEN.findall(text.lower())] for text in texts]
    # A word that occurs once is left unknown, which teaches the network to read by its characters.
    model = Word2Vec(vector_size=WORD_SIZE, min_count=2, sg=1, workers=1, seed=seed, hashfxn=_hash)
    model.build_vocab(corpus)
    if len(model.wv):
        model.train(corpus, total_examples=len(corpus), epochs=model.epochs)
    return WordVectors(list(model.wv.index_to_key), model.wv.vectors)


def _hash(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


class Network(nn.Module):
    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.ids = {word: number for number, word in enumerate(words, 1)}
        self.words = nn.Embedding(len(words) + 1, WORD_SIZE, padding_idx=0)
        self.characters = nn.Embedding(256, CHARACTER_SIZE, padding_idx=0)
        self.filters = nn.Conv1d(CHARACTER_SIZE, FILTERS, FILTER_WIDTH, padding="same")
        self.forwards, self.backwards = (nn.LSTM(WORD_SIZE + FILTERS, UNITS, batch_first=True) for _ in range(2))
        self.attention = nn.Sequential(nn.Linear(2 * UNITS, UNITS), nn.Tanh(), nn.Linear(UNITS, 1, bias=False))
        self.dropout, self.head = nn.Dropout(DROPOUT), nn.Linear(2 * UNITS, 1)

    def encode(self, text: str) -> list[int]:
        """Each token as its word's number and then its bytes, end to end."""
        return [
            number
            for token in _TOKEN.findall(text) or ["."]
            for number in (self.ids.get(token.lower(), 0), *token.encode()[:WORD_CHARS].ljust(WORD_CHARS, b"\0"))
        ]

    def attend(self, ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each row's logit, and its tokens' attention."""
        tokens, is_token = ids.unflatten(1, (-1, 1 + WORD_CHARS)), mask[:, :: 1 + WORD_CHARS].bool()
        spellings, spelling_of = tokens[..., 1:].flatten(0, 1).unique(dim=0, return_inverse=True)
        spelt = self.filters(self.characters(spellings).transpose(1, 2)).amax(2)
        spelt = nn.functional.embedding(spelling_of.view(is_token.shape), spelt)
        inputs = self.dropout(torch.cat([self.words(tokens[..., 0]), spelt], 2))
        # Reversing each row within its own length keeps padding out, and is quicker than a packed sequence.
        places = torch.arange(is_token.shape[1], device=ids.device)
        reverse = torch.where(is_token, is_token.sum(1, keepdim=True) - 1 - places, places)[..., None]
        backward = self.backwards(inputs.take_along_dim(reverse, 1))[0].take_along_dim(reverse, 1)
        states = torch.cat([self.forwards(inputs)[0], backward], 2)
        attention = self.attention(states)[..., 0].masked_fill(~is_token, -torch.inf).softmax(1)
        return self.head(self.dropout((attention[..., None] * states).sum(1))), attention

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.attend(ids, mask)[0]

    def explain(self, text: str) -> tuple[float, list[re.Match[str]], np.ndarray]:
        """The probability, the tokens and their attention. A text is read whole and alone, on the CPU."""
        ids = torch.tensor([self.encode(text)])
        with torch.inference_mode():
            logit, attention = self.attend(ids, torch.ones_like(ids))
        tokens = list(_TOKEN.finditer(text))
        return float(logit.sigmoid()), tokens, attention[0, : len(tokens)].numpy()

    def read(self, text: str, headers: Mapping[str, str] | None = None) -> Verdict | None:
        probability, tokens, attention = self.explain(text)
        return Verdict(probability, *tokens[attention.argmax()].span()) if tokens else None

    def list_attended(self, text: str, *, threshold: float) -> set[str]:
        """Words whose attention is over the mean by two standard deviations, if the text is called positive."""
        probability, tokens, attention = self.explain(text)
        if probability < threshold or not tokens:
            return set()
        chosen = (tokens[place][0] for place in np.flatnonzero(attention > attention.mean() + 2 * attention.std()))
        return {word.lower() for word in chosen if word.isalpha()}

    def to_parts(self) -> dict[str, bytes]:
        return {"words": json.dumps(list(self.ids)).encode(), "weights": save(self.state_dict())}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> Self:
        network = cls(json.loads(parts["words"]))
        network.load_state_dict(load(parts["weights"]))
        return network.eval()


def train_network(
    texts: Sequence[str], labels: Sequence[int], vectors: WordVectors, *, epochs: int, seed: int, device: str = "cpu"
) -> Network:
    torch.manual_seed(seed)
    network = Network(vectors.words)
    if vectors.words:
        centred = vectors.vectors - vectors.vectors.mean(0)
        network.words.weight.data[1:] = torch.from_numpy(0.5 * centred / max(centred.std(), 1e-6))
    examples = Examples([network.encode(text) for text in texts], np.asarray(labels, float)[:, None])
    fine_tune(network, examples, Recipe(epochs, batch_size=16, learning_rate=3e-3, seed=seed), device=device)
    return network.cpu()
