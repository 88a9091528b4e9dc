"""Dagster's SQLite event log, with its connections kept open."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage

_BUSY_SECONDS = 60


class OpenEventLog(SqliteEventLogStorage):
    """Dagster opens a database, compiles its SQL and flushes the disk for each event, and a run has thousands.

    The files are the same, so the UI reads them with Dagster's own class.
    """

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    @cached_property
    def _engines(self) -> dict[str, sqlalchemy.Engine]:
        return {}

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        if shard not in self._engines:
            with super()._connect(shard):  # which makes the tables
                url = self.conn_string_for_shard(shard)
                self._engines[shard] = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_SECONDS})
        with self._engines[shard].begin() as connection:
            # With a write-ahead log, a power cut can lose the last events but cannot damage the file.
            connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
            yield connection

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()
