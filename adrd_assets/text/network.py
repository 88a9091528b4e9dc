"""Networks that answer yes-or-no questions about a text. Each maps token ids and their mask to one logit a question."""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch import nn

Pooling = Literal["cls", "max"]


class Classifier(nn.Module):
    """A pretrained encoder and a linear layer, on the [CLS] token or on every token with the highest logit winning.

    With `max`, one finding in a long list is enough, and different questions are answered from different words.
    """

    def __init__(self, encoder: Any, n_outputs: int, *, pooling: Pooling = "max") -> None:
        super().__init__()
        self.encoder, self.pooling = encoder, pooling
        self.head = nn.Linear(encoder.config.hidden_size, n_outputs)
        # Nothing here uses the pooler, and transformers fills a missing one at random.
        if getattr(encoder, "pooler", None) is not None:
            encoder.pooler = None

    def score_tokens(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Logits by row, token and question."""
        # Given a 2-D mask, transformers drops it for a batch with no padding, which picks another attention kernel.
        shaped = mask[:, None, None, :].bool() if self.encoder.config._attn_implementation == "sdpa" else mask
        return self.head(self.encoder(input_ids=ids, attention_mask=shaped).last_hidden_state)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        logits = self.score_tokens(ids, mask)
        return logits[:, 0] if self.pooling == "cls" else _hide_padding(logits, mask).amax(1)


class Screen(nn.Module):
    """Asks whether any word, seen with its nearest neighbours, could matter, at a hundredth of the encoder's cost."""

    def __init__(self, embeddings: nn.Embedding, *, size: int = 128, window: int = 3) -> None:
        super().__init__()
        self.embeddings = embeddings
        words = nn.Sequential(nn.Dropout(0.2), nn.Linear(embeddings.embedding_dim, size), nn.GELU())
        phrases = nn.Sequential(nn.Conv1d(size, size, window, padding="same"), nn.GELU())
        self.head = nn.ModuleDict({"words": words, "phrases": phrases, "logit": (last := nn.Linear(size, 1))})
        nn.init.constant_(last.bias, -4)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        vectors = self.embeddings(ids).detach()
        words = self.head["words"](nn.functional.layer_norm(vectors, vectors.shape[-1:])) * mask[..., None]
        logits = self.head["logit"](words + self.head["phrases"](words.mT).mT)
        # Under a hard maximum only one word a sentence would learn.
        return _hide_padding(logits, mask).logsumexp(1)


def _hide_padding(logits: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return logits.masked_fill(mask[..., None] == 0, -torch.inf)


def tokenize(tokenizer: Any, texts: Sequence[str], *, limit: int = 256) -> list[list[int]]:
    """Token ids. A text of over `limit` tokens is cut short, so split long ones first."""
    if not texts:
        return []
    options = {"return_attention_mask": False, "return_token_type_ids": False}
    return tokenizer(list(texts), truncation=True, max_length=min(limit, tokenizer.model_max_length), **options)[
        "input_ids"
    ]
