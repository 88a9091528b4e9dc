from copy import deepcopy

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from adrd_assets.text.network import Classifier
from adrd_assets.text.training import Examples, Recipe, fine_tune, search_recipes
from adrd_assets.text.weights import apply_changes, copy_weights, fingerprint, pack_changes
from resources.batching import run_in_buckets
from resources.device import Device


def build(size=16):
    torch.manual_seed(0)
    shape = {"hidden_size": size, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": size}
    return Classifier(BertModel(BertConfig(vocab_size=20, **shape)), 2)


def plant(n, seed):
    """Question 0 is whether token 5 occurs, and question 1 whether token 6 does."""
    rng = np.random.default_rng(seed)
    sequences = [rng.integers(1, 20, rng.integers(3, 20)).tolist() for _ in range(n)]
    return Examples(sequences, np.array([[5 in each, 6 in each] for each in sequences], float))


def predict(network, examples):
    return run_in_buckets(examples.sequences, network, device=Device("cpu"), pad_id=0)


def test_it_learns_a_planted_rule_from_partly_known_answers_the_same_way_twice():
    train, test = plant(400, 0), plant(100, 1)
    train.targets[::2, 1] = np.nan
    first, second = build(), build()
    for network in (first, second):
        fine_tune(network, train, Recipe(5, 16, 1e-2))
    assert ((predict(first, test) > 0) == test.targets).mean() > 0.97
    assert np.array_equal(predict(first, test), predict(second, test))


def test_early_stopping_keeps_the_best_epoch():
    from sklearn.metrics import average_precision_score

    noise = plant(60, 1)._replace(targets=np.random.default_rng(2).integers(2, size=(60, 2)).astype(float))
    network = build()
    fit = fine_tune(network, plant(64, 0), Recipe(50, 16, 1e-2, patience=2), validation=noise)
    assert fit.n_epochs < 50
    assert average_precision_score(noise.targets, predict(network, noise)) == pytest.approx(fit.auprc)


def test_the_search_returns_its_best_trial():
    from sklearn.metrics import average_precision_score

    held = plant(60, 1)
    network, fits = search_recipes(build, plant(64, 0), held, Recipe(3, 16, 2e-3), trials=3)
    assert len({fit.recipe for fit in fits}) == 3
    assert average_precision_score(held.targets, predict(network, held)) == pytest.approx(max(f.auprc for f in fits))


@pytest.mark.parametrize(("bits", "error"), [(2, 0.36), (3, 0.21), (4, 0.12), (8, 0.02)])
def test_packed_changes_come_back(bits, error):
    base = build(size=320)
    trained, before = deepcopy(base), copy_weights(base)
    with torch.no_grad():
        for weight in trained.parameters():
            weight += 0.01 * torch.randn_like(weight)
    assert fingerprint(base.encoder) != fingerprint(trained.encoder)
    apply_changes(base, pack_changes(trained, before, bits=bits))
    for name, wanted in copy_weights(trained).items():
        assert (copy_weights(base)[name] - wanted).norm() <= error * (wanted - before[name]).norm()
    assert torch.equal(base.head.weight, trained.head.weight)
