"""Which cluster became which between two runs. Numbers go by size, so they alone do not say."""

import polars as pl
from scipy.optimize import linear_sum_assignment

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.changes import ClusterChanges
from adrd_assets.schemas.clusters import CLUSTERING


def compare_runs(before: pl.DataFrame, now: pl.DataFrame) -> pl.DataFrame:
    """Successors are matched one to one so that as few patients as possible count as having moved."""
    cells = [*CLUSTERING, "previous_cluster", "cluster"]
    moves = (
        before.rename({"cluster": "previous_cluster"})
        .join(now, on=PATIENT + CLUSTERING, how="full", coalesce=True)
        .join(before, on=CLUSTERING, how="semi")
        .join(now, on=CLUSTERING, how="semi")
        .group_by(cells)
        .len("n")
        .sort(cells, nulls_last=True)
    )
    marked = [_mark_successors(one) for one in moves.partition_by(CLUSTERING)]
    return pl.concat(marked) if marked else ClusterChanges.blank()


def _mark_successors(moves: pl.DataFrame) -> pl.DataFrame:
    shared = moves.drop_nulls().pivot("cluster", index="previous_cluster", values="n").fill_null(0)
    rows, columns = linear_sum_assignment(shared.drop("previous_cluster").to_numpy(), maximize=True)
    pairs = {(shared[int(row), 0], int(shared.columns[column + 1])) for row, column in zip(rows, columns, strict=True)}
    is_successor = [pair in pairs for pair in moves.select("previous_cluster", "cluster").iter_rows()]
    return moves.with_columns(pl.Series("is_successor", is_successor))
