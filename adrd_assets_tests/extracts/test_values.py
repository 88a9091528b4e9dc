"""Dates, numbers, sexes, test names and damaged codes."""

from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.errors import InputError
from adrd_assets.extracts import damage, reasons, values
from adrd_assets.extracts.dates import DateReader
from adrd_assets.extracts.sources.base import numbered
from adrd_assets.settings.extracts import Reading


def read_dates(texts, *, is_birth=False, pattern=None, **options):
    cells = "file", "date", numbered(pl.DataFrame({"text": texts}), 2)
    return DateReader(Reading(**options), lambda: [cells]).read(cells, is_birth=is_birth, pattern=pattern).to_list()


SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:59:59.123-05:00", "%Y-%m-%d 00:00:00", "%Y%m%d0830"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%Y 1:05 PM", "%d-%m-%Y 13:05", "%m/%d/%y"),
    *("%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%d%b%Y", "%d%b%Y:00:00:00", "%A, %B %d, %Y", "%Y-%b-%d"),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.dates(date(1970, 1, 1), date(2025, 12, 31)), max_size=5), st.sampled_from(SPELLINGS))
def test_dates_come_back_from_any_spelling(days, spelling):
    days = [*days, date(2021, 3, 25)]
    assert read_dates([day.strftime(spelling) for day in days]) == days


@pytest.mark.parametrize(
    ("texts", "options", "setting", "value", "first"),
    [
        (["01/02/2024", "03/04/2024"], {}, "date_order", "dmy", date(2024, 2, 1)),
        (["01/02/2024", "13/04/2024", "04/13/2024"], {}, "date_order", "mdy", date(2024, 1, 2)),
        (["21-03-15"], {}, "date_order", "ymd", date(2021, 3, 15)),
        (["21915"], {}, "day_numbers", "sas", date(2020, 1, 1)),
        (["03-Jan-21"], {"is_birth": True}, "birth_century", 1900, date(1921, 1, 3)),
    ],
)
def test_an_ambiguous_date_is_never_guessed(texts, options, setting, value, first):
    with pytest.raises(InputError, match=rf"file, column date, row 2: .*extracts\.{setting}"):
        read_dates(texts, **options)
    assert read_dates(texts, **options, **{setting: value})[0] == first


def test_dates_that_need_no_setting():
    assert read_dates(["43831", "43832.5"]) == [date(2020, 1, 1), date(2020, 1, 2)]
    assert read_dates(["01/01/1940", "03-Jan-65"], is_birth=True) == [date(1940, 1, 1), date(1965, 1, 3)]
    assert read_dates(["02012020"], pattern="%d%m%Y") == [date(2020, 1, 2)]
    assert read_dates(["2020-02-30", "9999-12-31", "soon", "2020", None]) == [None] * 5


def test_one_part_settles_the_date_order_of_the_others(read):
    head = "patient_id,date,code\n8,"
    tables = read({"diagnoses_1.csv": head + "01/02/2020,I10\n", "diagnoses_2.csv": head + "25/12/2020,I10\n"})
    assert tables["diagnoses"]["date"].to_list() == [date(2020, 2, 1), date(2020, 12, 25)]


@pytest.mark.parametrize(
    ("text", "decimal", "number"),
    [
        *[(text, None, 1234.5) for text in ("1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1.2345e3")],
        *[("1,234", None, None), ("1,234", ",", 1.234), ("1,234", ".", 1234), ("1.234", ",", 1234)],
        *[("0,125", None, 0.125), ("1,234,567", None, 1234567), ("1.234.567", None, 1234567)],
        *[("inf", None, None), ("about 3", None, None), ("1,2,3", None, None)],
    ],
)
def test_numbers(text, decimal, number):
    assert pl.select(values.read_number(pl.lit(text), decimal)).item() == number


