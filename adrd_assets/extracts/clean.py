"""From a batch of text to typed rows, each with the reason why it cannot be used, if there is one."""

from collections.abc import Callable
from datetime import date
from functools import reduce

import polars as pl

from adrd_assets.extracts import reasons, values
from adrd_assets.extracts.feeds import N_FILLED
from adrd_assets.extracts.sources.base import BROKEN, ROW
from adrd_assets.settings.extracts import COLUMNS

DATES = ("date", "birth_date", "death_date", "end_date")
NUMBERS = ("birth_year", "age_of_onset", "value", "line")
REQUIRED = ("patient_id", "date", "note_id", "scan_id", "test")
DISPENSABLE = ("age_of_onset", "end_date")
"""A row is worth keeping without these. It is not without a date of death, which would bring a patient to life."""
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
    table: str,
    batch: pl.DataFrame,
    read_dates: Callable[[str, pl.Series], pl.Series],
    *,
    decimal: str | None,
    is_mapped: bool,
) -> pl.DataFrame:
    """The table's columns typed, with ROW, and `reason` and `column` for each row's first fault."""
    faults: list[Fault] = []
    typed = {}
    for name in COLUMNS[table]:
        text = batch[name].cast(pl.String)
        text = text if name == "text" or not text.count() else values.plain_letters(text)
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
        is_unreadable = reduce(
            pl.Series.__or__,
            (is_bad.fill_null(False) for is_bad, why, _ in faults if why != reasons.NO_VALUE),
            is_empty & False,
        )
        # An empty row needs no date. But in notes it may be the rest of a note whose line breaks were not quoted.
        at = len(faults) if table == "notes" else 0
        faults.insert(at, (is_empty & ~is_unreadable.fill_null(False), reasons.NO_CONTENT, CONTENT[table][0]))
    if is_mapped and table != "notes":
        # A wide export has rows for other forms, in which none of this table's cells is filled.
        faults.insert(0, (batch[N_FILLED] == 1, reasons.NO_CONTENT, None))
    elif table != "deaths":
        faults.insert(0, ((batch[N_FILLED] == 1) | rows["patient_id"].is_in(values.TOTALS), reasons.STRAY, None))
    return _mark(rows.with_columns(batch[ROW]), batch[BROKEN], [fault for fault in faults if fault[0].any()])


def _mark(rows: pl.DataFrame, broken: pl.Series, faults: list[Fault]) -> pl.DataFrame:
    slight = [(is_bad, reasons.VALUE_ONLY, name) for is_bad, _, name in faults if name and name in DISPENSABLE]
    for is_bad, _, name in slight:
        rows = rows.with_columns(pl.when(~is_bad.fill_null(False)).then(name).alias(name))
    found = [*(fault for fault in faults if fault[2] not in DISPENSABLE), *slight]
    reason = pl.coalesce(pl.lit(broken), *(pl.when(is_bad).then(pl.lit(why)) for is_bad, why, _ in found))
    column = pl.when(broken.is_not_null()).then(pl.lit(None, pl.String))
    for is_bad, _, at in found:
        column = column.when(is_bad).then(pl.lit(at, pl.String))  # type: ignore[assignment]
    return rows.with_columns(reason=reason, column=column)


def split_code_lists(batch: pl.DataFrame) -> pl.DataFrame:
    """A row for each code of a cell such as `G30.9, F02.80`; but 331,82 and 26,929,004 are one code each."""
    code = pl.col("code").cast(pl.String)
    if not batch.select(code.str.contains("[,;|]").any()).item():
        return batch
    is_list = code.str.contains(r"^(?:[A-Z\d]\d[\w.]+\s*[,;|]\s*)+[A-Z\d]\d[\w.]+$")
    is_number = code.str.contains(r"^\d{1,3}(?:,\d{3})+$|^\d{3},\d{6,}$")
    codes = pl.when(is_list & ~is_number).then(code.str.extract_all(r"[\w.]+")).otherwise(pl.concat_list(code))
    return batch.with_columns(code=codes).explode("code")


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
        is_placeholder = (days <= date(1900, 1, 1)).fill_null(False)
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
        return text.str.replace_all("\r\n?", "\n").str.replace_all("\xa0", " ", literal=True)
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
