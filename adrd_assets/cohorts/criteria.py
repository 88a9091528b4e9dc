"""The one function that applies a cohort's criteria."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from adrd_assets.schemas.base import PATIENT

EVERYONE = "In the extract"


class Selection(NamedTuple):
    members: pl.DataFrame
    flow: pl.DataFrame
    exclusions: pl.DataFrame


def apply_criteria(
    candidates: pl.DataFrame, criteria: Mapping[str, pl.Expr], *, site: str, everyone: str = EVERYONE
) -> Selection:
    """Keep the rows of `candidates`, one per patient, that meet every criterion.

    A patient is counted against the first criterion they fail, and an unknown (null) answer fails.
    """
    first_failed = pl.coalesce(pl.when(~rule.fill_null(False)).then(pl.lit(name)) for name, rule in criteria.items())
    judged = candidates.with_columns(criterion=first_failed).sort(PATIENT)
    exclusions = judged.select(*PATIENT, "criterion").drop_nulls("criterion")
    excluded = dict(exclusions["criterion"].value_counts().iter_rows())
    names = [everyone, *criteria]
    flow = pl.DataFrame(
        {"position": range(len(names)), "criterion": names, "n_excluded": [excluded.get(name, 0) for name in names]}
    ).select(pl.lit(site).alias("site"), pl.all(), n_remaining=judged.height - pl.col("n_excluded").cum_sum())
    return Selection(judged.filter(pl.col("criterion").is_null()).drop("criterion"), flow, exclusions)
