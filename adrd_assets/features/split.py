"""The training and test sets."""

import hashlib
import math

import polars as pl

_UNITS = {"practices": ["site", "practice_id"], "sites": ["site"], "patients": ["site", "patient_id"]}


def split_patients(features: pl.DataFrame, *, share: float, seed: int) -> tuple[pl.Series, str]:
    """Each row's role, and what was held out: practices, else sites, else patients.

    A kind of unit is passed over if it cannot give a test set between a third of `share` and half of the patients.
    """
    eligible = features.filter(diagnosis="AD")
    for unit, keys in _UNITS.items():  # noqa: B007
        held_out = _draw_units(eligible, keys, share, seed)
        if held_out["len"].sum() >= max(share / 3 * eligible.height, 1):
            break
    marked = features.join(held_out, on=keys, how="left", maintain_order="left")
    is_test = pl.col("len").is_not_null()
    role = pl.when(pl.col("diagnosis") != "AD").then("diagnosis").when(is_test).then(pl.lit("test"))
    return marked.select(role=role.otherwise(pl.lit("train"))).to_series(), unit


def _draw_units(eligible: pl.DataFrame, keys: list[str], share: float, seed: int) -> pl.DataFrame:
    units = eligible.drop_nulls(keys).group_by(keys).len()
    # Ordered by a hash, so that a new practice or patient leaves the others' roles all but unchanged.
    order = [hashlib.sha256(repr((seed, *key)).encode()).hexdigest() for key in units.select(keys).iter_rows()]
    units = units.sort(pl.Series(order, dtype=pl.String))
    chosen: list[int] = []
    wanted, room = math.ceil(share * units.height - 0.49), eligible.height / 2
    for row, size in enumerate(units["len"]):
        if len(chosen) < wanted and size <= room:
            chosen.append(row)
            room -= size
    return units[chosen]
