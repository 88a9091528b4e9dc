import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from adrd_assets.report.disclosure import Counts, disclose, disclose_metrics
from adrd_assets.report.flow import disclose_flow
from adrd_assets.report.page import Page
from adrd_assets.report.spreadsheets import defuse_formulas

MIN_CELL = 11
cells = st.one_of(st.integers(0, 12), st.integers(0, 400))
quick = settings(max_examples=60, derandomize=True, deadline=None)


def bounds_of_hidden(equations, counts, hidden, cell):
    """The least and the most that a reader who knows every total can deduce for one cell."""
    target = (np.flatnonzero(hidden) == cell).astype(float)
    known = {"A_eq": equations[:, hidden], "b_eq": equations[:, hidden] @ counts[hidden], "bounds": (0, 1e6)}
    return linprog(target, **known).fun, -linprog(-target, **known).fun


@quick
@given(st.integers(2, 4), st.integers(2, 4), st.data())
def test_margins_do_not_give_back_a_small_cell(n_rows, n_columns, data):
    counts = np.array(data.draw(st.lists(cells.map(lambda n: n + 1), min_size=16, max_size=16))[: n_rows * n_columns])
    rows, columns = np.array(list(itertools.product(range(n_rows), range(n_columns)))).T
    table = pl.DataFrame({"row": rows, "column": columns, "n": counts, "percent": counts / counts.sum()})
    shown, _ = disclose(table, [Counts("n", derived=("percent",), within=(("row",), ("column",)))], MIN_CELL)
    hidden = shown["n"].is_null().to_numpy()
    assert shown["percent"].is_null().to_numpy().tolist() == hidden.tolist()
    assert hidden.any() == (counts < MIN_CELL).any()
    equations = np.array([rows == i for i in range(n_rows)] + [columns == j for j in range(n_columns)], float)
    for cell in np.flatnonzero(counts < MIN_CELL):
        assert hidden[cell]
        low, high = bounds_of_hidden(equations, counts, hidden, cell)
        assert high - low >= 1


@quick
@given(st.lists(cells, min_size=1, max_size=6), cells)
def test_a_flow_gives_back_no_small_count(excluded, kept):
    excluded = np.array([0, *excluded])
    remaining = excluded.sum() + kept - excluded.cumsum()
    flow = pl.DataFrame({"position": range(len(excluded)), "criterion": "c", "n_excluded": excluded})
    shown, _ = disclose_flow(flow.with_columns(n_remaining=remaining), MIN_CELL)
    # The unknowns are each exclusion and the number kept. Every printed number is a sum of some of them.
    truth, size = np.append(excluded[1:], kept), len(excluded)
    sums = np.vstack([np.eye(size)[:-1], np.triu(np.ones((size, size)))])
    is_printed = pl.concat([shown["n_excluded"][1:], shown["n_remaining"]]).is_not_null().to_numpy()
    printed = np.vstack([sums[is_printed], np.zeros(size)])
    for secret in sums[(sums @ truth > 0) & (sums @ truth < MIN_CELL)]:
        assert np.linalg.matrix_rank(np.vstack([printed, secret])) > np.linalg.matrix_rank(printed)


def test_a_flow_keeps_the_size_of_its_large_steps():
    def describe(*excluded):
        flow = pl.DataFrame({"position": range(4), "criterion": "c", "n_excluded": [0, *excluded]})
        shown, _ = disclose_flow(flow.with_columns(n_remaining=1000 - pl.col("n_excluded").cum_sum()), MIN_CELL)
        return shown["excluded"].to_list()[1:], shown["remaining"].to_list()

    few = "fewer than 11"
    assert describe(400, 2, 3) == (["385 to 403", few, few], ["1,000", "597 to 615", "596 to 605", "595"])
    assert describe(400, 2, 3) == describe(396, 8, 1)
    assert describe(11, 1, 0)[0] == ["†", "†", "0"]


def test_a_small_remainder_and_a_rare_word_are_hidden():
    table = pl.DataFrame({"word": ["a", "b", "c"], "n": [95, 50, 2], "of": 100, "held_by": [200, 200, 10]})
    shown, _ = disclose(table, [Counts("n", of="of", holders="held_by")], MIN_CELL)
    assert shown.select("word", "n").rows() == [("a", None), ("b", 50)]


def test_a_count_with_no_rule_is_still_suppressed():
    shown, _ = disclose(pl.DataFrame({"cluster": [1, 2], "n_patients": [3, 30]}), [], MIN_CELL)
    assert shown.rows() == [(1, None), (2, 30)]


def test_metrics_lose_small_counts_only():
    metrics = {"n_patients": 3.0, "icd.n_train": 4.0, "k": 3.0, "n_notes": 0.0, "auroc": float("nan")}
    hidden = "fewer than 11"
    assert disclose_metrics(metrics, MIN_CELL) == {"n_patients": hidden, "icd.n_train": hidden, "k": 3, "n_notes": 0}


def test_a_shared_figure_needs_a_disclosed_table():
    with pytest.raises(ValueError, match="only from a table"):
        Page("title", MIN_CELL).figure("points", pl.DataFrame({"x": [1.0]}), print, caption="")


def test_a_share_gives_away_neither_side():
    page = Page("title", MIN_CELL)
    assert [page.share(n, 100) for n in (3, 50, 97)] == [
        "fewer than 11 of 100",
        "50 of 100 (50%)",
        "all but fewer than 11 of 100",
    ]


def test_formulas_become_text_and_numbers_stay():
    table = pl.DataFrame({"a": ["=CMD()", " @x", "-1+A1", "-12", "ok", None], "b": "+SUM(1)"})
    assert defuse_formulas(table)["a"].to_list() == ["'=CMD()", "' @x", "'-1+A1", "-12", "ok", None]
    assert defuse_formulas(table)["b"][0] == "'+SUM(1)"
