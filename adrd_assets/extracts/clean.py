"""From a batch of text to typed rows, each with the reason why it cannot be used, if there is one."""

from collections.abc import Callable
from functools import reduce

import polars as pl

from adrd_assets.extracts import reasons, values
from adrd_assets.extracts.feeds import N_FILLED
from adrd_assets.extracts.sources.base import BROKEN, ROW
from adrd_assets.settings.extracts import COLUMNS

DATES = ("date", "birth_date", "death_date", "end_date")
NUMBERS = ("birth_year", "age_of_onset", "value", "line")
REQUIRED = ("patient_id", "date", "note_id", "scan_id", "test")
CONTENT = {
    "diagnoses": ("code", "name"),
    "medications": ("code", "name"),
    "notes": ("text",),
    "scores": ("value",),
    "events": ("event",),
    "deaths": ("death_date",),
}
NO_DATE = r"^(?:9999|2999|4000|0000|0001|1753|1899-12-3|1900-01-01$|0$|00?[/.-]00?[/.-]|\d\d[/.-]\d\d[/.-]9999)"
"""What warehouses write for a death or an end that has not come."""
DESTROYED = values.ROUNDED + r"|^\d{4}-\d\d-\d\d|^\d\d?-[A-Z][a-z]{2}$|^\d\d?/\d\d?/\d{2,4}$"

Fault = tuple[pl.Series, str, str | None]
"""Which rows, why, and in which column."""


def clean_batch(
    table: str, batch: pl.DataFrame, read_dates: Callable[[str, pl.Series], pl.Series], *, decimal: str | None
) -> pl.DataFrame:
    """The table's columns typed, with ROW, and `reason` and `column` for each row's first fault."""
    faults: list[Fault] = []
    typed = {}
    for name in COLUMNS[table]:
        text = batch[name].cast(pl.String)
        if name in DATES:
            typed[name], text = _read_dates(name, text, read_dates, faults)
        elif name in NUMBERS:
            typed[name] = _read_numbers(name, text, decimal, faults)
        else:
            typed[name] = text = _read_words(name, text, faults)
        if name in REQUIRED:
            faults.append((text.is_null(), reasons.NO_VALUE, name))
    rows = pl.DataFrame(typed)
    if table == "patients":
        rows = _complete_patients(rows, batch["birth_date"].cast(pl.String), faults)
    if table == "scores":
        is_odd = rows["test"].is_in(list(values.TESTS)) & ~rows["value"].is_between(0, 30)
        faults.append((is_odd, reasons.OUT_OF_RANGE, "value"))
    if table in CONTENT:
        is_empty = reduce(pl.Series.__and__, (rows[name].is_null() for name in CONTENT[table]))
        is_unreadable = reduce(pl.Series.__or__, (f[0] for f in faults if f[2] in CONTENT[table]), is_empty & False)
        faults.insert(0, (is_empty & ~is_unreadable.fill_null(False), reasons.NO_CONTENT, CONTENT[table][0]))
    if table != "deaths":
        faults.insert(0, (batch[N_FILLED] == 1, reasons.STRAY, None))
    found = [fault for fault in faults if fault[0].any()]
    reason = pl.coalesce(pl.lit(batch[BROKEN]), *(pl.when(is_bad).then(pl.lit(why)) for is_bad, why, _ in found))
    column = pl.when(batch[BROKEN].is_not_null()).then(pl.lit(None, pl.String))
    for is_bad, _, at in found:
        column = column.when(is_bad).then(pl.lit(at, pl.String))  # type: ignore[assignment]
    return rows.with_columns(batch[ROW], reason=reason, column=column)


def _without(text: pl.Series, is_blank: Callable[[pl.Series], pl.Series]) -> pl.Series:
    words = text.drop_nulls().unique()
    blanks = words.filter(is_blank(words))
    return text.set(text.is_in(blanks.implode()).fill_null(False), None) if len(blanks) else text


def _not_known(words: pl.Series) -> pl.Series:
    return words.str.to_lowercase().is_in(values.NOT_KNOWN)


def _read_dates(
    name: str, text: pl.Series, read_dates: Callable[[str, pl.Series], pl.Series], faults: list[Fault]
) -> tuple[pl.Series, pl.Series]:
    if name != "date":
        text = _without(text, lambda words: _not_known(words) | words.str.contains(NO_DATE) & (name != "birth_date"))
    if name == "birth_date":
        text = _without(text, lambda words: words.str.contains(r"^(?:1[89]|2[0-2])\d\d$|^0000"))
    days = read_dates(name, text)
    faults.append((text.is_not_null() & days.is_null(), reasons.BAD_DATE, name))
    if name != "birth_date":
        is_placeholder = (days <= pl.Series([pl.select(pl.date(1900, 1, 1)).item()])).fill_null(False)
        if name == "date":
            faults.append((is_placeholder, reasons.OUT_OF_RANGE, name))
        days = days.set(is_placeholder, None)
    return days, text


def _read_numbers(name: str, text: pl.Series, decimal: str | None, faults: list[Fault]) -> pl.Series:
    text = _without(text, _not_known)
    bare = text.str.replace(r"\s*(?:/|out of)\s*30$", "") if name == "value" else text
    if name == "birth_year":
        bare = text.str.replace(r"^([12])[.,](\d{3})([.,]0+)?$", "${1}${2}")
    number = bare.to_frame("text").select(values.read_number(pl.col("text"), decimal)).to_series()
    faults.append((text.is_not_null() & number.is_null(), reasons.BAD_NUMBER, name))
    if name == "birth_year":
        faults.append((~number.is_between(1800, 2299) | (number != number.round()), reasons.OUT_OF_RANGE, name))
        return number.cast(pl.Int64, strict=False)
    if name == "age_of_onset":
        faults.append((~number.is_between(0, 125), reasons.OUT_OF_RANGE, name))
    return number


def _read_words(name: str, text: pl.Series, faults: list[Fault]) -> pl.Series:
    if text.null_count() == len(text):
        return text
    if name == "text":
        return text.str.replace_all("\r\n?", "\n")
    if name.endswith("_id") or name == "code":
        if text.str.contains(r"""^[="']""").any():
            text = text.to_frame("text").select(values.unwrap(pl.col("text"))).to_series()
        if name == "code":
            faults.append((text.str.contains(DESTROYED), reasons.DAMAGED_CODE, name))
            return text
        faults.append((text.str.contains(values.ROUNDED), reasons.DAMAGED_ID, name))
        # A whole number that went through a column of floats.
        return text.str.replace(r"^(\d+)\.0$", "${1}") if text.str.ends_with(".0").any() else text
    if name == "sex":
        sexes = values.per_distinct(text, values.name_sex)
        faults.append((text.is_not_null() & sexes.is_null(), reasons.BAD_SEX, name))
        return sexes
    if name in ("test", "event"):
        patterns = values.TESTS if name == "test" else {"care_home": values.CARE_HOME}
        return values.per_distinct(text, lambda word: values.match_name(word, patterns) or word)
    return text


def _complete_patients(rows: pl.DataFrame, birth_text: pl.Series, faults: list[Fault]) -> pl.DataFrame:
    bare_year = birth_text.str.extract(r"^((?:1[89]|2[0-2])\d\d)$").cast(pl.Int64)
    rows = rows.with_columns(birth_year=pl.coalesce(pl.col("birth_date").dt.year(), "birth_year", pl.lit(bare_year)))
    faults.append((rows["death_date"].dt.year() < rows["birth_year"], reasons.OUT_OF_RANGE, "death_date"))
    return rows
