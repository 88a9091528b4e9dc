"""Parquet files and workbooks."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import fastexcel
import polars as pl
import pyarrow.parquet as pq

from adrd_assets.errors import InputError
from adrd_assets.extracts.sources import base
from adrd_assets.extracts.sources.base import Sheet


@contextmanager
def _opened_as(kind: str, label: str) -> Iterator[None]:
    """These parsers fail in many ways, some by a Rust panic, and their messages may quote a cell."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException:
        raise InputError(
            f"{label}: it cannot be opened as {kind}. Export it again with no password, or remove it."
        ) from None


@dataclass(eq=False)
class ParquetSheet(Sheet):
    path: Path

    @cached_property
    def header(self) -> list[str]:
        with _opened_as("Parquet", self.label):
            return list(pq.read_schema(self.path).names)

    def _read(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        with _opened_as("Parquet", self.label), pq.ParquetFile(self.path) as file:
            meta = file.metadata
            n_bytes = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
            if n_bytes > base.FREE_EXPANSION_BYTES + base.MAX_EXPANSION * self.path.stat().st_size:
                raise InputError(f"{self.label}: it unpacks to more than {base.MAX_EXPANSION} times its size.")
            size = min(500_000, 1 + base.BATCH_BYTES * meta.num_rows // max(n_bytes, 1))
            own = {name: self.header[position] for name, position in positions.items()}
            first = 1
            for block in file.iter_batches(size, columns=sorted(set(own.values()))):
                block.validate(full=True)
                frame = pl.DataFrame({name: pl.Series(block[column]) for name, column in own.items()})
                yield base.numbered(base.as_text(frame, self.label), first)
                first += block.num_rows


@dataclass(eq=False)
class WorkbookSheet(Sheet):
    path: Path
    position: int
    known: frozenset[str]

    N_OWN_NAMES = 2

    def _load(self, n_rows: int | None = None) -> pl.DataFrame:
        with _opened_as("a workbook", self.label):
            book = fastexcel.read_excel(self.path)
            sheet = book.load_sheet(self.position, header_row=None, skip_rows=0, n_rows=n_rows, dtypes="string")
            return sheet.to_polars()

    @cached_property
    def _top(self) -> tuple[int, list[str]]:
        rows = self._load(base.HEADER_ROWS).rows()
        at = base.find_header(rows, self.known) if rows else 0
        return at, [cell or "" for cell in rows[at]] if rows else []

    @property
    def header(self) -> list[str]:
        return self._top[1]

    def _read(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        skipped = self._top[0] + 1
        cells = self._load().slice(skipped).select(pl.nth(at).alias(name) for name, at in positions.items())
        for name, at in positions.items():
            is_long = cells[name].str.contains(r"^\d{16,}$").fill_null(False)
            # A workbook keeps 15 digits of a number; the exponent form marks the cell as damaged.
            if is_long.any() and self._holds_numbers(at):
                cells = cells.with_columns(cells[name].set(is_long, "9E+15"))
        yield base.numbered(cells, skipped + 1)

    def _holds_numbers(self, position: int) -> bool:
        with _opened_as("a workbook", self.label):
            sheet = fastexcel.read_excel(self.path).load_sheet(
                self.position, header_row=None, skip_rows=self._top[0] + 1
            )
            return sheet.selected_columns[position].dtype in ("int", "float")


def list_worksheets(path: Path, label: str) -> list[str]:
    """A workbook's sheet names. It is read whole into memory, so its size is checked first."""
    with _opened_as("a workbook", label):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                allowed = base.FREE_EXPANSION_BYTES + base.MAX_EXPANSION * path.stat().st_size
                is_large = sum(part.file_size for part in archive.infolist()) > min(allowed, base.MAX_WORKBOOK_BYTES)
                sheets = [name for name in archive.namelist() if re.match(r"xl/worksheets/[^/]+\.xml$", name)]
                if is_large or any(_cells(archive, name) > base.MAX_WORKBOOK_CELLS for name in sheets):
                    raise InputError(f"{label}: it unpacks to more than a workbook may hold. Export it as CSV.")
        return list(fastexcel.read_excel(path).sheet_names)


def _cells(archive: zipfile.ZipFile, name: str) -> int:
    with archive.open(name) as part:
        corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
    if not corner:
        return 0
    return int(corner[2]) * sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
