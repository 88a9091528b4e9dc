import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from stepmix import StepMix

from adrd_assets.features.mca import fit_mca
from adrd_assets.subtypes.methods import affinity as affinity_module
from adrd_assets.subtypes.methods.affinity import affinity, propagate
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.methods.elbow import find_elbow
from adrd_assets.subtypes.methods.kernel_kmeans import hamming_space, kernel_kmeans
from adrd_assets.subtypes.methods.kmeans import kmeans
from adrd_assets.subtypes.methods.latent_classes import latent_classes
from adrd_assets.subtypes.methods.lloyd import fit_kmeans

every_method = pytest.mark.parametrize("method", [kmeans, kernel_kmeans, affinity, latent_classes])


def as_points(categories, weights=None):
    weights = np.ones(len(categories)) if weights is None else weights
    return Points(fit_mca(categories, weights, axes=5).transform(categories), weights, categories)


def plant(classes, n=400, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=n)
    chance = np.where(np.arange(20) // 5 == truth[:, None], 0.85, 0.1)
    return (rng.random((n, 20)) < chance).astype(int), truth


@every_method
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_planted_classes_and_their_number_are_found(method, classes):
    categories, truth = plant(classes)
    labels = method(as_points(categories), ks=range(2, 9), seed=0, starts=8).labels
    assert labels.max() + 1 == classes
    assert adjusted_rand_score(truth, labels) > 0.85


@every_method
def test_noise_gives_the_k_asked_for_and_the_same_answer_twice(method):
    points = as_points(np.random.default_rng(0).integers(2, size=(300, 12)))
    labels = method(points, ks=[5], seed=3, starts=4).labels
    assert set(labels) == set(range(5))
    assert (labels == method(points, ks=[5], seed=3, starts=4).labels).all()


@every_method
@pytest.mark.parametrize("distinct", [1, 2, 3])
@pytest.mark.parametrize("repeats", [1, 50])
def test_fewer_distinct_rows_than_k_is_no_error(method, distinct, repeats):
    categories = np.eye(3, dtype=int)[:distinct].repeat(repeats, axis=0)
    labels = method(as_points(categories), ks=range(2, 9), seed=0, starts=4).labels
    assert len(labels) == len(categories)
    assert set(labels) == set(range(labels.max() + 1))
    assert labels.max() < distinct


@every_method
def test_rows_with_almost_no_weight_do_not_shape_the_clusters(method):
    categories, truth = plant(4)
    labels = method(as_points(categories, np.where(truth < 2, 3, 1e-6)), ks=[2], seed=0, starts=8).labels
    assert adjusted_rand_score(truth[truth < 2], labels[truth < 2]) > 0.9


@pytest.mark.parametrize("k", [2, 4, 7])
def test_weighted_inertia_matches_scikit_learn(k):
    rows, _ = make_blobs(300, 5, centers=4, cluster_std=4, random_state=0)
    weights = np.random.default_rng(0).integers(1, 6, 300)
    ours = fit_kmeans(rows, weights, k=k, starts=100, rng=np.random.default_rng(0))
    theirs = KMeans(k, n_init=30, random_state=0).fit(rows, sample_weight=weights)
    assert ours.inertia == pytest.approx(theirs.inertia_, rel=0.01)


def test_hamming_space_keeps_hamming_distances():
    categories = np.random.default_rng(0).integers([1, 2, 3, 5], size=(40, 4))
    np.testing.assert_allclose(pdist(hamming_space(categories), "sqeuclidean"), 4 * pdist(categories, "hamming"))


@pytest.mark.parametrize("preference", [-20.0, -60.0, -200.0])
def test_messages_find_scikit_learns_number_of_exemplars_and_clusters(preference):
    rows, _ = make_blobs(60, 2, centers=4, random_state=3)
    similarity = -cdist(rows, rows, "sqeuclidean")
    exemplars = np.flatnonzero(propagate(similarity, np.array([preference]))[0] > 0)
    theirs = AffinityPropagation(damping=0.7, preference=preference, random_state=0).fit(rows)
    assert len(exemplars) == len(theirs.cluster_centers_)
    assert adjusted_rand_score(similarity[:, exemplars].argmax(axis=1), theirs.labels_) > 0.9


def test_affinity_answers_without_converging(monkeypatch):
    monkeypatch.setattr(affinity_module, "_MAX_ITERATIONS", 1)
    categories, truth = plant(3)
    assert adjusted_rand_score(truth, affinity(as_points(categories), ks=range(2, 9), seed=0).labels) > 0.8


@pytest.mark.parametrize("name", ["carcinoma", "values", "gss82", "cheating", "election"])
def test_log_likelihoods_match_polca(shared_data, name):
    expected = pl.read_csv(shared_data / "ref_polca" / "expected.csv").filter(dataset=name)
    items = pl.read_csv(shared_data / "ref_polca" / f"{name}.csv").select(expected["items"][0].split()).drop_nulls()
    rows, counts = np.unique(items.select(pl.all().rank("dense") - 1).to_numpy(), axis=0, return_counts=True)
    scores = latent_classes(Points(rows, counts, rows), ks=expected["classes"].to_list(), seed=0).scores
    np.testing.assert_allclose(list(scores["log_likelihood"].values()), expected["loglik_published"], atol=0.01)
    np.testing.assert_allclose(list(scores["bic"].values()), expected["bic_derived"], atol=0.02)


def test_log_likelihood_matches_stepmix():
    categories, _ = plant(3)
    theirs = StepMix(n_components=3, measurement="binary", n_init=3, progress_bar=0, random_state=0).fit(categories)
    ours = latent_classes(as_points(categories), ks=[3], seed=0).scores["log_likelihood"][3]
    assert ours == pytest.approx(theirs.score(categories) * len(categories), abs=0.01)


def test_the_elbow_is_where_the_curve_flattens():
    assert find_elbow({1: 100, 2: 60, 3: 20, 4: 18, 5: 17}, [2, 3, 4, 5]) == 3
    assert find_elbow({1: 100, 2: 20, 3: 18, 4: 17}, [2, 3, 4]) == 2
