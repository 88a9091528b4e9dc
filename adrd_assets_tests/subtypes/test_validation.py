from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats.contingency import association, crosstab

from adrd_assets.codes.histories import collect_histories
from adrd_assets.settings.study import Settings
from adrd_assets.subtypes.clusterers import Clusterer
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.validation.breadth import measure_breadth
from adrd_assets.subtypes.validation.confounding import audit_confounding
from adrd_assets.subtypes.validation.gaps import measure_gap
from adrd_assets.subtypes.validation.no_structure import NullTest
from adrd_assets.subtypes.validation.resampling import measure_replication, measure_stability
from adrd_assets.subtypes.validation.verdict import MIN_GAP, Evidence, reach_verdict
from adrd_assets.subtypes.views.notes import NoteSource
from adrd_assets.subtypes.views.trades import Trades, _mark_firsts
from benchmarks.planted_codes import UNPLANTED, Design, plant_codes
from benchmarks.planted_views import (
    DEFAULT,
    judge_trial,
    plant_features,
    plant_vectors,
    try_codes,
    try_features,
    try_notes,
)

QUICK = {"validation": {"bootstraps": 10}, "clustering": {"feature_methods": ["latent_classes"], "max_k": 5}}
SETTINGS = Settings.model_validate(QUICK)
WARD = Clusterer("ward", DEFAULT.clustering, 11)
GOOD = Evidence("icd", p_value=0.01, gap=5, jaccard=0.9, replication=0.8, explained={"sex": 0.1})


def judge(view, seed, **options):
    if view == "icd":
        codes, truth = plant_codes(Design(patients=300, **({"shares": (1,)} | options)), seed)
        return judge_trial(try_codes(codes), truth, SETTINGS).row(0, named=True)
    plant, set_up = (plant_features, try_features) if view == "features" else (plant_vectors, try_notes)
    data, truth = plant(300, seed, **options)
    return judge_trial(set_up(data), truth, SETTINGS).row(0, named=True)


@pytest.mark.parametrize("view", ["icd", "notes", "features"])
def test_planted_subtypes_are_supported(view):
    found = judge(view, 1, shares=(3, 2, 2))
    assert (found["verdict"], found["k"], found["p_value"]) == ("supported", 3, 0.01)


@pytest.mark.parametrize("view", ["icd", "notes", "features"])
@pytest.mark.parametrize("gradients", [(), ("skewed",), ("flat", "normal")])
def test_noise_and_gradients_are_not_supported(view, gradients):
    assert judge(view, 2, gradients=gradients)["verdict"] != "supported"


def test_a_condition_with_two_codes_is_no_subtype():
    codes, truth = plant_codes(replace(UNPLANTED["conditions with two codes"], patients=500), 0)
    assert judge_trial(try_codes(codes), truth, SETTINGS)["verdict"].item() == "none"


def test_the_published_recipe_is_caught_following_record_size():
    paper = Settings.model_validate(QUICK | {"preset": "paper"})
    codes, truth = plant_codes(Design(patients=300), 0)
    found = judge_trial(try_codes(codes, paper), truth, paper).row(0, named=True)
    assert found["verdict"] == "none" and "record size" in found["reason"]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 10**6))
def test_trades_keep_every_record_size_and_code_frequency(seed):
    rng = np.random.default_rng(seed)
    real = collect_histories(plant_codes(Design(patients=40, background_codes=30, subtype_codes=4), seed)[0]).counts
    null = Trades(real).draw(rng.normal(size=(40, 2)), rng.normal(size=(real.shape[1], 2)), rng).toarray()
    assert (null != real.toarray()).any()
    np.testing.assert_array_equal(null.sum(axis=1), real.sum(axis=1))
    for axis in (0, 1):
        np.testing.assert_array_equal((null > 0).sum(axis=axis), real.sign().sum(axis=axis))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 1, 2, 3, 7, 2**33, 2**33 + 1])))
def test_only_the_first_of_two_clashing_trades_goes_ahead(values):
    assert _mark_firsts(np.array(values, np.int64)).tolist() == [values.index(v) == i for i, v in enumerate(values)]


def test_the_note_null_keeps_margins_and_covariance():
    vectors, _ = plant_vectors(400, 0, shares=(1, 1))
    rng = np.random.default_rng(0)
    draw = NoteSource(vectors, lambda cloud, rows: cloud).fit_null(np.arange(400), rng)
    for null in (draw(rng), draw(rng)):
        np.testing.assert_array_equal(np.sort(null.coordinates, axis=0), np.sort(vectors, axis=0))
        real = np.cov(vectors.T)
        assert np.linalg.norm(np.cov(null.coordinates.T) - real) < 0.08 * np.linalg.norm(real)


@pytest.mark.parametrize("n", [10, 31, 32, 33])
def test_the_note_null_copes_with_no_more_patients_than_dimensions(n):
    rng = np.random.default_rng(n)
    vectors = rng.normal(size=(n, 32)).astype(np.float32) + 3 * rng.normal(size=(n, 1)).astype(np.float32)
    draw = NoteSource(vectors, lambda cloud, rows: cloud).fit_null(np.arange(n), rng)
    for null in (draw(rng).coordinates for _ in range(50)):
        np.testing.assert_array_equal(np.sort(null, axis=0), np.sort(vectors, axis=0))
        assert np.corrcoef(null.T).mean() > 0.7 * np.corrcoef(vectors.T).mean()


