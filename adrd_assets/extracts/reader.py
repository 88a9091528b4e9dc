"""Streams one table of one extract as typed batches."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.extracts.clean import DATES, clean_batch, split_code_lists
from adrd_assets.extracts.dates import Cells, DateReader
from adrd_assets.extracts.feeds import Lookup, read_feed, read_lookup
from adrd_assets.extracts.inventory import Inventory, Source
from adrd_assets.extracts.places import Place
from adrd_assets.extracts.sources.base import ROW
from adrd_assets.progress import track
from adrd_assets.settings.extracts import Reading


@dataclass
class Reader:
    inventory: Inventory
    settings: Reading
    lookups: dict[tuple[Lookup, Place], pl.DataFrame] = field(default_factory=dict)

    def batches(self, sources: list[Source]) -> Iterator[tuple[Source, pl.DataFrame]]:
        """What `clean_batch` makes of each batch. `sources` are the parts of one table in one extract."""
        dates = DateReader(self.settings, partial(self._survey, sources))
        sexes: set[str] = set()
        decimal = self.settings.decimal
        wanted = {lookup for source in sources if source.feed for lookup in source.feed.lookups}
        self.lookups = {key: table for key, table in self.lookups.items() if key[0] in wanted}
        for source in sources:
            is_mapped = source.feed is not None and source.feed.format == "mapped"
            for text in track(self._text(source), f"Reading {source.sheet.label}"):
                batch = split_code_lists(text) if source.table == "diagnoses" else text
                if source.table == "patients":
                    sexes |= set(batch["sex"].cast(pl.String).str.strip_suffix(".0").unique())
                read_dates = partial(_read_dates, dates, source, batch[ROW])
                yield source, clean_batch(source.table, batch, read_dates, decimal=decimal, is_mapped=is_mapped)
        if "0" in sexes and "1" in sexes and "2" not in sexes:
            raise InputError(
                f"{sources[0].sheet.label}, column {_column(sources[0], 'sex')}: sex is coded as zero and one, which "
                "can mean either. Say which is which in study.yaml under extracts.tables.patients.values.sex."
            )

    def _text(self, source: Source) -> Iterator[pl.DataFrame]:
        assert source.feed
        return read_feed(source.feed, source.sheet, partial(self._look_up, source.extract))

    def _look_up(self, extract: Place, lookup: Lookup) -> pl.DataFrame:
        key = lookup, extract if lookup.is_required else ()
        if key not in self.lookups:
            self.lookups[key] = read_lookup(lookup, self.inventory.looked_up(lookup, extract))
        return self.lookups[key]

    def _survey(self, sources: list[Source]) -> Iterator[Cells]:
        for source in [source for source in sources if source.feed and not source.feed.date_format]:
            for batch in self._text(source):
                for name in set(DATES) & set(batch.columns):
                    yield source.sheet.label, name, batch.select(ROW, text=pl.col(name).cast(pl.String))


def _column(source: Source, name: str) -> str:
    return source.feed.source_of(name, source.sheet) if source.feed else name


def _read_dates(dates: DateReader, source: Source, rows: pl.Series, name: str, text: pl.Series) -> pl.Series:
    cells = source.sheet.label, _column(source, name), pl.DataFrame({ROW: rows, "text": text})
    return dates.read(cells, is_birth=name == "birth_date", pattern=source.feed.date_format if source.feed else None)
