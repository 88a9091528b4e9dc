from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage, linkage
from sklearn.metrics import adjusted_rand_score, silhouette_score

from adrd_assets.stats import neighbours
from adrd_assets.stats.ward import cut_linkage, cut_ward, ward_linkage
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.methods.ward import ward
from adrd_assets.subtypes.silhouette import silhouette, silhouettes

quick = settings(derandomize=True, max_examples=30, deadline=None)
shapes = st.tuples(st.integers(0, 10**6), st.integers(2, 120), st.integers(1, 12))


def blobs(sizes, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return 8 * np.eye(len(sizes))[truth] + np.random.default_rng(seed).normal(size=(len(truth), len(sizes))), truth


@quick
@given(shapes)
def test_the_tree_is_scipys(shape):
    rows = np.random.default_rng(shape[0]).normal(size=shape[1:]) + 1000
    ours, theirs = ward_linkage(rows), linkage(rows, "ward")
    np.testing.assert_allclose(ours, theirs, rtol=1e-8)
    for k, labels in cut_linkage(ours, range(1, 7)).items():
        assert adjusted_rand_score(labels, fcluster(theirs, k, "maxclust")) == 1


@quick
@given(shapes)
def test_a_weight_is_that_many_repeats(shape):
    rng = np.random.default_rng(shape[0])
    rows, weights = rng.normal(size=shape[1:]), rng.integers(1, 5, shape[1])
    repeated = np.repeat(rows, weights, axis=0)
    theirs = linkage(repeated, "ward")[:, 2]
    np.testing.assert_allclose(ward_linkage(rows, weights)[:, 2], theirs[-(len(rows) - 1) :], rtol=1e-8)
    np.testing.assert_allclose(ward_linkage(repeated)[:, 2], theirs, atol=1e-8)


@quick
@given(shapes)
def test_with_ties_every_merge_is_a_cheapest_one(shape):
    rows = np.random.default_rng(shape[0]).integers(0, 3, (min(shape[1], 40), min(shape[2], 4))).astype(float)
    tree = ward_linkage(rows)
    assert is_valid_linkage(tree) and is_monotonic(tree)
    groups = {i: [i] for i in range(len(rows))}
    for new, (a, b, height, _) in enumerate(tree, start=len(rows)):
        centres = np.array([rows[members].mean(axis=0) for members in groups.values()])
        inverse = np.array([1 / len(members) for members in groups.values()])
        costs = 2 * ((centres[:, None] - centres) ** 2).sum(axis=2) / (inverse[:, None] + inverse)
        assert height**2 == pytest.approx(costs[np.triu_indices(len(groups), 1)].min(), abs=1e-8)
        groups[new] = groups.pop(int(a)) + groups.pop(int(b))


def test_identical_rows_are_never_split():
    assert list(cut_ward(np.array([[0.0], [0], [1], [1]]), [2, 3, 4])) == [2]
    assert ward(Points(np.ones((30, 2)), np.ones(30)), ks=[2, 3], seed=0).labels.max() == 0


def test_a_summary_finds_the_same_clusters():
    rows, truth = blobs([1500, 1000, 200])
    assert adjusted_rand_score(cut_ward(rows, [3], exact_rows=200)[3], truth) > 0.99


@quick
@given(shapes)
def test_the_silhouette_is_scikit_learns(shape):
    rng = np.random.default_rng(shape[0])
    rows, weights = rng.normal(size=(shape[1] + 5, shape[2])), rng.integers(1, 4, shape[1] + 5)
    labels = np.r_[0, 7, rng.integers(0, 3, len(rows) - 2)]
    expected = silhouette_score(np.repeat(rows, weights, axis=0), np.repeat(labels, weights))
    assert silhouette(rows, labels, weights=weights) == pytest.approx(expected, abs=1e-5)


def test_a_sampled_silhouette_is_close():
    rows, truth = blobs([600, 300, 100])
    assert silhouettes(rows, {3: truth}, scored_rows=300)[3] == pytest.approx(silhouette(rows, truth), abs=0.01)


def test_outliers_do_not_become_a_cluster():
    rows, truth = blobs([100, 80, 60])
    rows[:2] += 500
    found = ward(Points(rows, np.ones(len(rows))), ks=range(2, 7), seed=0, min_size=11)
    assert np.bincount(found.labels).min() >= 11
    assert adjusted_rand_score(found.labels, truth) > 0.9


@quick
@given(shapes, st.booleans(), st.sampled_from([1, 1000]))
def test_shortlists_and_threads_leave_the_tree_exact(shape, has_ties, wide):
    rng = np.random.default_rng(shape[0])
    rows, weights = rng.normal(size=shape[1:]), rng.integers(1, 4, shape[1])
    rows = np.vstack([rows, rows + 1000]) if has_ties else rows
    weights = np.resize(weights, len(rows))
    with patch.multiple(neighbours, EAGER_CELLS=0, WIDE=wide, SHARED_PRODUCTS=5000, BLOCK_CELLS=500):
        heights = ward_linkage(rows, weights)[:, 2]
    theirs = linkage(np.repeat(rows, weights, axis=0), "ward")[-len(heights) :, 2]
    np.testing.assert_allclose(heights, theirs, rtol=1e-6, atol=1e-4 * has_ties)


@pytest.mark.parametrize("width", [2, 8, 120])
@pytest.mark.parametrize("spread", [1, 1e-4])
def test_the_shortcuts_for_large_tables_leave_the_tree_exact(spread, width):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(4, width)).repeat(200, axis=0) + spread * rng.normal(size=(800, width))
    np.testing.assert_allclose(ward_linkage(rows), linkage(rows, "ward"), rtol=1e-8)
