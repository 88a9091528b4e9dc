"""What a report section writes on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from adrd_assets.report.disclosure import Counts, Rule, Withheld, disclose, format_count, is_small
from adrd_assets.report.flow import disclose_flow, disclose_flows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["INTERVAL", "Counts", "Page", "Swatch", "Withheld", "section"]

Draw = Callable[["Figure", pl.DataFrame], Any]


INTERVAL = {"ci_low": "95% interval"}
"""A header. A column named `..._low` is shown as a range, with its `..._high`."""


class Swatch(NamedTuple):
    """A cluster as a key lists it."""

    label: str
    colour: str
    words: str


@dataclass(frozen=True)
class Prose:
    kind: str
    """heading, text, verdict, finding, notice or bullets"""
    lines: tuple[str, ...]
    key: Sequence[Swatch] = ()


@dataclass(frozen=True)
class Listing:
    name: str
    caption: str
    table: pl.DataFrame
    hidden: dict[str, np.ndarray]
    """Which rows of each column were suppressed."""
    headers: Mapping[str, str] | None = None
    max_rows: int = 40
    kind: str = "table"
    """table, flow, or csv for one that is only saved"""
    fold: str = ""


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    table: pl.DataFrame
    draw: Draw
    size: tuple[float, float]
    is_private: bool
    kind: str = "figure"


@dataclass
class Page:
    """One section of one copy of the report. Each section is written twice: for sharing, and in full for `private/`."""

    title: str
    min_cell: int
    is_private: bool = False
    why_absent: Mapping[str, str] = field(default_factory=dict)
    blocks: list[Prose | Listing | Picture] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    flows: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def findings(self) -> list[str]:
        return [block.lines[0] for block in self.blocks if isinstance(block, Prose) and block.kind == "finding"]

    def is_absent(self, table: str) -> bool:
        """Whether the data did not allow `table`. If so, the reason is written."""
        if table in self.why_absent:
            self.notice(f"Not analysed. {self.why_absent[table]}")
        return table in self.why_absent

    def heading(self, words: str) -> None:
        self.blocks.append(Prose("heading", (words,)))

    def text(self, words: str, key: Sequence[Swatch] = ()) -> None:
        self.blocks.append(Prose("text", (words,), key))

    def bullets(self, lines: Sequence[str]) -> None:
        self.blocks.append(Prose("bullets", tuple(lines)))

    def notice(self, words: str) -> None:
        """A caution, set apart from the text."""
        self.blocks.append(Prose("notice", (words,)))

    def verdict(self, sentence: str) -> None:
        """The answer that the whole report opens with."""
        self.blocks.append(Prose("verdict", (sentence,)))

    def finding(self, sentence: str, key: Sequence[Swatch] = ()) -> None:
        """A plain sentence, shown here and in the summary on top."""
        self.blocks.append(Prose("finding", (sentence,), key))

    def method(self, words: str) -> None:
        """A paragraph for the closing methods section."""
        self.methods.append(words)

    def count(self, n: int) -> str:
        """A number of patients for use in a sentence."""
        return format_count(int(n), self.min_cell)

    def share(self, n: int, of: int) -> str:
        """'120 of 480 (25%)', or words that give away neither a small count nor a small remainder."""
        if not of:
            return "none"
        # Of so few, to say which side is the small one would all but give it.
        if 0 < n < of < 2 * self.min_cell:
            return f"some of {self.count(of)}"
        if is_small(n, self.min_cell) or is_small(of, self.min_cell):
            return f"{self.count(n)} of {self.count(of)}"
        if is_small(of - n, self.min_cell):
            return f"all but {self.count(of - n)} of {of:,}"
        return f"{n:,} of {of:,} ({n / of:.0%})"

    def table(
        self,
        name: str,
        table: pl.DataFrame,
        *,
        caption: str,
        rule: Counts | Sequence[Rule],
        headers: Mapping[str, str] | None = None,
        max_rows: int = 40,
        show: bool = True,
        fold: str = "",
    ) -> pl.DataFrame:
        """Save `results/tables/<name>.csv` and return what it holds. `rule=()` says that the table counts no patients.

        `headers` picks and titles the columns on the page; the CSV has them all. Columns named `p_...` are shown
        as P values. With `show=False` the table is only saved, say for a figure to be drawn from. With `fold`, it
        is closed on screen under that title, for a reviewer to open.
        """
        shown, hidden = disclose(table, [rule] if isinstance(rule, Counts) else rule, self.min_cell)
        self.blocks.append(Listing(name, caption, shown, hidden, headers, max_rows, "table" if show else "csv", fold))
        return shown

    def flow(
        self, name: str, flow: pl.DataFrame, *, caption: str = "How the cohort was selected.", fold: str = ""
    ) -> None:
        """The CONSORT diagram of a `Flow` table, for all sites together."""
        if flow.height:
            self.flows[name] = flow
            self.blocks.append(Listing(name, caption, *disclose_flow(flow, self.min_cell), kind="flow", fold=fold))

    def figure(
        self, name: str, table: pl.DataFrame, draw: Draw, *, caption: str, size: tuple[float, float] = (8, 3.6)
    ) -> None:
        """Save `results/figures/<name>.svg`. `table` must be one that `table()` returned; filter it inside `draw`."""
        if not any(isinstance(block, Listing) and block.table is table for block in self.blocks):
            raise ValueError("A shared figure is drawn only from a table that Page.table returned.")
        if table.height:
            self.blocks.append(Picture(name, caption, table, draw, size, is_private=False))

    def private_figure(
        self, name: str, table: pl.DataFrame, draw: Draw, *, caption: str, size: tuple[float, float] = (8, 3.6)
    ) -> None:
        """A figure that may show single patients. Only the copy in `private/` has it."""
        if self.is_private and table.height:
            self.blocks.append(Picture(name, caption, table, draw, size, is_private=True))


def reconcile_flows(pages: Sequence[Page]) -> None:
    """Disclose one copy's flows again, together, so that none prints what another hides."""
    flows = disclose_flows({name: flow for page in pages for name, flow in page.flows.items()}, pages[0].min_cell)
    for page in pages:
        for place, block in enumerate(page.blocks):
            if isinstance(block, Listing) and block.kind == "flow":
                table, hidden = flows[block.name]
                page.blocks[place] = replace(block, table=table, hidden=hidden)


@dataclass(frozen=True)
class ReportSection:
    title: str
    order: int
    function: Callable[..., None]

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        self.function(*args, **kwargs)


def section(title: str, *, order: int) -> Callable[[Callable[..., None]], ReportSection]:
    """Make a function under `report/sections/` a section. It takes `page`, and tables and settings as a step does."""
    return lambda function: ReportSection(title, order, function)
