"""Files as people save them."""

import gzip
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons
from adrd_assets.extracts.sources import base

PLAIN = "patient_id,date,code\n007,2020-01-31,G30.9\n8,2014-03-02,331.0\n"
ROWS = [("007", date(2020, 1, 31), "G30.9", "ICD10CM"), ("8", date(2014, 3, 2), "331.0", "ICD9CM")]
TYPED = pl.DataFrame([row[:3] for row in ROWS], schema=["patient_id", "date", "code"], orient="row")
NOTES = "note_id,patient_id,date,text\n"


def rows(tables):
    return tables["diagnoses"].select("patient_id", "date", "code", "system").rows()


@pytest.mark.parametrize(
    "files",
    [
        {"diagnoses.csv": PLAIN.replace(",", ";")},
        {"diagnoses.txt": PLAIN.replace(",", "|")},
        {"diagnoses.tsv.gz": PLAIN.replace(",", "\t")},
        {"DIAGNOSES .CSV": "\ufeff" + PLAIN.replace("\n", "\r\n").replace("patient_id", " Patient ID")},
        {"diagnoses.csv": PLAIN.replace("\n", "\r").rstrip()},
        {"diagnoses.csv": "Diagnoses, by date\nDate:,today\n\n" + PLAIN.replace("\n8", "\n,,\n\n---,---,--\n8")},
        {"diagnoses.csv": PLAIN.replace(",", " , ").replace("007", '="007"')},
        {"diagnoses.csv": PLAIN.replace(".9\n", ".9,\n").replace(".0\n", ".0,,\n")},
        {"diagnoses.csv": PLAIN.replace("code\n", "code,system\n").replace(".0\n", ".0,NULL\n")},
        {"diagnoses.csv": PLAIN.replace("\n8", "\npatient_id,date,code\n8.0")},
        {"diagnoses.csv": PLAIN.replace("2020", "\uff12\uff10\uff12\uff10")},
        {"diagnoses.csv": PLAIN, "diagnoses (1).csv": PLAIN, "diagnoses_old.csv": PLAIN.replace("G30", "F03")},
        {"Clinic diagnoses export.csv": PLAIN},
        {"diagnoses.parquet": TYPED.write_parquet},
        {"diagnoses.xlsx": lambda path: TYPED.write_excel(path, position="B3")},
        {"e/diagnoses/year=2020/a.parquet": TYPED[0].write_parquet, "e/diagnoses/b.csv": TYPED[1].write_csv()},
        {"e/deep/diagnoses_1.csv": TYPED[0].write_csv(), "e/deep/diagnoses-part-2.csv": TYPED[1].write_csv()},
    ],
)
def test_every_way_of_saving_gives_the_same_rows(read, files):
    tables = read(files)
    assert rows(tables) == ROWS
    assert tables["rejects"].is_empty()


def test_one_workbook_holds_several_tables(read):
    def write(path):
        with xlsxwriter.Workbook(path) as book:
            book.add_worksheet("Read me").write(0, 0, "For the study")
            pl.DataFrame({"Patient ID": ["007", "8"], "Birth year": 1940, "Sex": 2}).write_excel(book, "Patients")
            TYPED.write_excel(book, "Diagnoses")

    tables = read({"export.xlsx": write}, is_whole=True)
    assert rows(tables) == ROWS
    assert tables["patients"].select("birth_year", "sex").rows() == [(1940, "female")] * 2


def test_a_workbooks_rows_are_numbered_as_excel_shows_them(read):
    table = pl.DataFrame({"patient_id": ["8", "8"], "date": ["2020-01-31", "soon"], "code": "I10"})
    tables = read({"diagnoses.xlsx": lambda path: table.write_excel(path, position="B3")}, max_rejected_share=1)
    assert tables["rejects"]["row"].to_list() == [5]


def test_long_ids_survive_and_rounded_ones_are_refused(read):
    patients = pl.DataFrame({"patient_id": [2**63 - 1, 2**63 - 2], "birth_year": 1940, "sex": "f"})
    diagnoses = f"patient_id,date,code\n{2**63 - 2},2020-01-31,F03\n"
    tables = read({"patients.parquet": patients.write_parquet, "diagnoses.csv": diagnoses})
    assert tables["diagnoses"]["patient_id"].to_list() == [str(2**63 - 2)]
    floats = patients.cast({"patient_id": pl.Float64})
    for files in ({"patients.parquet": floats.write_parquet}, {"patients.xlsx": floats.write_excel}):
        with pytest.raises(InputError, match=reasons.DAMAGED_ID):
            read(files)


def test_notes_keep_line_breaks_and_quotation_marks(read):
    tables = read({"notes.csv": NOTES + 'a,8,2020-01-31,"One, ""two""\r\n\r\nthree"\r\nb,8,2020-02-01,5\'2" tall\r\n'})
    assert tables["notes"]["text"].to_list() == ['One, "two"\n\nthree', "5'2\" tall"]


