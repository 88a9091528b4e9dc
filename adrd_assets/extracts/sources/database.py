"""Tables and views of a database. Nothing that a driver says is passed on: it may hold the password or a cell."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa

from adrd_assets.errors import InputError
from adrd_assets.extracts.sources import base
from adrd_assets.extracts.sources.base import Sheet
from adrd_assets.settings.extracts import Database

CONNECT_SECONDS = 10
ROWS_AT_ONCE = 20_000


@contextmanager
def _connect(settings: Database, folder: Path, label: str) -> Iterator[sa.Connection]:
    key = f"extracts.sites.{folder.name}.database"
    try:
        url = sa.make_url(settings.url)
        options = {"connect_timeout": CONNECT_SECONDS} if url.get_driver_name().startswith("psycopg") else {}
        if url.get_backend_name() == "sqlite":
            # Relative to the study, and read-only, since SQLite would make a missing file.
            place = (folder.parent.parent / (url.database or "")).as_uri()
            url = url.set(database=place, query={"mode": "ro", "uri": "true"})
        elif password := os.environ.get(settings.password_env):
            url = url.set(password=password)
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)
    except (sa.exc.SQLAlchemyError, ImportError, ValueError):
        raise InputError(
            f"{label}: {key}.url in study.yaml is no SQLAlchemy URL, or its driver is not installed. For PostgreSQL, "
            "install adrd-assets[postgres] and write postgresql+psycopg://user@host/name."
        ) from None
    try:
        with engine.connect() as connection:
            yield connection
    except (sa.exc.SQLAlchemyError, UnicodeError):
        state = "is set" if settings.password_env in os.environ else "is not set"
        raise InputError(
            f"{label}: it cannot be read. Check that the server is up, {key} in study.yaml, your right to read it, "
            f"and the password in the environment variable {settings.password_env}, which {state}."
        ) from None


@dataclass(eq=False)
class DatabaseSheet(Sheet):
    settings: Database
    folder: Path

    @property
    def _table(self) -> sa.TableClause:
        return sa.table(self.names[0], schema=self.settings.schema_name)

    @cached_property
    def header(self) -> list[str]:
        with _connect(self.settings, self.folder, self.label) as connection:
            return list(connection.execute(sa.select(sa.text("*")).select_from(self._table).where(sa.false())).keys())

    def _read(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        query: sa.Select = sa.select(
            *(sa.column(self.header[at]).label(f"c{n}") for n, at in enumerate(positions.values()))
        )
        first = 1
        for rows in self._stream(query.select_from(self._table)):
            columns = {name: _as_text(cells) for name, cells in zip(positions, zip(*rows, strict=True), strict=True)}
            yield base.numbered(pl.DataFrame(columns), first)
            first += len(rows)

    def _stream(self, query: sa.Select) -> Iterator[Any]:
        with _connect(self.settings, self.folder, self.label) as connection:
            yield from connection.execution_options(yield_per=ROWS_AT_ONCE).execute(query).partitions()

    def checksum(self) -> str:
        """Changes when any row does, but not with their order. PostgreSQL works it out without sending a row."""
        if self.settings.url.startswith("postgresql"):
            total = sa.text("count(*), sum(hashtextextended(CAST(adrd_row AS text), 0))")
            query = sa.select(total).select_from(self._table.alias("adrd_row"))
        else:
            query = sa.select(sa.text("*")).select_from(self._table)
        digests = (
            hashlib.blake2b(repr(tuple(row)).encode(), digest_size=16) for rows in self._stream(query) for row in rows
        )
        return f"{self.label} {self.header} {sum(int.from_bytes(each.digest()) for each in digests):x}"


def _as_text(cells: tuple[Any, ...]) -> pl.Series:
    return pl.Series([cell if cell is None or type(cell) is str else _spell(cell) for cell in cells], dtype=pl.String)


def _spell(cell: Any) -> str:
    if isinstance(cell, bytes | memoryview):
        return bytes(cell).decode(errors="replace")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def list_tables(settings: Database, folder: Path) -> list[DatabaseSheet]:
    """`folder` is the site's place in the inbox."""
    with _connect(settings, folder, f"{folder.name}'s database") as connection:
        inspector = sa.inspect(connection)
        names = inspector.get_table_names(settings.schema_name) + inspector.get_view_names(settings.schema_name)
        if connection.dialect.name == "postgresql":
            names += inspector.get_materialized_view_names(settings.schema_name)
    return [DatabaseSheet(f"{folder.name}'s database table {n}", (n,), None, settings, folder) for n in sorted(names)]
