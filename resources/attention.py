"""Token weights from the entropy of a network's last attention layer (West et al. 2025), on the device."""

from threading import get_ident

import torch

from resources.errors import ResourceError

# Architectures whose attention is a plain softmax of query times key, and what they call those two layers.
PROJECTIONS = dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert", "electra"), (".query", ".key")) | {
    "distilbert": (".q_lin", ".k_lin")
}


class LastAttention:
    """Keeps the last layer's queries and keys, so that every layer can still run its fused kernel."""

    def __init__(self, network: torch.nn.Module) -> None:
        kind = network.config.model_type
        if kind not in PROJECTIONS:
            raise ResourceError(f"Entropy pooling cannot read the attention of a {kind} model. Use mean pooling.")
        self._heads = network.config.num_attention_heads
        self._layers = [
            [module for name, module in network.named_modules() if name.endswith(ending)][-1]
            for ending in PROJECTIONS[kind]
        ]
        self._outputs: dict[tuple[int, torch.nn.Module], torch.Tensor] = {}
        for layer in self._layers:
            layer.register_forward_hook(lambda module, _, output: self._outputs.update({(get_ident(), module): output}))

    def average_heads(self, mask: torch.Tensor) -> torch.Tensor:
        """(rows, tokens, tokens) for this thread's latest forward pass; in float32, since half precision makes ties."""
        query, key = (
            self._outputs.pop((get_ident(), layer)).float().unflatten(-1, (self._heads, -1)).transpose(1, 2)
            for layer in self._layers
        )
        scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
        return scores.masked_fill_(mask[:, None, None, :] == 0, -torch.inf).softmax(-1).mean(1)


def estimate_entropy(attention: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Each attention row's differential entropy over its real tokens, by Ebrahimi's estimator with SciPy's window."""
    n = mask.sum(-1)[:, None, None]
    window = (n.float().sqrt() + 0.5).long()
    rank = torch.arange(mask.shape[-1], device=mask.device)
    upper, lower = torch.minimum(rank + window, n - 1), (rank - window).clamp(min=0)
    ordered = attention.masked_fill(mask[:, None, :] == 0, torch.inf).sort(-1).values
    spacing = ordered.gather(-1, upper.expand_as(ordered)) - ordered.gather(-1, lower.expand_as(ordered))
    # Ebrahimi's c(i) times the window is the number of ranks that the window really spans.
    logs = (spacing.clamp(min=torch.finfo(spacing.dtype).tiny) * n / (upper - lower)).log()
    return logs.masked_fill(rank >= n, 0).sum(-1) / n[:, 0]


def weigh_tokens(attention: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The softmax of the rows' entropies. Four tokens or fewer have no estimate, and weigh the same."""
    entropy = estimate_entropy(attention, mask).masked_fill(mask.sum(-1, keepdim=True) <= 4, 0)
    return entropy.masked_fill(mask == 0, -torch.inf).softmax(-1)
