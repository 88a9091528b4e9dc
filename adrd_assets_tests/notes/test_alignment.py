import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from adrd_assets.notes import transport as transporting
from adrd_assets.notes.alignment import draw_flat_map, fit, transform
from adrd_assets.notes.axes import find_habit_axes
from adrd_assets.settings.notes import NoteSettings


def plant(n, *, habit, seed=0, spread=1.0):
    """Three kinds of patient; each of three providers sees 80% one kind, and has a habit of the given strength."""
    kinds, habits = np.random.default_rng(9).standard_normal((2, 3, 120))
    rng = np.random.default_rng(seed)
    provider = rng.integers(3, size=n)
    kind = np.where(rng.random(n) < 0.7, provider, rng.integers(3, size=n))
    return spread * kinds[kind] + habit * habits[provider] + rng.standard_normal((n, 120)), kind, provider


def split(points):
    return KMeans(3, n_init=5, random_state=0).fit(points)


@pytest.mark.parametrize("habit", [0, 0.5, 3])
def test_case_mix_survives_and_habits_do_not(habit):
    vectors, kind, provider = plant(400, habit=habit)
    provider[:6] = np.arange(10, 16)
    fitted = fit(vectors, provider, settings=NoteSettings(), seed=0)
    found = split(fitted.coordinates)
    assert adjusted_rand_score(kind, found.labels_) > 0.95
    new_vectors, new_kind, _ = plant(100, habit=habit, seed=1)
    assert adjusted_rand_score(new_kind, found.predict(transform(fitted.model, new_vectors))) > 0.95


def test_habits_alone_make_no_clusters():
    vectors, _, provider = plant(400, habit=2, spread=0)
    assert adjusted_rand_score(provider, split(vectors).labels_) == 1
    coordinates = fit(vectors, provider, settings=NoteSettings(), seed=0).coordinates
    assert adjusted_rand_score(provider, split(coordinates).labels_) < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_a_small_cohorts_case_mix_is_not_taken_for_habit(seed):
    vectors, _, provider = plant(60, habit=0, spread=0.5, seed=seed)
    assert find_habit_axes(vectors, provider).size == 0


def test_the_model_is_no_larger_for_more_patients():
    models = [fit(*plant(n, habit=1)[::2], settings=NoteSettings(), seed=0).model for n in (200, 1500)]
    assert [part.shape for part in models[0].values()] == [part.shape for part in models[1].values()]


@pytest.mark.parametrize("distinct", [1, 2, 12])
@pytest.mark.parametrize("providers", [np.zeros(12), np.arange(12), np.arange(12) // 6])
def test_few_or_identical_notes_give_finite_coordinates(distinct, providers):
    vectors = np.random.default_rng(0).standard_normal((distinct, 16))[np.arange(12) % distinct]
    assert np.isfinite(fit(vectors, providers, settings=NoteSettings(), seed=0).coordinates).all()
    assert draw_flat_map(vectors).shape == (12, 2)


def test_transport_undoes_a_shift_and_leaves_the_largest_provider_alone():
    reference = np.random.default_rng(0).standard_normal((30, 2))
    points = np.vstack([reference, reference, reference + 5, [[9, 9]]])
    moved = transporting.transport(points, np.repeat(["big", "small", "one"], [60, 30, 1]), seed=0)
    np.testing.assert_allclose(moved, np.vstack([reference] * 3 + [reference.mean(axis=0)]), atol=1e-9)


def test_transport_in_parts_still_lands_on_the_reference(monkeypatch):
    monkeypatch.setattr(transporting, "BLOCK_ROWS", 100)
    points = np.random.default_rng(0).standard_normal((650, 2)) + np.repeat([0, 20], [400, 250])[:, None]
    moved = transporting.transport(points, np.repeat([0, 1], [400, 250]), seed=0)[400:]
    assert np.abs(moved.mean(axis=0)).max() < 0.3
    assert np.corrcoef(moved[:, 0], points[400:, 0])[0, 1] > 0.8
