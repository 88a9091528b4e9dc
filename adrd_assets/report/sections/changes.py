"""What changed since the last run."""

import polars as pl

from adrd_assets.report.page import Counts, Page, section
from adrd_assets.schemas.clusters import VIEW_NAMES


@section("What changed since the last run", order=90)
def changes_section(page: Page, cluster_changes: pl.DataFrame) -> None:
    for (view,), moves in cluster_changes.partition_by("view", as_dict=True).items():
        stayed = moves.drop_nulls()
        n_moved = int(stayed.filter(~pl.col("is_successor"))["n"].sum())
        fates = [
            f"Cluster {old} kept its number." if old == new else f"Cluster {old} became cluster {new}."
            for old, new in stayed.filter("is_successor").select("previous_cluster", "cluster").iter_rows()
        ]
        page.heading(f"Clusters from {VIEW_NAMES[view]}")
        page.text(
            f"There were {moves['previous_cluster'].max()} clusters, and there are {moves['cluster'].max()}. "
            f"{' '.join(fates)} Among the patients in both runs, "
            f"{page.share(n_moved, int(stayed['n'].sum()))} moved to another cluster."
        )
        page.table(
            f"cluster_changes_{view}",
            moves.select(
                before=pl.format("Cluster {}", "previous_cluster").fill_null("Not in the study"),
                now=pl.format("Cluster {}", "cluster").fill_null("Not in the study"),
                n="n",
            ),
            caption="Patients by their cluster when the clusters were last computed, and now.",
            rule=Counts("n", within=(("before",), ("now",))),
            headers={"before": "Before", "now": "Now", "n": "Patients"},
        )
