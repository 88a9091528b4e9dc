"""Writing a table and holding it to its schema."""

from pathlib import Path

import polars as pl
import polars.selectors as cs
from pandera.errors import SchemaErrors

from adrd_assets.schemas.base import Table

_ROWS_AT_ONCE = 2_000_000


class SchemaViolation(Exception):
    """Names the table, column and rule. Pandera's own message quotes the failing values, so it is never shown."""


def write_validated(frame: pl.DataFrame | pl.LazyFrame, schema: type[Table], path: Path) -> None:
    """Write the schema's columns of `frame` to `path`, then check what was written."""
    present = frame.collect_schema()
    columns = [
        pl.col(name).cast(spec.dtype.type) for name, spec in schema.specs().items() if spec.regex or name in present
    ]
    table = frame.select(columns).with_columns(cs.float().fill_nan(None))
    if isinstance(table, pl.DataFrame):
        # In one chunk, equal tables give equal bytes, and so leave the steps below them fresh.
        table.rechunk().write_parquet(path)
    else:
        table.sink_parquet(path)
    stored = pl.scan_parquet(path, glob=False)
    n_rows = count_rows(stored)
    # Uniqueness cannot be judged a slice at a time, and tables with a key have one row per patient or so.
    at_once = max(n_rows, 1) if schema.to_schema().unique else _ROWS_AT_ONCE
    for start in range(0, max(n_rows, 1), at_once):
        _validate(stored.slice(start, at_once).collect(), schema)


def count_rows(table: pl.LazyFrame) -> int:
    return int(table.select(pl.len()).collect().item())


def _validate(rows: pl.DataFrame, schema: type[Table]) -> None:
    try:
        schema.validate(rows, lazy=True)
    except SchemaErrors as errors:
        broken = {f"{error.schema.name} ({error.reason_code.name.lower()})" for error in errors.schema_errors}
        absent = [name for name in schema.polars_schema() if name not in rows.columns]
        detail = ", ".join(sorted(broken) + [f"{name} is missing" for name in absent])
        raise SchemaViolation(f"{schema.table_name()} breaks its schema: {detail}.") from None
