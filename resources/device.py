"""The hardware that networks run on. torch is imported on first use, because that takes seconds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from resources.errors import ResourceError

if TYPE_CHECKING:
    import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

_USUAL_ROWS = 256


@dataclass
class Device:
    preference: str = "auto"

    @cached_property
    def name(self) -> str:
        """`cuda`, `mps` or `cpu`."""
        import torch

        present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
        if self.preference == "auto":
            return next(name for name, is_present in present.items() if is_present)
        if not present[self.preference]:
            raise ResourceError(f"This machine has no {self.preference} device. Set operations.device to auto.")
        return self.preference

    @cached_property
    def dtype(self) -> "torch.dtype":
        """bfloat16 where the hardware computes it natively; emulated, it is slower than float32."""
        import torch

        if self.name == "cuda":
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            is_native = self.name == "cpu" and torch.cpu._is_avx512_bf16_supported()
        return torch.bfloat16 if is_native else torch.float32

    def load(self, network: "torch.nn.Module") -> "torch.nn.Module":
        """The network on this device, for reading only. On a CPU it may hold a second copy of its weights."""
        import torch

        network.to(self.name).eval()
        if self.name == "cpu" and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
            for layer in network.modules():
                if type(layer) is torch.nn.Linear:
                    _lay_out_weights(layer)
        return network

    def share(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """A CPU gives each core an item of its own, so that none waits for another inside a layer."""
        import torch

        if self.name != "cpu":
            return list(map(work, items))
        n_threads = torch.get_num_threads()
        try:
            with ThreadPoolExecutor(n_threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
                return list(pool.map(work, items))
        finally:
            torch.set_num_threads(n_threads)

    def in_batches(
        self, items: Sequence[Item], size: int, work: Callable[[Sequence[Item]], Result]
    ) -> Iterator[Result]:
        """Yield `work` on each batch of `items`, halving the batch whenever memory runs out."""
        start = 0
        while start < len(items):
            try:
                result = work(items[start : start + size])
            except (MemoryError, RuntimeError) as error:
                if size == 1 or not _is_out_of_memory(error):
                    raise
                size //= 2
            else:
                start += size
                yield result


def _lay_out_weights(layer: "torch.nn.Linear") -> None:
    """On x86 torch rearranges the weights for every product. These two calls, which its compiler uses, do so once."""
    import torch

    onednn = torch.ops.mkldnn
    if layer.weight.dtype == torch.float32 or onednn._is_mkldnn_bf16_supported():
        weight, bias = onednn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS), layer.bias
        layer.forward = lambda rows: onednn._linear_pointwise(rows, weight, bias, "none", [], "")


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an exception class for it; the CPU's and Apple's allocators raise RuntimeError.
    return isinstance(error, MemoryError) or "out of memory" in str(error) or "can't allocate memory" in str(error)
