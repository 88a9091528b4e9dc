"""CSV and its kin, streamed through Arrow's parser."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv as arrow_csv

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons
from adrd_assets.extracts.sources import base
from adrd_assets.extracts.sources.base import BROKEN, ROW, Sheet

SEPARATORS = ",\t;|^~: "
SAMPLE_CHARS = 1 << 20

csv.field_size_limit(max(csv.field_size_limit(), base.MAX_ROW_BYTES))


class Layout(NamedTuple):
    separator: str
    header_row: int
    header: list[str]
    width: int


class _Utf8(io.RawIOBase):
    """Hands decoded text to Arrow, counting its lines."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self.text, self.n_lines, self.pending = text, 0, b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if len(self.pending) < size:
            text = self.text.read(size - len(self.pending))
            if len(text) < size - len(self.pending) and text and not text.endswith("\n"):
                text += "\n"
            self.n_lines += text.count("\n")
            self.pending += text.encode()
        data, self.pending = self.pending[:size], self.pending[size:]
        return data


@dataclass(eq=False)
class DelimitedSheet(Sheet):
    path: Path
    encoding: str
    known: frozenset[str]

    @property
    def header(self) -> list[str]:
        return self.layout.header

    @cached_property
    def layout(self) -> Layout:
        with base.open_text(self.path, self.label, self.encoding) as text:
            sample = text.read(SAMPLE_CHARS)
            if "\0" in sample[:6]:
                raise UnicodeError
        if len(sample) == SAMPLE_CHARS and "\n" not in sample:
            raise InputError(f"{self.label}, row 1: it is too long to be a header. Export only the columns needed.")
        layouts = [layout for separator in SEPARATORS if (layout := self._try(sample, separator))]
        return max(layouts, key=self._fit, default=Layout(",", 0, [], 0))

    def _fit(self, layout: Layout) -> tuple[int, int]:
        is_usual = layout.separator in SEPARATORS[:4]
        return base.count_known(layout.header, self.known), len(layout.header) * is_usual

    def _try(self, sample: str, separator: str) -> Layout | None:
        if separator not in sample and separator != ",":
            return None
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(csv.reader(io.StringIO(sample), delimiter=separator), base.HEADER_ROWS))
        if not any(cell.strip() for row in rows for cell in row):
            return None
        at = base.find_header(rows, self.known)
        # Where every row ends in a separator, that wider shape is the one to parse quickly.
        usual = Counter(len(row) for row in rows[at + 1 :] if row).most_common(1)
        return Layout(separator, at, rows[at], max(len(rows[at]), min(usual[0][0], base.MAX_COLUMNS) if usual else 0))

    @property
    def _is_quoted(self) -> bool:
        # OMOP's vocabulary downloads are tab-separated and unquoted, with quotation marks inside names.
        is_vocabulary = self.layout.separator == "\t" and re.match("(?i)concept", self.names[0])
        return not is_vocabulary

    def _read(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        layout = self.layout
        names = [str(position) for position in range(layout.width)]
        spare = names[len(layout.header) :]
        overflows = pl.any_horizontal(pl.lit(False), *(pl.col(name).str.strip_chars() != "" for name in spare))
        wanted = sorted({*map(str, positions.values()), *spare}) or names[:1]
        for batch in self._parse(names, wanted):
            yield batch.select(
                ROW,
                pl.when(overflows).then(pl.lit(reasons.TOO_MANY_CELLS)).otherwise(BROKEN).alias(BROKEN),
                *(pl.col(str(position)).alias(name) for name, position in positions.items()),
            )

    def _parse(self, names: list[str], wanted: list[str]) -> Iterator[pl.DataFrame]:
        ragged: list[tuple[int, str]] = []
        first = self.layout.header_row + 2
        n_rows, held = 0, []

        def set_aside(row: Any) -> str:
            ragged.append((row.number - 1, row.text))
            return "skip"

        with base.open_text(self.path, self.label, self.encoding) as text:
            for _ in islice(csv.reader(text, delimiter=self.layout.separator), first - 1):
                pass
            stream = _Utf8(text)
            try:
                for block in self._open(stream, names, wanted, set_aside):
                    # Arrow may have parsed ahead, so only some of the ragged rows lie within this block.
                    skipped = np.array([number for number, _ in ragged], dtype=np.int64)
                    numbers = np.arange(n_rows, n_rows + block.num_rows + len(skipped))
                    numbers = numbers[~np.isin(numbers, skipped)][: block.num_rows]
                    n_rows = int(numbers[-1]) + 1 if len(numbers) else n_rows
                    n_within = int(np.searchsorted(skipped, n_rows))
                    frame = pl.DataFrame(block).with_columns(pl.Series(ROW, numbers + first))
                    held.append(frame.with_columns(pl.lit(None, pl.String).alias(BROKEN)))
                    held.append(self._mend(ragged[:n_within], wanted, first))
                    del ragged[:n_within]
                    if sum(part.estimated_size() for part in held) > base.BATCH_BYTES // 2:
                        yield pl.concat(held)
                        held = []
            except pa.ArrowException:
                if stream.n_lines or stream.pending or text.read(1):
                    self._check_quotes()
                    raise InputError(
                        f"{self.label}, after row {n_rows + first - 1}: a row is longer than "
                        f"{base.MAX_ROW_BYTES >> 20} MB. Shorten it, or close the quotation mark that it leaves open."
                    ) from None
        if stream.n_lines != n_rows + len(ragged) or ragged:
            self._check_quotes()
        yield pl.concat([*held, self._mend(ragged, wanted, first)])

    def _open(self, stream: _Utf8, names: list[str], wanted: list[str], set_aside: Any) -> Any:
        return arrow_csv.open_csv(
            stream,
            arrow_csv.ReadOptions(column_names=names, block_size=base.MAX_ROW_BYTES, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=self.layout.separator,
                quote_char='"' if self._is_quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
            ),
        )

    def _mend(self, ragged: list[tuple[int, str]], wanted: list[str], first: int) -> pl.DataFrame:
        """Rows of another width: empty cells at the end may be left off or added, but filled ones may not."""
        rows = []
        for number, line in ragged:
            cells: list[str] = []
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=self.layout.separator, skipinitialspace=True), [])
            is_broken = not cells or any(cell.strip() for cell in cells[len(self.header) :])
            picked = [cells[int(name)] if int(name) < len(cells) else None for name in wanted]
            rows.append((*picked, number + first, reasons.TOO_MANY_CELLS if is_broken else None))
        schema = dict.fromkeys(wanted, pl.String) | {ROW: pl.Int64, BROKEN: pl.String}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def _check_quotes(self) -> None:
        """Arrow lets a stray quotation mark swallow the rows after it, so cells that span lines are checked."""
        if not self._is_quoted:
            return
        with base.open_text(self.path, self.label, self.encoding) as text:
            lines = iter(lambda: text.readline(base.MAX_ROW_BYTES), "")
            reader = csv.reader(lines, delimiter=self.layout.separator, strict=True)
            row = 0
            while True:
                row, line = row + 1, reader.line_num
                try:
                    if next(reader, None) is None:
                        return
                except csv.Error as error:
                    if reader.line_num > line + 1 or "expected after" not in str(error):
                        raise InputError(
                            f"{self.label}, row {row}: a quotation mark opens a cell and is not closed within "
                            f"{base.MAX_ROW_BYTES >> 20} MB. Close it, and double any quotation mark inside a cell."
                        ) from None
