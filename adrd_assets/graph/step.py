"""Declaring a step: a function whose signature lists all that its tables depend on."""

import hashlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_type_hints

import polars as pl

from adrd_assets.graph.versions import code_version
from adrd_assets.schemas.base import Table
from adrd_assets.settings.base import Section
from resources.study_folder import StudyFolder
from resources.text_cache import TextCache
from resources.withdrawals import Withdrawals
from resources.workers import Workers

Watch = Callable[[StudyFolder, str], Sequence[Path | str]]


@dataclass(frozen=True)
class Needs:
    """What a function asks for, read from its parameters."""

    tables: dict[str, bool]
    """Parameters annotated as frames, and whether each wants a lazy one."""
    sections: dict[str, type[Section]]
    others: tuple[str, ...]

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Needs":
        hints = get_type_hints(function)
        kinds = {name: hints[name] for name in inspect.signature(function).parameters}
        tables = {name: kind is pl.LazyFrame for name, kind in kinds.items() if kind in (pl.DataFrame, pl.LazyFrame)}
        sections = {name: kind for name, kind in kinds.items() if inspect.isclass(kind) and issubclass(kind, Section)}
        return cls(tables, sections, tuple(name for name in kinds if name not in tables | sections))


@dataclass(frozen=True, eq=False)
class Step:
    """Calling a step calls its function."""

    function: Callable[..., Any]
    schemas: tuple[type[Table], ...]
    group: str
    per: Literal["site", "provider"] | None
    watch: Watch | None
    after: tuple[str, ...]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def version(self) -> str:
        return code_version(self.function.__module__)

    @cached_property
    def needs(self) -> Needs:
        return Needs.of(self.function)

    @cached_property
    def outputs(self) -> dict[str, type[Table]]:
        return {schema.table_name(): schema for schema in self.schemas}

    @property
    def inputs(self) -> list[str]:
        return sorted({*self.needs.tables, *self.after})

    @property
    def is_source(self) -> bool:
        """Whether it reads a site's extracts."""
        return self.per == "site" and not self.inputs


def step(
    *schemas: type[Table],
    group: str,
    per: Literal["site", "provider"] | None = None,
    watch: Watch | None = None,
    after: Sequence[str] = (),
) -> Callable[[Callable[..., Any]], Step]:
    """Make a function the source of one asset per schema. It returns a frame for each, in that order.

    A parameter annotated as a frame gets the table of that name: one site's rows if `per` is "site", else every
    site's. One annotated as a settings section gets that section. The others are `site`, `seed`, `device` and `run`.
    `watch` lists outside files, or strings that stand for outside state. `after` names tables read some other way.
    """
    return lambda function: Step(function, schemas, group, per, watch, tuple(after))


@dataclass
class Run:
    """A step's way to the outside. What it is told is published, so it must be told aggregates only."""

    study: StudyFolder
    scratch: Path
    cache: TextCache
    previous: Mapping[str, pl.LazyFrame] = field(default_factory=dict)
    """The step's own tables as they were last stored, if they were."""
    workers: Workers = field(default_factory=Workers)
    remarks: list[str] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)
    published: list[Path] = field(default_factory=list)
    plots: dict[str, bytes] = field(default_factory=dict)
    """A disclosure-controlled PNG by asset name, for Dagster's UI."""

    def remark(self, sentence: str) -> None:
        self.remarks.append(sentence)

    def track(self, *, metrics: Mapping[str, Any] | None = None, params: Mapping[str, Any] | None = None) -> None:
        """Name a count of patients or their records `n_...`, so that a small one is suppressed."""
        self.metrics |= {name: float(value) for name, value in (metrics or {}).items() if value is not None}
        self.metrics |= {
            name: value if isinstance(value, int | float) else str(value) for name, value in (params or {}).items()
        }

    def used_model(self, name: str, revision: str) -> None:
        self.models[name] = revision

    def withdrawn(self, site: str, ids: pl.Series) -> pl.Series:
        return self._withdrawals.holds(site, ids)

    @staticmethod
    def pseudonym(text: str) -> str:
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    @cached_property
    def _withdrawals(self) -> Withdrawals:
        return Withdrawals(self.study)
