"""Dates in their usual spellings. Each distinct spelling is parsed once, so that size costs little."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.extracts.sources.base import ROW
from adrd_assets.settings.extracts import Reading

MONTH_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTHS = {name[:length]: number for number, name in enumerate(MONTH_NAMES, 1) for length in (3, 4, 9)}
EPOCHS = {"excel": date(1899, 12, 30), "sas": date(1960, 1, 1)}
LATEST_SAS_DAY = 30_000
TIME = r"(?i)(?:T|[\s,:_]+(?:at )?)\d{1,2}:\d\d.*$|T\d{4,6}Z?$|\s+\d\d\.\d\d\.\d\d.*$"
NUMERIC = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)\.?", re.ASCII)
DAY_NUMBER = re.compile(r"(-?\d{5}|[3-9]\d{3})(?:[.,]\d+)?", re.ASCII)
YEAR_FIRST = re.compile(r"(\d{4})\D{1,2}(\d{1,2})(?:\D{1,2}(\d{1,2}))?[.日Z]?(?:[+-]\d\d:\d\d)?", re.ASCII)
COMPACT = re.compile(r"((?:1[89]|2[0-2])\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?:\.0+)?", re.ASCII)
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")

Cells = tuple[str, str, pl.DataFrame]
"""A sheet's label, a column's name, and a batch with ROW and `text`."""


def without_time(text: pl.Series) -> pl.Series:
    return text.str.replace(TIME, "") if (text.str.len_bytes() > 10).any() else text


@dataclass
class DateReader:
    """Reads the dates of one table of one extract, which must all follow one convention."""

    settings: Reading
    survey: Callable[[], Iterable[Cells]]
    """Goes through all the table's dates again. Called only if one of them is ambiguous by itself."""
    seen: dict[tuple[bool, str | None], dict[str, date | None]] = field(default_factory=dict)

    def read(self, cells: Cells, *, is_birth: bool = False, pattern: str | None = None) -> pl.Series:
        label, column, batch = cells
        text = batch["text"] if pattern and pattern not in EPOCHS else without_time(batch["text"])
        if pattern is None:
            days = text.str.to_date("%Y-%m-%d", strict=False, cache=False)
            is_iso = days.is_between(date(1800, 1, 1), date(2299, 12, 31)).fill_null(False)
            if is_iso.sum() == text.count():
                return days
        seen = self.seen.setdefault((is_birth, pattern), {})
        spellings = text.drop_nulls().unique(maintain_order=True)
        for spelling in spellings:
            if spelling not in seen:
                try:
                    seen[spelling] = self._parse(spelling, is_birth, pattern)
                except _Ambiguous as doubt:
                    row = batch[ROW].filter(text == spelling)[0]
                    raise InputError(f"{label}, column {column}, row {row}: {doubt}") from None
        days = pl.Series([seen[spelling] for spelling in spellings], dtype=pl.Date)
        return text.replace_strict(spellings, days, default=None, return_dtype=pl.Date).cast(pl.Date)

    def _parse(self, text: str, is_birth: bool, pattern: str | None) -> date | None:
        try:
            if pattern and pattern not in EPOCHS:
                day = self._by_pattern(text, is_birth, pattern)
            elif pattern and re.fullmatch(r"-?\d{1,6}([.,]\d+)?", text):
                day = EPOCHS[pattern] + timedelta(int(re.split("[.,]", text)[0]))
            else:
                day = self._by_shape(text, is_birth)
        except (ValueError, KeyError, OverflowError, re.error):
            return None
        return day if 1800 <= day.year < 2300 else None

    def _by_pattern(self, text: str, is_birth: bool, pattern: str) -> date:
        day = datetime.strptime(text if "%M" in pattern else re.sub(TIME, "", text), pattern).date()
        return day.replace(year=self._year(f"{day:%y}", is_birth)) if "%y" in pattern else day

    def _by_shape(self, text: str, is_birth: bool) -> date:
        if found := COMPACT.fullmatch(text):
            return date(*map(int, found.groups()))
        if (found := YEAR_FIRST.fullmatch(text)) and int(found[1]) < 2300:
            return date(int(found[1]), int(found[2]), int(found[3] or 15))
        if found := DAY_NUMBER.fullmatch(text):
            return EPOCHS[self._epoch] + timedelta(int(found[1]))
        if found := NUMERIC.fullmatch(text):
            first, second, last = found.groups()
            order = "dmy" if int(first) == int(second) and len(last) == 4 else self._order
            if order == "ymd":
                return date(self._year(first, is_birth), int(second), int(last))
            day, month = (first, second) if order == "dmy" else (second, first)
            return date(self._year(last, is_birth), int(month), int(day))
        words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b| of\b", "", WEEKDAY.sub("", text.lower())))
        (name,) = (word for word in words if word.isalpha())
        day, year = (word for word in words if word.isdigit())
        day, year = (year, day) if len(day) == 4 else (day, year)
        return date(self._year(year, is_birth), MONTHS[name], int(day))

    def _year(self, digits: str, is_birth: bool) -> int:
        if len(digits) != 2:
            return int(digits)
        if 2000 + int(digits) > date.today().year + (not is_birth):
            return 1900 + int(digits)
        if is_birth and self.settings.birth_century is None:
            raise _Ambiguous(
                "the year of birth has two digits and could be in either century. Write four digits, or set "
                "extracts.birth_century in study.yaml to 1900 or 2000."
            )
        return ((is_birth and self.settings.birth_century) or 2000) + int(digits)

    @cached_property
    def _spellings(self) -> set[str]:
        return {text for _, _, batch in self.survey() for text in without_time(batch["text"]).drop_nulls().unique()}

    @cached_property
    def _order(self) -> str:
        if self.settings.date_order:
            return self.settings.date_order
        dates = [found for text in self._spellings if (found := NUMERIC.fullmatch(text))]
        pairs = {(int(found[1]), int(found[2])) for found in dates}
        is_dmy = any(second <= 12 < first <= 31 for first, second in pairs)
        is_mdy = any(first <= 12 < second <= 31 for first, second in pairs)
        # 24-03-15 may start with its year, unless some date's last part is no day.
        may_be_ymd = is_dmy and all(len(found[3]) == 2 and 1 <= int(found[3]) <= 31 for found in dates)
        if is_dmy != is_mdy and not may_be_ymd:
            return "dmy" if is_dmy else "mdy"
        doubt = "some dates put the day first and some the month" if is_dmy and is_mdy else None
        raise _Ambiguous(
            f"{doubt or 'day, month and year cannot be told apart'}. Set extracts.date_order in study.yaml to dmy "
            "(day first), mdy (month first) or ymd, or write dates as YYYY-MM-DD."
        )

    @cached_property
    def _epoch(self) -> str:
        if self.settings.day_numbers:
            return self.settings.day_numbers
        numbers = [int(found[1]) for text in self._spellings if (found := DAY_NUMBER.fullmatch(text))]
        if 2 * len(numbers) < len(self._spellings):
            raise ValueError("a slip among written dates, not a day number")
        if LATEST_SAS_DAY < max(numbers) < 60_000:
            return "excel"
        raise _Ambiguous(
            "the dates are day numbers. Set extracts.day_numbers in study.yaml to excel or sas, or write dates as "
            "YYYY-MM-DD."
        )


class _Ambiguous(Exception):
    """A spelling with two readings; the text says which setting settles it."""