def test_early_stopping_leaves_p_valid():
    p_values = []
    for observed, *scores in np.random.default_rng(0).random((4000, 100)):
        test = NullTest(observed, limit=1)
        while scores and not test.is_settled:
            test.scores.append(scores.pop())
        p_values.append(test.p_value)
    for level in (0.01, 0.05, 0.25):
        assert np.mean(np.array(p_values) <= level) == pytest.approx(level, abs=3 * (level / 4000) ** 0.5)


@pytest.mark.parametrize("n", [300, 5000])
def test_only_separate_groups_have_a_gap(n):
    rng = np.random.default_rng(0)
    turn = rng.uniform(0, np.pi, n)
    smooth = [
        rng.exponential(size=(n, 2)),
        rng.uniform(size=(n, 1)),
        rng.dirichlet(np.ones(3), n),
        np.column_stack([turn, np.sin(turn)]) + rng.normal(0, 0.1, (n, 2)),
    ]
    apart = rng.normal(size=(n, 2)) + 6 * (rng.random((n, 1)) < 0.2) * [1, 0]
    clouds = [Points(rows, np.ones(n)) for rows in [*smooth, apart]]
    gaps = [measure_gap(points, WARD.cluster(points, seed=0).labels) for points in clouds]
    # Chance alone makes shallow valleys among few patients, which is what the null cohorts allow for.
    assert max(gaps[:-1]) < (MIN_GAP if n > 300 else gaps[-1] / 2) and gaps[-1] > 4


def test_a_real_cluster_is_stable_and_a_forced_split_is_not():
    rows = np.random.default_rng(0).normal(size=(400, 4))
    rows[:100] += 10
    points = Points(rows, np.ones(400))
    labels = WARD.cluster(points, seed=0, k=3).labels
    overlaps = measure_stability(points, labels, WARD, k=3, bootstraps=20, seed=0)
    assert overlaps[labels[0]] == 1 and np.delete(overlaps, labels[0]).max() < 0.75


@pytest.mark.parametrize(("telling", "is_broad"), [(1, False), (3, True)])
def test_clusters_of_one_stock_sentence_have_no_breadth(telling, is_broad):
    rng, labels = np.random.default_rng(0), np.arange(240) % 3

    def write(label):
        own = [f"kind{label} sign{label}x{i} noted" for i in rng.choice(6, telling, replace=False)]
        return "\n".join(rng.permutation(own + [f"routine{i} remark{i}" for i in rng.choice(40, 8, replace=False)]))

    assert (measure_breadth([write(label) for label in labels], labels, seed=0) > 0.4) == is_broad
    assert measure_breadth(["one line"] * 240, labels, seed=0) is None


def test_replication_ignores_how_clusters_are_numbered():
    labels = np.arange(90) % 3
    points = Points(labels[:, None] * 1.0, np.ones(90))
    assert measure_replication(points, labels, points, (labels + 1) % 3, seed=0) == (1, 1)
    assert measure_replication(points, labels, points, np.arange(90) // 30, seed=0)[1] < 0.05


def test_confounding_is_cramers_v_squared_for_two_clusters_and_zero_by_chance():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=4000)
    site = np.where(rng.random(4000) < 0.7, labels, rng.integers(3, size=4000))
    context = pl.DataFrame(
        {
            "site": site.astype(str),
            "provider": rng.integers(500, size=4000).astype(str),
            "n_records": np.exp(labels * 4 + rng.normal(size=4000)),
            "sex": "female",
        }
    )
    shares = audit_confounding(labels, context, seed=0)
    assert shares["site"] == pytest.approx(association(crosstab(labels, site).count) ** 2, abs=0.01)
    assert shares["provider"] < 0.03 and shares["record size"] > 0.75 and "sex" not in shares


@pytest.mark.parametrize(
    ("change", "verdict", "words"),
    [
        ({}, "supported", "P = 0.01"),
        ({"replication": None}, "supported", "gap"),
        ({"p_value": 0.2}, "none", "no further apart"),
        ({"p_value": 0.02}, "weak", "chance"),
        ({"p_value": 1 / 6, "is_unmatched": True}, "none", "null_cohorts"),
        ({"gap": 0.5}, "weak", "gradient"),
        ({"jaccard": 0.6}, "weak", "resampled"),
        ({"breadth": 0.1}, "weak", "single sentence"),
        ({"replication": 0.1}, "weak", "held-out"),
        ({"explained": {"record size": 0.6}}, "none", "record size"),
        ({"explained": {"record size": 0.3}, "p_value": 1}, "none", "record size"),
        ({"explained": {"provider": 0.6}}, "supported", "provider"),
        ({"explained": {"provider": 0.9}}, "none", "provider"),
        ({"explained": {"sex": 0.9}}, "none", "sex"),
        ({"explained": {"sex": 0.9}, "view": "features"}, "supported", "gap"),
    ],
)
def test_the_verdict_rule(change, verdict, words):
    found, reason = reach_verdict(replace(GOOD, **change))
    assert found == verdict and words in reason