def test_numbered_lines_become_one_note(read):
    text = "note_id,patient_id,date,text,line\na,8,2020-01-31,last,10\na,8,2020-01-31,first,2\n"
    assert read({"notes.csv": text})["notes"]["text"].to_list() == ["first\nlast"]


@pytest.mark.parametrize("rest", ["b,8,2020-02-01,fine\n", 'b,8,2020-02-01,"fine"\nc,8,2020-02-02,well\n'])
def test_an_open_quotation_mark_swallows_no_rows(read, rest):
    with pytest.raises(InputError, match=r"notes\.csv, row 2: a quotation mark"):
        read({"notes.csv": NOTES + 'a,8,2020-01-31,"open\n' + rest})


def test_unquoted_line_breaks_are_not_taken_for_short_notes(read):
    with pytest.raises(InputError, match=r"notes\.csv"):
        read({"notes.csv": NOTES + "a,8,2020-01-31,Seen today\nforgetful, says wife\n"})


def test_row_numbers_hold_across_blocks_and_ragged_rows(read, monkeypatch):
    monkeypatch.setattr(base, "MAX_ROW_BYTES", 256)
    monkeypatch.setattr(base, "BATCH_BYTES", 2000)
    lines = ["8,2020-01-31,I10,é"] * 300
    lines[40], lines[41], lines[150], lines[299] = "8,2020-01-31,I10", "8,x,I10,,y", "8,x,I10,", "8,x,I10"
    tables = read({"diagnoses.csv": "Title\n\npatient_id,date,code,name\n" + "\n".join(lines)})
    expected = [(45, reasons.TOO_MANY_CELLS), (154, reasons.BAD_DATE), (303, reasons.BAD_DATE)]
    assert tables["rejects"].select("row", "reason").rows() == expected
    assert tables["diagnoses"].height == 297


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_needs_its_setting(read, encoding):
    files = {"diagnoses.csv": "patient_id,date,code,name\n8,2020-01-31,H81.09,Ménière\n".encode(encoding)}
    with pytest.raises(InputError, match=r"extracts\.encoding"):
        read(files)
    files["patients.csv"] = "patient_id,birth_year,sex\n8,1935,M\n".encode(encoding)
    assert read(files, sites={"north": {"encoding": encoding}})["diagnoses"]["name"].to_list() == ["Ménière"]


def test_a_bad_byte_far_into_a_file_names_the_setting_too(read):
    with pytest.raises(InputError, match=r"extracts\.encoding"):
        read({"diagnoses.csv": PLAIN.encode() + b"8,2020-01-31,I10\n" * 70_000 + b"8,2020-01-31,\xe9\n"})


def test_other_files_are_listed_and_left_alone(read):
    others = {"SIMULATED.txt": "Made up.", "notes.txt": "Call me", "scan.pdf": b"\xff", "truth/patients.csv": "a\n1\n"}
    tables = read({**others, "patients.csv": "patient_id,birth_year,sex\n007,1940,F\n8,1935,M\n"})
    assert set(tables["unread"]) == {f"north/{name}" for name in others}
    assert tables["notes"].is_empty()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"diagnoses.csv": "SECRET,2020-01-31,G30.9\n"}, "diagnoses.csv: the header row has no column patient_id"),
        ({"diagnoses.csv": "patient_id,code\nSECRET,G30.9\n"}, "no column date"),
        ({"diagnoses.csv": "patient_id,date,code,Code\nSECRET,2020-01-31,a,b\n"}, "two columns are named code"),
        ({"diagnoses.csv": "patient_id,date,code\n8,SECRET,G30.9\n"}, "column date, row 2: unreadable date"),
        ({"diagnoses.csv": ""}, "no extract has a diagnoses table"),
        ({"diagnoses.csv": PLAIN, "diagnoses.csv.gz": PLAIN}, "one table in two forms"),
        ({"diagnoses.csv.gz": gzip.compress(PLAIN.encode())[:-12]}, "cut short"),
        ({"diagnoses.parquet": "SECRET"}, "cannot be opened as Parquet"),
        ({"diagnoses.xlsx": "SECRET"}, "cannot be opened as a workbook"),
        ({"mri_volumes.csv": "SECRET,1.5,2.5\n"}, "no column subject"),
        ({"notes.csv": NOTES + "a,8,2020-01-31," + "SECRET" * 800_000}, "column text, row 2: the cell is larger"),
        ({"notes.csv.gz": NOTES + "a,8,2020-01-31," + "SECRET" * 3_000_000}, "8 MB"),
        ({"diagnoses.csv": "patient_id,date,code" + ",x" * 10_000}, "more than 10,000 columns"),
        ({"Patient.ndjson": '{"resourceType":"Patient","a":' + "[" * 5000 + "]" * 5000 + "}"}, "200 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_fault_and_no_cell(read, files, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(files)
    assert "SECRET" not in str(refusal.value)


def test_a_file_that_unpacks_without_end_is_refused(read, monkeypatch):
    monkeypatch.setattr(base, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than 500 times"):
        read({"diagnoses.csv.gz": PLAIN + "\n" * 3_000_000})
