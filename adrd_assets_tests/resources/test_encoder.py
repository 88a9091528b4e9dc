import json
import shutil
import socket

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import differential_entropy

from benchmarks.note_encoding import centred_cosines, imitate_bfloat16, make_reference, write_random_bert
from resources import batching
from resources.attention import estimate_entropy, weigh_tokens
from resources.batching import run_in_buckets
from resources.device import Device
from resources.encoder import Encoder
from resources.errors import ResourceError
from resources.models import list_local_files, load_network, load_tokenizer, locate_model
from resources.work import do, pack, unwrap

WORDS = [f"w{index}" for index in range(200)]
SMALL = {"hidden_size": 64, "num_attention_heads": 4, "num_hidden_layers": 2, "intermediate_size": 128}
SENTENCES = [
    "She repeats questions and misplaces her keys, and her daughter now manages the bills.",
    "Resting tremor of the right hand, with cogwheel rigidity.",
    "MRI shows confluent white matter disease and two old lacunar infarcts.",
    "He acts out dreams and sees children in the garden at dusk.",
    "Blood pressure 142/88. Continue metformin; recheck HbA1c in three months.",
    "Speech is halting and agrammatic.",
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_random_bert(tmp_path_factory.mktemp("bert"), WORDS, initializer_range=0.1, **SMALL)


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny.path, tmp_path / "model")


def write_texts(lengths):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(WORDS, length)) for length in lengths]


def use(dtype):
    device = Device("cpu")
    device.dtype = dtype
    return device


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(5, 70), min_size=1, max_size=4))
def test_entropy_of_padded_rows_is_scipys(lengths):
    torch.manual_seed(sum(lengths))
    mask = (torch.arange(72) < torch.tensor(lengths)[:, None]).long()
    attention = torch.randn(len(lengths), 72, 72).softmax(-1)
    for ours, rows, n in zip(estimate_entropy(attention, mask), attention, lengths, strict=True):
        expected = differential_entropy(rows[:n, :n].numpy(), axis=1, method="ebrahimi")
        np.testing.assert_allclose(ours[:n], expected, atol=1e-4)


@pytest.mark.parametrize("n", [1, 2, 4, 9])
def test_short_or_tied_rows_weigh_the_same(n):
    mask = (torch.arange(12) < n).long()[None]
    np.testing.assert_allclose(weigh_tokens(torch.full((1, 12, 12), 1 / n), mask), mask / n, atol=1e-6)


def test_entropy_pooling_is_the_plain_recipes_up_to_the_longest_text(tiny):
    texts = write_texts([3, 14, 15, 40, 130, 600])
    np.testing.assert_allclose(
        Encoder(tiny, use(torch.float32), "entropy")(texts), make_reference(tiny)(texts), atol=1e-4
    )


@imitate_bfloat16()
def test_bert_base_matches_the_plain_recipe_in_both_precisions(tmp_path):
    model = locate_model("google-bert/bert-base-cased", root=tmp_path)
    reference = make_reference(model)(SENTENCES)
    assert centred_cosines(Encoder(model, use(torch.float32), "entropy")(SENTENCES), reference).min() > 0.99999
    assert centred_cosines(Encoder(model, use(torch.bfloat16), "entropy")(SENTENCES), reference).mean() > 0.999


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("pooling", ["entropy", "mean"])
def test_a_vector_is_the_same_bits_in_any_company(tiny, dtype, pooling, monkeypatch):
    monkeypatch.setattr(batching, "BFLOAT16_CPU_BATCH_TOKENS", 256)
    monkeypatch.setattr("resources.encoder._TOKENIZED_AT_ONCE", 4)
    encoder = Encoder(tiny, use(dtype), pooling)
    texts = write_texts([0, 1, 2, 2, 14, 14, 13, 30, 30, 29, 20, 62, 55, 75, 77, 78, 200, 203])
    together = encoder(texts)
    assert np.isfinite(together).all()
    assert np.array_equal(together, np.vstack([encoder([text]) for text in texts]))
    assert np.array_equal(together, encoder(texts[::-1])[::-1])


def test_an_encoder_that_has_been_used_can_still_be_sent_to_a_worker(tiny):
    encoder, texts = Encoder(tiny, Device("cpu"), "entropy"), write_texts([5, 40])
    here = encoder(texts)
    assert np.array_equal(unwrap(do(pack(encoder), "encoder", texts)), here)


