"""What changed since the last run."""

import polars as pl

from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.changes import ClusterChanges, ClusterMemory


@step(ClusterChanges, ClusterMemory, group="subtypes")
def cluster_changes(clusters: pl.DataFrame, run: Run) -> tuple[pl.DataFrame, pl.DataFrame]:
    from adrd_assets.subtypes.changes import compare_runs

    now = clusters.filter("is_headline").select(*ClusterMemory.specs())
    before = run.previous.get(ClusterMemory.table_name(), ClusterMemory.blank().lazy()).collect()
    return compare_runs(before, now), now
