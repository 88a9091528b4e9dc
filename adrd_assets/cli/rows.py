"""A table that a user names on the command line."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adrd_assets.errors import InputError

if TYPE_CHECKING:
    import polars as pl


def read_rows(file: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator["pl.DataFrame"]:
    """The named columns of a user's table in batches, as text with no nulls, and each row's number as `row`."""
    import polars as pl

    from adrd_assets.extracts.sources.base import BROKEN, ROW
    from adrd_assets.extracts.sources.files import open_sheets

    if not file.is_file():
        raise InputError(f"There is no file at {file}.")
    path, columns = file.absolute(), [*required, *optional]
    sheets = open_sheets(path, path.parent, encoding="utf-8", known=frozenset(required))
    if not sheets:
        raise InputError(f"{file}: it is not a table. Give a .csv, .tsv, .parquet or .xlsx file.")
    if missing := [name for name in required if not sheets[0].has(name)]:
        raise InputError(f"{file}: column {missing[0]} is missing. Add it, with that name in the first row.")
    for batch in sheets[0].batches(columns):
        if (broken := batch.drop_nulls(BROKEN)).height:
            raise InputError(f"{file}, row {broken[ROW].sort()[0]}: it has too many cells. Put quotes around the text.")
        yield batch.sort(ROW).select(pl.col(columns).fill_null(""), row=ROW)
