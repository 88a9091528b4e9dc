"""Declaring an asset check: a warning about a table that is valid, but may not be what the user meant."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import polars as pl

from adrd_assets import assets
from adrd_assets.graph import catalog

Tables = Mapping[str, pl.LazyFrame]


class Outcome(NamedTuple):
    is_passed: bool
    description: str
    """Shown in Dagster's UI, so it gives thresholds and never a small count."""


@dataclass(frozen=True)
class Check:
    table: str
    function: Callable[[Tables, Tables], Outcome]


def check(table: str) -> Callable[[Callable[[Tables, Tables], Outcome]], Check]:
    """The function gets all the tables of the step that makes `table`: the new ones, and the last stored (or none)."""
    return lambda function: Check(table, function)


@cache
def checks_of(table: str) -> list[Check]:
    return [each for each in catalog.collect(assets, Check) if each.table == table]
