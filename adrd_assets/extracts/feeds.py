"""A format is a list of feeds: declarations of how one source table fills one native table."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

import polars as pl

from adrd_assets.extracts.sources.base import BROKEN, ROW, Sheet, squash
from adrd_assets.extracts.values import tidy
from adrd_assets.settings.extracts import COLUMNS

N_FILLED = "_n_filled"


def first(*columns: str | pl.Expr) -> pl.Expr:
    """The first of these columns that is filled."""
    return pl.coalesce(columns)


def decode(column: str | pl.Expr, meanings: Mapping[str, str | None]) -> pl.Expr:
    """What each code means; null for any other."""
    return first(column).replace_strict(dict(meanings), default=None, return_dtype=pl.String)


@dataclass(frozen=True, eq=False)
class Lookup:
    """Columns from another source table, by a key that it holds once."""

    source: str | tuple[str, ...]
    """Its name, or patterns from study.yaml."""
    key: str
    columns: Mapping[str, str]
    """Our name for it: the other table's column."""
    by: str | None = None
    """The feed's own column that holds the key, if it has another name."""
    where: pl.Expr | None = None
    """Which of its rows can matter; vocabularies have millions."""
    is_required: bool = False
    """It must lie in the same extract. Otherwise it may be absent, or in any extract of the site."""


@dataclass(frozen=True, eq=False)
class Feed:
    table: str
    sources: tuple[str, ...]
    """The names that the source table goes by. Empty: it is recognised by its columns alone."""
    columns: Mapping[str, str | pl.Expr]
    """Native column, or BROKEN: its source. Source columns that are absent are null."""
    needs: tuple[str, ...]
    """The columns that the source must have; `a|b` is either. The first is the format's mark."""
    where: pl.Expr | None = None
    lookups: tuple[Lookup, ...] = ()
    patterns: tuple[str, ...] = ()
    """File name patterns from study.yaml, in place of `sources`."""
    wide: tuple[str, ...] = ()
    date_format: str | None = None
    is_supplement: bool = False
    """It holds a few of the table's rows, and must not hide that the main source is missing."""
    format: str = field(default="", compare=False)

    @cached_property
    def expressions(self) -> dict[str, pl.Expr]:
        given = {name: pl.col(source) if isinstance(source, str) else source for name, source in self.columns.items()}
        return {name: pl.lit(None, pl.String) for name in COLUMNS[self.table]} | given

    @cached_property
    def source_columns(self) -> list[str]:
        used = [*self.expressions.values(), *([] if self.where is None else [self.where])]
        names = {name for expression in used for name in expression.meta.root_names()}
        for lookup in reversed(self.lookups):
            names = (names - set(lookup.columns)) | {lookup.by or lookup.key}
        return sorted(names)

    def wide_columns(self, sheet: Sheet) -> list[str]:
        return [name for name in sheet.header if any(fnmatchcase(name.strip().lower(), w.lower()) for w in self.wide)]

    def missing(self, sheet: Sheet) -> list[str]:
        lacking = [need for need in self.needs if not any(map(sheet.has, need.split("|")))]
        return lacking + (list(self.wide) if self.wide and not self.wide_columns(sheet) else [])

    def source_of(self, column: str, sheet: Sheet) -> str:
        """What a message calls the source of a native column."""
        roots = self.expressions[column].meta.root_names() if column in self.expressions else []
        return next((name for name in roots if sheet.has(name)), roots[0] if roots else column)


def read_feed(feed: Feed, sheet: Sheet, look_up: Callable[[Lookup], pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Batches with the table's native columns as text, ROW, BROKEN and N_FILLED."""
    wide = feed.wide_columns(sheet)
    names = list(dict.fromkeys([*feed.source_columns, *wide]))
    present = [name for name in names if sheet.has(name)]
    is_header = [pl.col(name) == sheet.header[sheet.keys.index(squash(name))].strip() for name in present[:3]]
    for batch in sheet.batches(names):
        rows = (
            batch.lazy()
            .with_columns(tidy(pl.col(name)) for name in present)
            .with_columns(pl.sum_horizontal(pl.col(name).is_not_null() for name in present).alias(N_FILLED))
            # Blank rows, and the header again where files were joined end to end, are not data.
            .filter((pl.col(N_FILLED) > 0) | pl.col(BROKEN).is_not_null())
            .filter(~pl.all_horizontal(is_header).fill_null(False))
        )
        for lookup in feed.lookups:
            keyed = rows.with_columns(_key=pl.col(lookup.by or lookup.key).str.strip_suffix(".0")).collect()
            met = look_up(lookup).filter(pl.col("_key").is_in(keyed["_key"].unique().implode()))
            rows = keyed.join(met, "_key", "left", maintain_order="left").lazy()
        if feed.where is not None:
            rows = rows.filter(feed.where | pl.col(BROKEN).is_not_null())
        columns = feed.expressions | {BROKEN: first(BROKEN, feed.expressions.get(BROKEN, BROKEN))}
        if wide:
            # A row with no code at all stays, as one row, so that it is counted among the rejects.
            columns["code"] = pl.concat_list(pl.col(name) for name in wide).list.drop_nulls()
        rows = rows.select(ROW, N_FILLED, **columns)
        yield (rows.explode("code", empty_as_null=True) if wide else rows).collect()


def read_lookup(lookup: Lookup, sheets: list[Sheet]) -> pl.DataFrame:
    """`_key` and the lookup's columns. Of a repeated key, the last sheet's row counts, and in it the greatest."""
    columns = {"_key": lookup.key, **lookup.columns}
    parts = [pl.DataFrame(schema=dict.fromkeys(columns, pl.String) | {"_sheet": pl.Int32})]
    for position, sheet in enumerate(sheets):
        for batch in sheet.batches(sorted(set(columns.values()))):
            tidied = {name: tidy(pl.col(source)) for name, source in columns.items()}
            usable = batch.filter(pl.col(BROKEN).is_null(), True if lookup.where is None else lookup.where)
            parts.append(usable.select(**tidied, _sheet=pl.lit(position, pl.Int32)))
    rows = pl.concat(parts).drop_nulls("_key").with_columns(pl.col("_key").str.strip_suffix(".0"))
    if rows["_key"].n_unique() < rows.height:
        rows = rows.sort("_sheet", *lookup.columns).unique("_key", keep="last")
    return rows.drop("_sheet")
