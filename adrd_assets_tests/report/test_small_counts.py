"""Sections, given tables with a small count in them."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.report import pathway_states
from adrd_assets.report.disclosure import disclose_metrics
from adrd_assets.report.flow import disclose_flows
from adrd_assets.report.page import Listing, Page, reconcile_flows
from adrd_assets.report.sections import imaging, notes, outcomes, symptoms
from adrd_assets.report.sections.changes import changes_section
from adrd_assets.settings.imaging import ImagingSettings

MIN_CELL = 11
INTERVAL = {"ci_low": 0.5, "ci_high": 3.0}


@pytest.fixture
def page():
    return Page("title", MIN_CELL)


def table_of(page, name):
    return next(block.table for block in page.blocks if isinstance(block, Listing) and block.name == name)


def make_flow(start, *excluded):
    flow = pl.DataFrame({"position": range(len(excluded) + 1), "criterion": "c", "n_excluded": [0, *excluded]})
    return flow.with_columns(n_remaining=start - pl.col("n_excluded").cum_sum())


@pytest.mark.parametrize(
    ("moves", "ending"),
    [
        ([(1, 1, 200), (2, 2, 100), (None, 1, 3)], "none moved to another cluster."),
        ([(1, 1, 200), (1, 2, 4), (2, 2, 100), (None, 1, 3)], "fewer than 11 moved to another cluster."),
        ([(1, 1, 200), (1, 2, 40), (2, 2, 100), (None, 1, 3)], "at least 11 moved to another cluster."),
        ([(1, 1, 260), (1, 2, 40), (2, 2, 100)], "40 of 400 (10%) moved to another cluster."),
        ([(1, None, 200), (None, 1, 100)], "No patient is in both runs."),
    ],
)
def test_changes_do_not_give_away_the_few_who_joined(page, moves, ending):
    table = pl.DataFrame(moves, ["previous_cluster", "cluster", "n"], orient="row")
    is_successor = (pl.col("previous_cluster") == pl.col("cluster")).fill_null(False)
    changes_section(page, table.with_columns(view=pl.lit("icd"), is_successor=is_successor))
    assert page.blocks[1].lines[0].endswith(ending)


def test_a_share_of_few_does_not_say_which_side_is_small(page):
    assert {page.share(n, 12) for n in range(1, 12)} == {"some of 12"}
    assert page.share(0, 0) == "none"


def test_symptom_profiles_pool_a_small_cluster(page):
    profiles = {"view": "icd", "method": "ward", "verdict": "supported", "domain": "memory", "cluster": [1, 2, 3]}
    profiles |= {"n_patients": [200, 100, 4], "n_impaired": [90, 50, 0], "prevalence_ratio": 1.0, "p_adjusted": 0.5}
    symptoms._show_profiles(page, pl.DataFrame(profiles))
    shown = table_of(page, "symptom_profiles").select("group", "n_patients", "n_impaired", "prevalence_ratio")
    assert shown.rows() == [("1", 200, 90, 1.0), ("2+3", 104, 50, None)]


def test_note_keywords_pool_a_small_cluster(page):
    word = {"word": "heart", "theme": "Heart"}
    counts = {"cluster": [1, 2, 3], "n_with": [90, 20, 0], "n_cluster": [200, 100, 4], "prevalence_ratio": 2.0}
    topics = pl.DataFrame(word | {"cluster": [1], "rank": [1]})
    notes._show_topics(page, topics, pl.DataFrame(word | counts), is_supported=True)
    shown = table_of(page, "note_topics").select("group", "n_cluster", "n_with", "prevalence_ratio")
    assert shown.rows() == [("1", 200, 90, 2.0), ("2+3", 104, 20, None)]


def test_an_outcome_that_nearly_all_had_loses_its_rate_and_ratio(page):
    effects = {"outcome": "mortality", "cluster": [1, 2, 3], "n_patients": [300, 200, 100], "n_events": [150, 60, 95]}
    effects |= {"is_reference": [True, False, False], "measure": "hazard ratio", "per_year": 0.2, "estimate": 2.0}
    outcomes._show_effects(page, "icd", pl.DataFrame(effects | INTERVAL | {"p_value": 0.5}), show=True)
    shown = table_of(page, "outcome_effects_icd")
    for name in ("n_events", "per_year", "estimate", "ci_low", "p_value"):
        assert shown[name].is_null().to_list() == [False, True, True]


def test_a_state_in_which_nearly_all_converted_loses_its_ratio(page):
    states = {"site": "a", "state": [1, 2, 3], "n": [300, 200, 100], "n_converted": [150, 60, 98], "hazard_ratio": 2.0}
    curve = {"site": "a", "state": 1, "time": [0.0], "n_at_risk": 300, "n_events": 0, "estimate": 0.0}
    pathway_states.show_landmark(page, pl.DataFrame(states | INTERVAL), pl.DataFrame(curve | INTERVAL))
    shown = table_of(page, "trajectory_landmark")
    for name in ("n_converted", "hazard_ratio", "ci_low"):
        assert shown[name].is_null().to_list() == [False, True, True]


def test_a_region_that_a_few_scans_lack_is_still_judged_on_its_true_counts(page):
    regions = {"domain": ["motor", "motor", "memory", "memory"], "region": ["a", "b", "c", "d"]}
    regions |= {"n_patients": [200, 197, 200, 197], "n_impaired": [12, 9, 80, 80]}
    table = pl.DataFrame(regions | dict.fromkeys(imaging._STATISTICS, 0.5))
    imaging.imaging_section(page, table, make_flow(300, 100), ImagingSettings())
    shown = table_of(page, "mri_validation").select("n_patients", "n_impaired", "odds_ratio")
    assert shown.rows() == [(200, 12, 0.5), (None, None, None), (200, 80, 0.5), (None, None, 0.5)]


def test_metrics_leave_no_small_remainder():
    metrics = {"n_patients": 60, "n_converters": 57, "auroc": 0.9}
    assert disclose_metrics(metrics, MIN_CELL) == metrics | {"n_converters": "suppressed"}


def test_a_start_that_one_flow_hides_is_not_printed_by_another():
    pages = [Page("title", MIN_CELL) for _ in range(2)]
    pages[0].flow("first", make_flow(1000, 3))
    pages[1].flow("second", make_flow(1000, 400, 100))
    reconcile_flows(pages)
    assert table_of(pages[1], "second").select("excluded", "remaining").rows() == [
        ("0", "†"),
        ("†", "600"),
        ("100", "500"),
    ]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(*[st.lists(st.integers(0, 12) | st.integers(0, 200), min_size=1, max_size=3)] * 3)
def test_flows_that_share_criteria_give_back_no_small_count(common, one, other):
    flows = {"one": make_flow(2000, *common, *one), "other": make_flow(2000, *common, *other)}
    sizes = sorted({size for flow in flows.values() for size in flow["n_remaining"]})
    printed, secrets = [np.zeros(len(sizes))], []
    for name, (shown, _) in disclose_flows(flows, MIN_CELL).items():
        remaining = flows[name]["n_remaining"].to_numpy()
        unknowns = np.equal.outer(remaining, sizes).astype(float)
        printed += [*unknowns[shown["remaining"].str.contains(r"^[\d,]+$").to_numpy()]]
        printed += [*np.diff(unknowns, axis=0)[shown["excluded"].str.contains(r"^[\d,]+$").to_numpy()[1:]]]
        gaps = np.subtract.outer(remaining, remaining)
        secrets += [unknowns[a] - unknowns[b] for a, b in np.argwhere((gaps > 0) & (gaps < MIN_CELL))]
    for secret in secrets:
        assert np.linalg.matrix_rank([*printed, secret]) > np.linalg.matrix_rank(printed)
