"""The paper preset's encoder beside the published recipe written the plain way: speed, and agreement.

python -m benchmarks.note_encoding [--model NAME] [--chunks N] [--bfloat16]
`--model random` needs neither a download nor outside data: it is an untrained BERT-base reading random words.
"""

import argparse
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from scipy.special import softmax
from scipy.stats import differential_entropy

from benchmarks.public_data import read_real_notes
from resources.device import Device
from resources.encoder import Encoder
from resources.models import ModelFiles, load_network, load_tokenizer, locate_model


def make_reference(model: ModelFiles, device: str = "cpu") -> Callable[[Sequence[str]], np.ndarray]:
    """The recipe: float32, one chunk at a time, every layer's attention returned, entropy by SciPy."""
    tokenizer, network = load_tokenizer(model), load_network(model, attn_implementation="eager").to(device).eval()

    def encode(chunk: str) -> np.ndarray:
        inputs = tokenizer(chunk, truncation=True, max_length=512, return_tensors="pt").to(device)
        with torch.no_grad():
            output = network(**inputs, output_attentions=True)
        attention = output.attentions[-1][0].mean(0).cpu().numpy()
        weights = softmax(differential_entropy(attention, axis=1, method="ebrahimi"))
        return weights @ output.last_hidden_state[0].cpu().numpy()

    return lambda chunks: np.array([encode(chunk) for chunk in chunks])


def centred_cosines(vectors: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Raw BERT vectors all point the same way, so the cohort's mean is taken off first."""
    ours, theirs = (rows - reference.mean(axis=0, dtype=np.float64) for rows in (vectors, reference))
    return (ours * theirs).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)


@contextmanager
def imitate_bfloat16() -> Iterator[None]:
    """What bfloat16 hardware computes: exact products, float32 sums, one rounding. torch's fallback takes minutes."""
    linear = torch.nn.functional.linear

    def multiply(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        return linear(rows.float(), weight.float(), bias.float()).to(rows.dtype)

    with patch("torch.nn.functional.linear", multiply), patch("resources.batching.BFLOAT16_CPU_BATCH_TOKENS", 64):
        yield


def write_random_bert(folder: Path, words: Sequence[str], **sizes: float) -> ModelFiles:
    from transformers import BertConfig, BertModel, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    BertTokenizer(vocab={word: index for index, word in enumerate(vocabulary)}).save_pretrained(folder)
    return locate_model(str(folder), root=folder)


def read_chunks(count: int) -> list[str]:
    chunks = [chunk for text in read_real_notes() for chunk in textwrap.wrap(" ".join(text.split()), 1024)]
    return [chunks[index] for index in np.random.default_rng(0).permutation(len(chunks))[:count]]


def time_call(encode: Callable[[Sequence[str]], np.ndarray], chunks: Sequence[str]) -> tuple[np.ndarray, float]:
    encode(chunks[:2])
    start = time.perf_counter()
    return encode(chunks), len(chunks) / (time.perf_counter() - start)


def measure_matrix_rate(device: Device) -> float:
    """The most operations a second that the hardware reaches on a bare product, over some shapes."""
    rates, layer = [], device.load(torch.nn.Linear(768, 3072, dtype=device.dtype))
    for rows in (256, 1024, 4096) if device.name == "cpu" else (4096, 16384):
        left = torch.randn(rows, 768, dtype=device.dtype, device=device.name)

        @torch.inference_mode()
        def multiply(_: int, left: torch.Tensor = left) -> float:
            return float(layer(left)[0, 0])

        times = range(2**14 // rows * torch.get_num_threads())
        for _ in range(3):
            start = time.perf_counter()
            device.share(multiply, times)
            rates.append(2 * len(times) * left.numel() * layer.out_features / (time.perf_counter() - start))
    return max(rates)


def count_operations(model: ModelFiles, chunks: Sequence[str]) -> float:
    """A mean chunk's multiplications and additions in a BERT's matrix products. Padding earns nothing."""
    config = load_network(model).config
    tokens = np.array([*map(len, load_tokenizer(model)(list(chunks), truncation=True, max_length=512)["input_ids"])])
    each = 2 * config.hidden_size * (4 * config.hidden_size + 2 * config.intermediate_size + 2 * tokens)
    return float(config.num_hidden_layers * (tokens * each).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google-bert/bert-base-cased")
    parser.add_argument("--chunks", type=int, default=200)
    parser.add_argument("--reference-chunks", type=int, default=200)
    parser.add_argument("--bfloat16", action="store_true", help="imitate it, for accuracy, where the hardware has none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.model == "random":
            rng, words = np.random.default_rng(0), [f"w{index}" for index in range(5000)]
            model = write_random_bert(Path(folder), words, initializer_range=0.04)
            lengths = np.where(rng.random(options.chunks) < 0.7, 240, 120) + rng.normal(0, 30, options.chunks)
            chunks = [" ".join(rng.choice(words, max(5, int(length)))) for length in lengths]
        else:
            model, chunks = locate_model(options.model, root=Path.cwd()), read_chunks(options.chunks)
        hardware = Device()
        reference, plain_rate = time_call(make_reference(model, hardware.name), chunks[: options.reference_chunks])
        print(f"{options.model}, {len(chunks)} chunks, {hardware.name}, {torch.get_num_threads()} threads")
        matrix_rate = measure_matrix_rate(hardware)
        limit = matrix_rate / count_operations(model, chunks)
        print(f"Matrix rate in {hardware.dtype}: {matrix_rate / 1e9:.0f} GFLOP/s, or {limit:.1f} chunks/s\n")
        print(
            "| encoder | chunks/s | speed-up | of that rate | mean centred cosine | lowest | same bits among others |"
        )
        print(f"{'|---' * 7}|\n| plain recipe | {plain_rate:.2f} | 1.00 | {plain_rate / limit:.0%} | | | |")
        for dtype in dict.fromkeys([torch.float32, torch.bfloat16 if options.bfloat16 else hardware.dtype]):
            device = Device()
            device.dtype = dtype
            encoder = Encoder(model, device, "entropy")
            is_imitated = dtype == torch.bfloat16 != hardware.dtype
            with imitate_bfloat16() if is_imitated else nullcontext():
                vectors, rate = time_call(encoder, chunks)
                is_same = np.array_equal(encoder(chunks[::-7]), vectors[::-7])
            cosines = centred_cosines(vectors[: len(reference)], reference)
            speed = "imitated | |" if is_imitated else f"{rate:.2f} | {rate / plain_rate:.2f} | {rate / limit:.0%}"
            print(
                f"| {dtype} | {speed} | {cosines.mean():.6f} | {cosines.min():.6f} | {'yes' if is_same else 'NO'} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