def test_patients_cells(read):
    rows = ["007,1940,2,9999-12-31,None,>89", "8,1935-06-01,Male,N/A,never,70", "9,NULL,U,2020-01-31,,unknown"]
    text = "patient_id,birth_date,sex,death_date,smoking,age_of_onset\n" + "\n".join(rows)
    tables = read({"patients.csv": text}, max_rejected_share=0.5)
    assert tables["patients"].select("birth_year", "sex", "death_date", "smoking", "age_of_onset").rows() == [
        (1940, "female", None, "None", None),
        (1935, "male", None, "never", 70),
        (None, "unknown", date(2020, 1, 31), None, None),
    ]
    assert tables["rejects"].select("row", "column", "reason").rows() == [(2, "age_of_onset", reasons.VALUE_ONLY)]


def test_sex_as_zero_and_one_needs_its_codes(read):
    files = {"patients.csv": "patient_id,birth_year,sex\n007,1940,0\n8,1935,1\n"}
    with pytest.raises(InputError, match=r"values\.sex"):
        read(files)
    tables = read(files, tables={"patients": {"values": {"sex": {0: "male", 1: "female"}}}})
    assert tables["patients"]["sex"].to_list() == ["male", "female"]


def test_names_of_tests_and_events(read):
    tests = ["mmse", "Mini-Mental State Exam", "MOCA total", "72172-0", "MMSE recall", "MMSE"]
    scores = [f"8,2020-01-{10 + n},{test},{99 if n == 5 else '24/30'}" for n, test in enumerate(tests)]
    events = ["Care Home", "nursing-home admission", "Admitted to care home", "home care", "left care home"]
    files = {
        "scores.csv": "\n".join(["patient_id,date,test,value", *scores]),
        "events.csv": "\n".join(["patient_id,date,event", *(f"8,2020-01-{10 + n},{e}" for n, e in enumerate(events))]),
    }
    tables = read(files, max_rejected_share=0.5)
    assert tables["scores"]["test"].to_list() == ["MMSE", "MMSE", "MoCA", "MoCA", "MMSE recall"]
    assert set(tables["scores"]["value"]) == {24}
    assert tables["events"]["event"].to_list() == ["care_home"] * 3 + events[3:]


@pytest.mark.parametrize(
    ("codes", "mended"),
    [
        (["389", "845", "4019"], {"389": "0389", "845": "845"}),
        (["389", "0389", "4019"], {}),
        (["250", "401", "290", "389"], {}),
        (["331", "294.1", "401.9", "38.9", "311"], {"331": "331.0", "294.1": "294.10", "38.9": "038.9"}),
        (["331", "294.1", "250.00"], {}),
        (["3310.0", "26929004.0"], {"3310.0": "3310", "26929004.0": "26929004"}),
        (["331,82", "331.81999999999999", "331.0"], {"331,82": "331.82", "331.81999999999999": "331.82"}),
    ],
)
def test_damage_is_mended_only_on_evidence(codes, mended):
    assert {code: new for code, (new, _) in damage.find_damage(codes).items()} == mended


def test_damaged_codes_are_kept_as_recorded_and_counted(read):
    text = "patient_id,date,code\n8,2010-01-31,331\n8,2010-02-01,401.9\n8,2010-02-02,1.12E+15\n"
    tables = read({"diagnoses.csv": text}, max_rejected_share=0.5)
    assert tables["diagnoses"].select("code", "clean_code").rows() == [("331", "3310"), ("401.9", "4019")]
    assert tables["extract_profile"].filter(measure="damaged")["detail"].to_list() == [damage.TRAILING]
    assert tables["rejects"]["reason"].to_list() == [reasons.DAMAGED_CODE]


def test_an_undotted_code_takes_its_system_from_its_date(read):
    tables = read({"diagnoses.csv": "patient_id,date,code\n8,2010-01-31,E8889\n8,2020-01-31,E8889\n"})
    assert tables["diagnoses"]["system"].to_list() == ["ICD9CM", "ICD10CM"]
