"""What every container shares: a named table of text, and the limits on it."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from adrd_assets.errors import InputError

MAX_CELL_BYTES = 4 << 20
MAX_ROW_BYTES = 8 << 20
MAX_COLUMNS = 10_000
MAX_JSON_DEPTH = 200  # the parser's own limit
MAX_JSON_LINE = 64 << 20
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 64 << 20
MAX_WORKBOOK_BYTES = 2 << 30
MAX_WORKBOOK_CELLS = 100_000_000
HEADER_ROWS = 50
BATCH_BYTES = 32 << 20

ROW = "_row"
BROKEN = "_broken"
"""Null, or why the row could not be split into its cells."""

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def squash(name: str) -> str:
    """`Patient ID`, `patient_id` and `PatientId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(eq=False)
class Sheet(ABC):
    """One table in the user's data: a file, a sheet of a workbook, or a database table."""

    label: str
    """What messages call it: its path from the site's folder."""
    names: tuple[str, ...]
    """What may say which table it is, nearest first: its own name, then those of the folders above it."""
    path: Path | None
    """Its file, unless it is in a database."""

    N_OWN_NAMES: ClassVar[int] = 1
    """How many of `names` are not folders."""

    @property
    @abstractmethod
    def header(self) -> list[str]:
        """Its column names. They may be a row of data, so they never go into a message."""

    @abstractmethod
    def _read(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        """Batches with ROW, perhaps BROKEN, and the column at each position as text under the given name."""

    @cached_property
    def keys(self) -> list[str]:
        if len(self.header) > MAX_COLUMNS:
            raise InputError(f"{self.label}: it has more than {MAX_COLUMNS:,} columns. Export only those needed.")
        return [squash(name) for name in self.header]

    def has(self, column: str) -> bool:
        return squash(column) in self.keys

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The named columns as text, with ROW and BROKEN. A column that the sheet lacks is null."""
        for name in columns:
            if self.keys.count(squash(name)) > 1:
                raise InputError(f"{self.label}: two columns are named {name}. Remove or rename one.")
        positions = {name: self.keys.index(squash(name)) for name in columns if self.has(name)}
        for batch in self.by_position(positions):
            yield batch.with_columns(pl.lit(None, pl.String).alias(name) for name in columns if name not in positions)

    def by_position(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        for batch in self._read(positions):
            for name in positions:
                too_long = batch[name].str.len_bytes() > MAX_CELL_BYTES
                if too_long.any():
                    raise InputError(
                        f"{self.label}, column {name}, row {batch[ROW].filter(too_long)[0]}: the cell is larger than "
                        f"{MAX_CELL_BYTES >> 20} MB. Shorten it, or close the quotation mark that opens it."
                    )
            yield batch if BROKEN in batch.columns else batch.with_columns(pl.lit(None, pl.String).alias(BROKEN))


def count_known(row: Sequence[str | None], known: frozenset[str]) -> int:
    return len({squash(cell) for cell in row if cell and len(cell) < 200} & known)


def find_header(rows: Sequence[Sequence[str | None]], known: frozenset[str]) -> int:
    """The header is the row with the most known column names, else the first of the fullest rows."""
    scores = [count_known(row, known) for row in rows]
    if not any(scores):
        scores = [sum(bool(cell) for cell in row) for row in rows]
    return scores.index(max(scores))


def as_text(frame: pl.DataFrame, label: str) -> pl.DataFrame:
    """Typed columns as the text that a CSV file would hold."""
    columns = []
    for column in frame:
        if column.dtype.is_nested() or column.dtype == pl.Object:
            raise InputError(f"{label}, column {column.name}: it holds lists or records. Export one value a cell.")
        try:
            text = column.cast(pl.String)
        except pl.exceptions.PolarsError:
            raise InputError(f"{label}, column {column.name}: its type cannot be read. Export it as text.") from None
        if column.dtype.is_float():
            # Past 2**53 a float has lost digits; the exponent form marks it as damaged.
            lossy = column.is_finite() & (column.abs() >= 2**53)
            text = text.str.strip_suffix(".0").set(lossy.fill_null(False), "9E+15")
        columns.append(text)
    return pl.DataFrame(columns)


def numbered(frame: pl.DataFrame, first: int) -> pl.DataFrame:
    return frame.with_columns(pl.int_range(first, first + frame.height).alias(ROW))


class _Unpacked(io.RawIOBase):
    """Refuses a stream that grows far beyond what real data does."""

    def __init__(self, stream: Any, packed_bytes: int, label: str) -> None:
        self.stream, self.label = stream, label
        self.left = FREE_EXPANSION_BYTES + MAX_EXPANSION * packed_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        n_bytes = self.stream.readinto(buffer)
        self.left -= n_bytes
        if self.left < 0:
            raise InputError(
                f"{self.label}: it unpacks to more than {MAX_EXPANSION} times its size, which real tables do not. "
                "If it is right, unpack it yourself."
            )
        return int(n_bytes)


@contextmanager
def open_text(path: Path, label: str, encoding: str) -> Iterator[io.TextIOWrapper]:
    """A file's text, unpacked, with every line ending as a newline."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            guarded = io.BufferedReader(_Unpacked(stream, path.stat().st_size, label))
            yield io.TextIOWrapper(guarded, encoding="utf-8-sig" if squash(encoding) == "utf8" else encoding)
    except UnicodeError:
        raise InputError(
            f"{label}: its text is not in the encoding {encoding}. Save it as UTF-8, or set extracts.encoding in "
            "study.yaml (Windows often uses cp1252, and Excel's Unicode Text is utf-16)."
        ) from None
    except PermissionError:
        raise InputError(f"{label}: you have no permission to read it.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        raise InputError(f"{label}: it is cut short, or is not what its name ends in. Copy it again.") from None
