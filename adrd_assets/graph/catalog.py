"""Every step under `assets/`, and the order to run them in."""

import difflib
import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache
from graphlib import TopologicalSorter
from types import ModuleType
from typing import TypeVar

from adrd_assets import assets
from adrd_assets.errors import InputError
from adrd_assets.graph.step import Step

T = TypeVar("T")


def collect(package: ModuleType, kind: type[T]) -> list[T]:
    """The objects of one kind that a package's modules define."""
    names = (module.name for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."))
    found = (value for name in names for value in vars(importlib.import_module(name)).values())
    return list(dict.fromkeys(value for value in found if isinstance(value, kind)))


@cache
def producers() -> dict[str, Step]:
    """The step that makes each table."""
    return {table: step for step in collect(assets, Step) for table in step.outputs}


def producer(table: str) -> Step:
    if table not in producers():
        nearest = difflib.get_close_matches(table, producers(), n=3, cutoff=0)
        raise InputError(f"There is no asset named {table}. The nearest are: {', '.join(nearest)}.")
    return producers()[table]


def parents(step: Step) -> list[Step]:
    return [producer(table) for table in step.inputs]


def steps_for(tables: Iterable[str] = ()) -> list[Step]:
    """The steps that `tables` need (default: every step), each after its parents."""
    graph: dict[Step, list[Step]] = {}
    waiting = [producer(table) for table in tables or producers()]
    while waiting:
        step = waiting.pop()
        if step not in graph:
            graph[step] = parents(step)
            waiting += graph[step]
    return list(TopologicalSorter(graph).static_order())


def split_in_stages(steps: list[Step]) -> list[list[Step]]:
    """Group ordered steps so that each group has one kind of partition, since a Dagster run cannot span two."""
    stages = [[step for step in steps if step.is_source]]
    done = set(stages[0])
    while len(done) < len(steps):
        for per in ("site", "provider", None):
            stages.append([])
            for step in steps:
                if step not in done and step.per == per and done.issuperset(parents(step)):
                    stages[-1].append(step)
                    done.add(step)
    return [stage for stage in stages if stage]
