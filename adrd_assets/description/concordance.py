"""Whether two views group the same patients together."""

from itertools import combinations

import numpy as np
import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import VIEWS
from adrd_assets.schemas.description import Concordance
from adrd_assets.stats.contingency import cross_tabulate, measure_association


def _cross(a: np.ndarray, b: np.ndarray) -> pl.DataFrame:
    counts = cross_tabulate(a, b)
    test = measure_association(counts)
    rows, columns = np.meshgrid(np.unique(a), np.unique(b), indexing="ij")
    cells = {"cluster_a": rows, "cluster_b": columns, "n_patients": counts}
    cells |= {"expected": test.expected, "residual": test.residuals}
    table = pl.DataFrame({name: grid.ravel() for name, grid in cells.items()})
    return table.with_columns(chi2=test.chi2, dof=test.dof, p_value=test.p_value, cramers_v=test.cramers_v)


def measure_concordance(clusters: pl.DataFrame) -> pl.DataFrame:
    """The table `concordance`; empty unless two views share patients."""
    headline, tables = clusters.filter("is_headline"), [Concordance.blank()]
    for a, b in combinations(VIEWS, 2):
        both = headline.filter(view=a).join(headline.filter(view=b), on=PATIENT)
        if both.height:
            table = _cross(both["cluster"].to_numpy(), both["cluster_right"].to_numpy())
            tables.append(table.with_columns(view_a=pl.lit(a), view_b=pl.lit(b)))
    return pl.concat(tables, how="diagonal_relaxed")
