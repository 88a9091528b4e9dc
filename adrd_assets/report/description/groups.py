"""Making every margin of a table large enough to publish, before anything is counted within it."""

from collections.abc import Sequence

import polars as pl

from adrd_assets.schemas.canonical import SEXES
from adrd_assets.schemas.cohort import DIAGNOSES

LEVELS = {"sex": SEXES, "diagnosis": DIAGNOSES}


def pool_rare(values: pl.Series, min_cell: int) -> dict:
    """Each value's pool, a sorted tuple of values. A rare value shares one with the next rarest.

    Suppressing a rare level in one table would not do, since another table's cells add up to its complement.
    """
    pools = [(n, (value,)) for value, n in values.value_counts().iter_rows()]
    while len(pools) > 1 and min(pools)[0] < min_cell:
        (n_first, first), (n_second, second), *pools = sorted(pools)
        pools.append((n_first + n_second, tuple(sorted(first + second))))
    return {value: pool for _, pool in pools for value in pool}


def pool_levels(people: pl.DataFrame, min_cell: int) -> pl.DataFrame:
    """Rename rare sexes and diagnoses, as in 'FTD or other'."""
    for trait, order in LEVELS.items():
        pools = pool_rare(people[trait], min_cell)
        names = {value: " or ".join(sorted(pool, key=order.index)) for value, pool in pools.items()}
        people = people.with_columns(pl.col(trait).replace(names))
    return people


def pool_clusters(clusters: pl.Series, min_cell: int) -> pl.DataFrame:
    """Each `cluster`, the first cluster of its `pool`, and the pool's label, `group`, as in '3+4'."""
    rows = [(each, pool[0], "+".join(map(str, pool))) for each, pool in sorted(pool_rare(clusters, min_cell).items())]
    return pl.DataFrame(rows, {"cluster": pl.Int64, "pool": pl.Int64, "group": pl.String}, orient="row")


def pool_counts(table: pl.DataFrame, *, by: Sequence[str], n: str, of: str, min_cell: int) -> pl.DataFrame:
    """Pool one clustering's rows, which count `n` out of each cluster's size, `of`, for each of `by`.

    A pool has summed counts and a label, `group`. It keeps other columns only if it is one cluster.
    """
    members = table.unique("cluster").select(pl.col("cluster").repeat_by(of).explode())["cluster"]
    others = pl.exclude(*by, "pool", "group", "cluster", n, of)
    return (
        table.join(pool_clusters(members, min_cell), on="cluster", maintain_order="left")
        .group_by(*by, "pool", "group", maintain_order=True)
        .agg(pl.sum(n, of), pl.when(pl.len() == 1).then(others.first()))
        .rename({"pool": "cluster"})
    )


def place_of(trait: str) -> pl.Expr:
    """Sorts the column `level` as the trait's levels are listed."""
    first = pl.col("level").str.split(" or ").list.first()
    return first.replace_strict({name: i for i, name in enumerate(LEVELS[trait])}, default=None)
