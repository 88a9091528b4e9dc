import numpy as np
import polars as pl
import pytest
import torch

from adrd_assets.decline.baselines import fit_baselines
from adrd_assets.decline.comparison import gather_keywords, split_by_patient
from adrd_assets.decline.network import Network, train_network, train_word_vectors


def write_sections(count, seed):
    """Random words, among which `zorble` marks a positive section."""
    rng = np.random.default_rng(seed)
    words = [first + second for first in "abcdef" for second in ("at", "in", "op")]
    labels = [number % 2 for number in range(count)]
    bags = [[*rng.choice(words, rng.integers(8, 14)), *["zorble"] * label] for label in labels]
    return [" ".join(rng.permutation(bag)) for bag in bags], labels


@pytest.fixture(scope="module")
def network():
    texts, labels = write_sections(160, seed=0)
    return train_network(texts, labels, train_word_vectors(texts, seed=0), epochs=6, seed=0)


def test_it_learns_a_planted_word_and_attends_to_it(network):
    texts, labels = write_sections(40, seed=1)
    assert [network.read(text).probability >= 0.5 for text in texts] == labels
    labelled = pl.DataFrame({"site": "a", "patient_id": list(map(str, range(40))), "text": texts})
    top = gather_keywords(network, labelled, keywords=["memory"], threshold=0.5).row(0, named=True)
    assert top["word"] == "zorble" and top["n_patients"] <= 20 and not top["is_keyword"]


def test_padding_changes_nothing(network):
    ids = torch.tensor([network.encode("aat zorble bin")])
    padded, mask = (torch.nn.functional.pad(each, (0, 2 * ids.shape[1])) for each in (ids, torch.ones_like(ids)))
    with torch.no_grad():
        assert network(padded, mask).item() == pytest.approx(network(ids, torch.ones_like(ids)).item(), abs=1e-5)


def test_it_survives_storage_and_reads_any_text(network):
    again = Network.from_parts(network.to_parts())
    for text in ("", "zorble", "ünknown " + "x" * 100):
        assert again.read(text) == network.read(text)


def test_folds_keep_each_patient_whole():
    rows = [{"site": "ab"[n % 2], "patient_id": str(n // 8), "label": int(n % 3 == 0)} for n in range(120)]
    labelled = pl.DataFrame(rows)
    folds = split_by_patient(labelled, folds=5, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(120))
    assert all(labelled[train].join(labelled[test], on=["site", "patient_id"]).is_empty() for train, test in folds)


def test_each_baseline_finds_the_planted_word():
    (texts, labels), (others, truth) = write_sections(80, seed=0), write_sections(20, seed=1)
    scorers = fit_baselines(texts, labels, seed=0)
    assert [(scorer(others) >= 0.5).tolist() for scorer in scorers.values()] == [truth] * 4