def test_a_batch_that_does_not_fit_is_halved():
    def add_up(ids, mask):
        if len(ids) > 3:
            raise RuntimeError("CUDA out of memory")
        return (ids * mask).sum(1)

    sequences = [[index] * (index % 7 + 1) for index in range(40)]
    assert run_in_buckets(sequences, add_up, device=use(torch.float32), pad_id=9).tolist() == list(map(sum, sequences))


@pytest.mark.parametrize(
    "declared", [{"pooling_mode_cls_token": True, "include_prompt": True}, {"pooling_mode": "cls"}]
)
def test_a_sentence_model_is_pooled_as_it_declares(tiny, copy, declared):
    (copy / "1_Pooling").mkdir()
    (copy / "1_Pooling" / "config.json").write_text(json.dumps(declared))
    (text,) = write_texts([9])
    tokens = load_network(tiny)(**load_tokenizer(tiny)(text, return_tensors="pt")).last_hidden_state[0].detach()
    declaring = Encoder(locate_model("model", root=copy.parent), use(torch.float32))
    plain = Encoder(tiny, use(torch.float32))
    np.testing.assert_allclose(declaring([text])[0], tokens[0], atol=1e-5)
    np.testing.assert_allclose(plain([text])[0], tokens.mean(0), atol=1e-5)
    assert declaring.namespace != plain.namespace


def test_a_folders_revision_follows_its_content(tiny, copy):
    assert locate_model("model", root=copy.parent).revision == tiny.revision
    assert copy / "model.safetensors" in list_local_files("model", root=copy.parent)
    (copy / "config.json").write_text((copy / "config.json").read_text() + " ")
    assert locate_model("model", root=copy.parent).revision != tiny.revision


def test_a_folder_laid_out_as_bio_clinicalbert_loads_and_lowercases(tiny, tmp_path):
    """A bare vocab.txt, and a pretraining checkpoint in torch's oldest format with TensorFlow's names."""
    shutil.copy(tiny.path / "config.json", tmp_path)
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]))
    weights = {
        "bert." + name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): value
        for name, value in load_network(tiny).state_dict().items()
    }
    weights["cls.predictions.bias"] = torch.zeros(len(WORDS) + 5)
    torch.save(weights, tmp_path / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    old = Encoder(locate_model(str(tmp_path), root=tmp_path), Device("cpu"), "entropy")
    np.testing.assert_allclose(old(["W1 " * 600]), Encoder(tiny, Device("cpu"), "entropy")(["w1 " * 600]), atol=1e-6)


def test_old_style_weights_load_without_running_code(tiny, copy):
    (copy / "model.safetensors").unlink()
    torch.save(load_network(tiny).state_dict(), copy / "pytorch_model.bin")
    old = locate_model("model", root=copy.parent)
    assert np.array_equal(Encoder(old, Device("cpu"))(["w1 w2"]), Encoder(tiny, Device("cpu"))(["w1 w2"]))
    torch.save({"weight": Device()}, copy / "pytorch_model.bin")
    with pytest.raises(ResourceError, match="cannot be loaded"):
        load_network(old)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "needs a config.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "cannot be loaded"),
        (lambda folder: [file.unlink() for file in folder.glob("tokenizer*")], "vocabulary|cannot be loaded"),
        (
            lambda folder: (folder / "config.json").write_text(
                json.dumps(json.loads((folder / "config.json").read_text()) | {"num_hidden_layers": 3})
            ),
            "do not match",
        ),
        (shutil.rmtree, "no model folder"),
    ],
)
def test_a_damaged_folder_gets_a_clear_message(copy, damage, message):
    damage(copy)
    with pytest.raises(ResourceError, match=message):
        Encoder(locate_model("./model", root=copy.parent), Device("cpu"))(["w1"])


def test_a_cached_model_opens_no_connection_and_a_missing_one_is_named(tmp_path, monkeypatch):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    locate_model(name, root=tmp_path)
    attempts = []

    def refuse(*args, **_):
        attempts.append(args)
        raise OSError("no network")

    from huggingface_hub import close_session

    close_session()
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    assert Encoder(locate_model(name, root=tmp_path), Device("cpu"))(SENTENCES).shape == (6, 384)
    assert not attempts
    with pytest.raises(ResourceError, match=r"hospital/own-model.*adrd models"):
        locate_model("hospital/own-model", root=tmp_path)
