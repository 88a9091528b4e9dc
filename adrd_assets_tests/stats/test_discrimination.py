import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from adrd_assets.stats.discrimination import bin_scores, measure_discrimination

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 12)), max_size=80).map(
    lambda rows: np.array([(0, 3), (1, 5), *rows]).T
)
QUICK = settings(derandomize=True, deadline=None, max_examples=40)


def draw(n, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.random(n) < 0.3
    return labels, rng.normal(labels)


@QUICK
@given(ROWS)
def test_areas_match_scikit_learn_with_ties(rows):
    found = measure_discrimination(*rows, resamples=0)
    assert found.auroc.estimate == pytest.approx(roc_auc_score(*rows))
    assert found.auprc.estimate == pytest.approx(average_precision_score(*rows))


def test_intervals_cover_the_true_auroc():
    truth = stats.norm.cdf(1 / np.sqrt(2))
    found = [measure_discrimination(*draw(200, seed), resamples=300).auroc for seed in range(150)]
    assert 0.89 < np.mean([each.low < truth < each.high for each in found]) < 0.99


def test_copies_of_a_patient_do_not_narrow_the_grouped_interval():
    labels, scores = draw(150)
    ids = np.arange(150).astype(str)
    once = measure_discrimination(labels, scores, groups=ids)
    copied = measure_discrimination(np.tile(labels, 5), np.tile(scores, 5), groups=np.tile(ids, 5))
    assert copied.auroc == pytest.approx(once.auroc)


def test_row_order_changes_nothing():
    labels, scores = draw(100)
    assert measure_discrimination(labels, scores) == measure_discrimination(labels[::-1], scores[::-1])


@pytest.mark.parametrize("labels", [[], [1, 1], [0, 0]])
def test_one_class_has_no_area(labels):
    assert np.isnan(measure_discrimination(labels, np.arange(len(labels))).auroc).all()
    assert bin_scores(labels, np.arange(len(labels)))["n"].sum() == len(labels)


@QUICK
@given(ROWS, st.integers(1, 8))
def test_bands_hide_small_counts_and_lie_on_the_roc_curve(rows, min_count):
    curve = bin_scores(*rows, min_count=min_count)
    counts = np.r_[curve["n_positive"], curve["n"] - curve["n_positive"]]
    assert curve["n"].sum() == rows.shape[1]
    assert curve.height == 1 or ((counts == 0) | (counts >= min_count)).all()
    exact = set(zip(*np.round(roc_curve(*rows, drop_intermediate=False)[:2], 9), strict=True))
    assert set(zip(*np.round([curve["false_positive_rate"], curve["sensitivity"]], 9), strict=True)) <= exact
