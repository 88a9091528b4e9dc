"""What changed since the last run."""

import polars as pl

from adrd_assets.report.disclosure import disclose, is_small
from adrd_assets.report.page import Counts, Page, section
from adrd_assets.schemas.clusters import VIEW_NAMES

_RULE = Counts("n", within=(("before",), ("now",)))


@section("What changed since the last run", order=90)
def changes_section(page: Page, cluster_changes: pl.DataFrame) -> None:
    for (view,), moves in cluster_changes.partition_by("view", as_dict=True).items():
        moves = moves.with_columns(
            before=pl.format("Cluster {}", "previous_cluster").fill_null("Not in the study"),
            now=pl.format("Cluster {}", "cluster").fill_null("Not in the study"),
        )
        fates = [
            f"Cluster {old} kept its number." if old == new else f"Cluster {old} became cluster {new}."
            for old, new in moves.drop_nulls().filter("is_successor").select("previous_cluster", "cluster").iter_rows()
        ]
        before, now = (max(moves[name].drop_nulls(), default=0) for name in ("previous_cluster", "cluster"))
        page.heading(f"Clusters from {VIEW_NAMES[view]}")
        page.text(" ".join([f"There were {before} clusters, and there are {now}.", *fates, _count_movers(page, moves)]))
        page.table(
            f"cluster_changes_{view}",
            moves.select("before", "now", "n"),
            caption="Patients by their cluster when the clusters were last computed, and now.",
            rule=_RULE,
            headers={"before": "Before", "now": "Now", "n": "Patients"},
        )


def _count_movers(page: Page, moves: pl.DataFrame) -> str:
    """Exact only if the table is: the number in both runs would give away the few who joined or left."""
    moves = moves.with_columns(shown=disclose(moves, [_RULE], page.min_cell)[0]["n"])
    in_both = moves.drop_nulls(["previous_cluster", "cluster"])
    if in_both.is_empty():
        return "No patient is in both runs."
    n_moved, n_shown = in_both.filter(~pl.col("is_successor")).select(pl.sum("n", "shown")).row(0)
    if not n_moved:
        words = "none"
    elif is_small(n_moved, page.min_cell):
        words = page.count(n_moved)
    elif moves["shown"].has_nulls():
        words = f"at least {max(n_shown, page.min_cell):,}"
    else:
        words = page.share(n_moved, int(in_both["n"].sum()))
    return f"Among the patients in both runs, {words} moved to another cluster."
