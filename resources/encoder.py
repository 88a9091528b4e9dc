"""Texts to vectors with a pretrained network. Nothing heavy loads until the first text has to be encoded."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from resources.device import Device
from resources.errors import ResourceError
from resources.models import ModelFiles, load_network, load_tokenizer

if TYPE_CHECKING:
    import torch

    from resources.attention import LastAttention

SENTENCE_POOLINGS = {"mean": "mean", "mean_tokens": "mean", "cls": "cls", "cls_token": "cls"}
_TOKENIZED_AT_ONCE = 256


@dataclass
class Encoder:
    model: ModelFiles
    device: Device
    pooling: str = "model"
    """`entropy`, `mean`, `cls`, or `model`: what a sentence model declares, and the mean for any other."""

    @property
    def namespace(self) -> str:
        """Everything that changes a vector, as a cache key."""
        return f"encoder-1/{self.model.revision}/{self._pooling}/{self.device.name}/{self.device.dtype}"

    @property
    def shows_attention(self) -> bool:
        """Whether `explain` and entropy pooling can read this architecture."""
        from resources.attention import PROJECTIONS

        return self._network.config.model_type in PROJECTIONS

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row per text, which depends on that text alone."""
        from resources.batching import run_in_buckets

        if not texts:
            return np.empty((0, self._network.config.hidden_size), np.float32)
        pad_id = self._tokenizer.pad_token_id or 0
        pool = partial(self._pool, reader=self._attention if self._pooling == "entropy" else None)
        first, *later = (
            texts[start : start + _TOKENIZED_AT_ONCE] for start in range(0, len(texts), _TOKENIZED_AT_ONCE)
        )
        # The tokenizer runs ahead of the network, so that a GPU does not wait for it.
        with ThreadPoolExecutor(1) as ahead:
            sequences = chain(self._tokenize(first), chain.from_iterable(ahead.map(self._tokenize, later)))
            return run_in_buckets(sequences, pool, device=self.device, pad_id=pad_id)

    def __reduce__(self) -> tuple[Any, ...]:
        """A Dask worker loads its own network."""
        return Encoder, (self.model, self.device, self.pooling)

    def explain(self, text: str) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The text's tokens, their last-layer attention averaged over heads, and their entropy weights."""
        import torch

        from resources.attention import weigh_tokens

        (ids,) = self._tokenize([text])
        reader = self._attention
        with torch.inference_mode():
            batch = torch.tensor([ids], device=self.device.name)
            mask = torch.ones_like(batch)
            self._network(input_ids=batch, attention_mask=mask)
            attention = reader.average_heads(mask)
            weights = weigh_tokens(attention, mask)
        return self._tokenizer.convert_ids_to_tokens(ids), attention[0].cpu().numpy(), weights[0].cpu().numpy()

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        # Some clinical models' tokenizers declare no limit, so the position table sets it.
        config = self._network.config
        reserved = 2 if config.model_type in ("roberta", "xlm-roberta", "camembert", "mpnet") else 0
        limit = min(self._tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512) - reserved)
        return self._tokenizer(
            list(texts), truncation=True, max_length=limit, return_attention_mask=False, return_token_type_ids=False
        )["input_ids"]

    def _pool(self, ids: "torch.Tensor", mask: "torch.Tensor", *, reader: "LastAttention | None") -> "torch.Tensor":
        from resources.attention import weigh_tokens

        # Given a 2-D mask, transformers drops it for a batch with no padding, which picks another attention kernel.
        shaped = mask[:, None, None, :].bool() if self._network.config._attn_implementation == "sdpa" else mask
        tokens = self._network(input_ids=ids, attention_mask=shaped).last_hidden_state.float()
        if self._pooling == "cls":
            return tokens[:, 0]
        weights = weigh_tokens(reader.average_heads(mask), mask) if reader else mask / mask.sum(-1, keepdim=True)
        return (tokens * weights[..., None]).sum(1)

    @cached_property
    def _pooling(self) -> str:
        if self.pooling != "model":
            return self.pooling
        declared = self.model.path / "1_Pooling" / "config.json"
        config = json.loads(declared.read_text()) if declared.is_file() else {}
        flags = [key.removeprefix("pooling_mode_") for key, is_on in config.items() if is_on is True]
        modes = [config["pooling_mode"]] if "pooling_mode" in config else [f for f in flags if f != "include_prompt"]
        mode = "+".join(map(str, modes)) or "mean"
        if mode not in SENTENCE_POOLINGS:
            raise ResourceError(f"The model {self.model.name} pools by {mode}. Set notes.pooling to mean or cls.")
        return SENTENCE_POOLINGS[mode]

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(self.model)

    @cached_property
    def _network(self) -> Any:
        return self.device.load(load_network(self.model, dtype=self.device.dtype))

    @cached_property
    def _attention(self) -> "LastAttention":
        from resources.attention import LastAttention

        return LastAttention(self._network)
