import polars as pl

from adrd_assets.subtypes.changes import compare_runs


def clusters(**by_patient):
    rows = pl.DataFrame({"patient_id": list(by_patient), "cluster": list(by_patient.values())})
    return rows.with_columns(site=pl.lit("s"), view=pl.lit("icd"), method=pl.lit("ward"))


def test_a_swap_of_numbers_is_not_a_move():
    before = clusters(a=1, b=1, c=1, d=2, e=2, left=2)
    now = clusters(a=2, b=2, c=1, d=1, e=1, new=1)
    assert compare_runs(before, now).drop("view", "method").rows() == [
        (1, 1, 1, False),
        (1, 2, 2, True),
        (2, 1, 2, True),
        (2, None, 1, False),
        (None, 1, 1, False),
    ]


def test_a_first_run_has_no_changes():
    assert compare_runs(clusters(a=1).clear(), clusters(a=1)).is_empty()
