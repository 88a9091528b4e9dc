"""Whether the views agree."""

import polars as pl
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from adrd_assets.description.concordance import measure_concordance
from adrd_assets.report.description.bounds import bound_lone_cell
from adrd_assets.report.description.groups import pool_clusters
from adrd_assets.report.description.view import find_verdict
from adrd_assets.report.description.wording import HIDDEN, write_association
from adrd_assets.report.disclosure import disclose, is_just_below
from adrd_assets.report.page import Counts, Page, Withheld, section
from adrd_assets.report.plots import draw_heat_map, label_cells
from adrd_assets.schemas.clusters import VIEW_NAMES

_PAIR = ("view_a", "view_b")
_SHADE = pl.coalesce("residual", pl.col("residual_at_least").clip(0))
_STRENGTHS = ((0.1, "barely"), (0.3, "weakly"), (0.5, "moderately"), (2, "strongly"))


@section("Agreement between the groupings", order=45)
def concordance_section(
    page: Page, concordance: pl.DataFrame, clusters: pl.DataFrame, cluster_validation: pl.DataFrame
) -> None:
    if page.is_absent("concordance") or concordance.is_empty():
        return
    views = clusters.filter("is_headline").partition_by("view")
    pooled = pl.concat(view.join(pool_clusters(view["cluster"], page.min_cell), on="cluster") for view in views)
    labels = {(view, pool): group for view, pool, group in pooled.select("view", "pool", "group").unique().iter_rows()}
    cells = measure_concordance(pooled.with_columns(cluster="pool"))
    cells = cells.filter(pl.col("dof") > 0, pl.col("n_patients").sum().over(_PAIR) >= page.min_cell)
    if cells.is_empty():
        page.notice("Not analysed. No two views each divide enough of the same patients.")
        return
    groups = {
        f"group_{side}": pl.Series([labels[key] for key in cells.select(f"view_{side}", f"cluster_{side}").iter_rows()])
        for side in "ab"
    }
    shown = _disclose(page, cells.with_columns(**groups))
    for row in cells.unique(_PAIR, maintain_order=True).iter_rows(named=True):
        a, b = row["view_a"], row["view_b"]
        counts = shown.filter(view_a=a, view_b=b)["n_patients"]
        test = write_association(row["chi2"], row["p_value"], row["cramers_v"], counts)
        strength = next(word for limit, word in _STRENGTHS if row["cramers_v"] < limit)
        relation = f"are {strength} related" if row["p_value"] < 0.05 else "show no clear relation"
        sentence = f"The groups from {VIEW_NAMES[a]} and those from {VIEW_NAMES[b]} {relation} ({test})."
        if "none" in (find_verdict(cluster_validation, a), find_verdict(cluster_validation, b)):
            page.text(f"{sentence} At least one of these groupings is not supported, so this is not a finding.")
        elif (a, b) == ("icd", "features"):
            page.text(f"{sentence} Both are made from diagnosis codes, so some agreement is to be expected.")
        elif b == "notes":
            page.finding(sentence)
        else:
            page.text(sentence)
    if shown.select(_SHADE).to_series().count():
        page.figure(
            "concordance",
            shown,
            _draw,
            caption="Patients that each pair of groups shares. Red is more than unrelated groupings would give, and "
            "blue fewer; a standardised residual beyond 2 is unlikely to be chance. Grey cells are suppressed.",
            size=(1.4 + 2.6 * max(shown.select(_PAIR).n_unique(), 1.3), 3),
        )
    page.method(
        "Each pair of views' leading clusterings was compared over the patients in both by Pearson's chi-square test, "
        "with Cramér's V and a standardised residual for each cell."
    )


def _disclose(page: Page, cells: pl.DataFrame) -> pl.DataFrame:
    n, rows, columns = pl.col("n_patients"), (*_PAIR, "group_a"), (*_PAIR, "group_b")
    rule = Counts("n_patients", derived=("residual",), within=(rows, columns))
    cells = cells.with_columns(is_hidden=disclose(cells, [rule], page.min_cell)[0]["n_patients"].is_null())
    in_row, in_column, total = (n.sum().over(keys) for keys in (rows, columns, _PAIR))
    least = bound_lone_cell(n, pl.col("is_hidden"), row=rows, size=in_row, min_cell=page.min_cell).least
    spread = (pl.col("expected") * (1 - in_row / total) * (1 - in_column / total)).sqrt()
    table = cells.select(
        *rows,
        "group_b",
        n,
        "residual",
        at_least=least,
        residual_at_least=((least - pl.col("expected")) / spread).floor(),
    )
    near = Withheld(("n_patients", "residual", "at_least", "residual_at_least"), _is_near_another(cells, page.min_cell))
    return page.table("concordance", table, caption="Patients in each pair of groups.", rule=[rule, near], show=False)


def _is_near_another(cells: pl.DataFrame, min_cell: int) -> pl.Expr:
    """Pairs in which a group has a few patients less than in another pair, which would give away those few."""
    totals = pl.concat(
        cells.group_by(*_PAIR, view=f"view_{side}", group=f"group_{side}").agg(n=pl.sum("n_patients")) for side in "ab"
    )
    near = pl.concat(
        group.filter(is_just_below(group["n"], group["n"], min_cell)) for group in totals.partition_by("view", "group")
    )
    pair = pl.concat_str(_PAIR, separator=" ")
    return pair.is_in(near.select(pair).to_series().to_list())


def _draw(figure: Figure, table: pl.DataFrame) -> None:
    table = table.with_columns(residual=_SHADE)
    pairs = [pair for pair in table.partition_by(_PAIR) if pair["residual"].count()]
    limit = max(4.0, *table["residual"].drop_nulls().abs())
    for axes, pair in zip(figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True):
        label = "Standardised residual" if pair is pairs[-1] else None
        norm = CenteredNorm(0, halfrange=limit)
        draw_heat_map(axes, pair, row="group_a", column="group_b", value="residual", label=label, norm=norm)
        axes.set(ylabel=f"Group by {VIEW_NAMES[pair['view_a'][0]]}", xlabel=f"Group by {VIEW_NAMES[pair['view_b'][0]]}")
        counts = pair.select("n_patients", "at_least").iter_rows()
        words = [f"{n:,}" if n is not None else f"≥{least:,}" if least else HIDDEN for n, least in counts]
        label_cells(axes, words, pair["residual"].abs() > 0.6 * limit, width=pair["group_b"].n_unique())
