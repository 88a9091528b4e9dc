"""How extracts add up, and what is left out."""

from collections import Counter
from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons, staging

DIAGNOSES = "patient_id,date,code\n"
NOTES = "note_id,patient_id,date,text\n"
ROW = st.tuples(
    st.sampled_from(["007", "8"]), st.sampled_from(["2020-01-31", "2021-05-01"]), st.sampled_from(["I10", "F03"])
)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.lists(ROW, max_size=8), min_size=1, max_size=3), st.integers(0, 8))
def test_a_row_counts_as_often_as_in_the_extract_that_has_it_most(read, extracts, cut):
    files, expected = {}, Counter()
    for n, rows in enumerate(extracts):
        expected |= Counter(rows)
        for part, some in enumerate((rows[:cut], rows[cut:])):
            files[f"{n}/diagnoses_{part}.csv"] = DIAGNOSES + "".join(",".join(row) + "\n" for row in some)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(staging, "RANGE_BYTES", 100)
        found = read(files)["diagnoses"].select("patient_id", pl.col("date").cast(pl.String), "code").rows()
    assert found == sorted(expected.elements())


def test_a_later_extract_replaces_rows_by_id(read):
    tables = read(
        {
            "a/patients.csv": "patient_id,birth_year,sex,race\n007,1940,F,x\n8,1935,M,x\n",
            "a/diagnoses.csv": DIAGNOSES + "8,2020-01-31,G30.9\n",
            "a/notes.csv": NOTES + "n1,8,2020-01-31,wrong chart\nn2,8,2020-01-31,kept\nn2,8,2020-01-31,kept\n",
            "a/encounters.csv": "patient_id,date,encounter_id,status\n8,2020-01-31,e,booked\n8,2020-02-01,,done\n",
            "b/patients.csv": "patient_id,birth_year,sex\n8,1936,M\n",
            "b/diagnoses.csv": DIAGNOSES + "8,2020-01-31,G309\n",
            "c/notes.csv": NOTES + "n1,007,2020-01-30,moved\n",
            "c/encounters.csv": "patient_id,date,encounter_id,status\n8,2020-01-31,e,done\n8,2020-02-01,,done\n",
            "c/deaths.csv": "patient_id,death_date\n007,2021-01-31\n",
        }
    )
    patients = tables["patients"].select("birth_year", "race", "death_date").rows()
    assert patients == [(1940, "x", date(2021, 1, 31)), (1936, None, None)]
    assert tables["notes"].select("patient_id", "text").rows() == [("007", "moved"), ("8", "kept")]
    assert tables["encounters"]["status"].to_list() == ["done", "done"]
    assert tables["diagnoses"]["code"].to_list() == ["G309"]
    assert tables["rejects"].is_empty()


def test_repeated_ids_within_an_extract_are_settled_whatever_the_order(read):
    people = ["007,1940,F,", "007,1940,U,2020-01-31", "8,1935,M,", "8,1950,M,"]
    notes = ["n,8,2020-01-31,one", "n,8,2020-01-31,two"]
    results = [
        read(
            {
                "patients.csv": "patient_id,birth_year,sex,death_date\n" + "\n".join(people[::step]),
                "notes.csv": NOTES + "\n".join(notes[::step]),
            },
            max_rejected_share=0.5,
        )
        for step in (1, -1)
    ]
    assert all(results[0][name].equals(results[1][name]) for name in ("patients", "notes", "extract_profile"))
    assert results[0]["patients"].select("sex", "death_date").row(0) == ("female", date(2020, 1, 31))
    assert results[0]["rejects"]["reason"].to_list() == [reasons.CONFLICT] * 2


def test_every_row_is_kept_or_rejected_until_too_many_are(read):
    good = "8,2020-01-31,I10\n" * 60
    bad = "8,never,I10\n,2020-01-31,I10\n7,2020-01-31,I10\n99,2020-01-31,I10\n8,2020-01-31,\n(65 rows affected)\n"
    tables = read({"diagnoses.csv": DIAGNOSES + good + bad})
    assert tables["diagnoses"].height == 60
    assert tables["rejects"].select("row", "column", "reason").rows() == [
        (62, "date", reasons.BAD_DATE),
        (63, "patient_id", reasons.NO_VALUE),
        (64, "patient_id", reasons.NEAR_ORPHAN),
        (65, "patient_id", reasons.ORPHAN),
        (66, "code", reasons.NO_CONTENT),
        (67, None, reasons.STRAY),
    ]
    assert tables["extract_profile"].filter(measure="rejected")["value"].sum() == 6
    with pytest.raises(InputError, match="max_rejected_share"):
        read({"a/diagnoses.csv": DIAGNOSES + good * 9, "b/diagnoses.csv": DIAGNOSES + good + bad * 2})
    with pytest.raises(InputError, match="max_orphan_share"):
        read({"diagnoses.csv": DIAGNOSES + good + "99,2020-01-31,I10\n" * 20})


def test_a_withdrawn_patient_is_in_no_table(read):
    files = {
        "diagnoses.csv": DIAGNOSES + "007,2020-01-31,F03\n007,never,F03\n8,2020-01-31,I10\n",
        "notes.csv": NOTES + "n,007,2020-01-31,words\n",
        "mri_scans.csv": "scan_id,patient_id,date\ns7,007,2020-01-31\ns8,8,2020-01-31\n",
        "mri_volumes.csv": "subject,left hippocampus\ns7,3000\ns8,3100\n",
        "mri_qc.csv": "subject,thalamus\ns7,7\ns8,0.8\n",
    }
    tables = read(files, withdrawn=lambda ids: ids == "007")
    assert [tables[name].height for name in ("patients", "diagnoses", "notes", "mri_scans", "rejects")] == [
        1,
        1,
        0,
        1,
        0,
    ]
    assert tables["mri_volumes"]["subject"].to_list() == tables["mri_qc"]["subject"].to_list() == ["s8"]


def test_synthseg_files_per_image_and_with_decimal_commas(read):
    files = {
        "a/mri_scans.csv": "scan_id,patient_id,date\ns1,8,2020-01-31\ns2,8,2021-01-31\n",
        "a/mri_volumes/s1.csv": ",left hippocampus,csf\ns1.nii,3000.5,412.345\n",
        "a/mri_volumes/s2.csv": ",left hippocampus,csf\ns2,1,1\n",
        "b/mri_volumes.csv": "subject;left hippocampus;csf;remarks\ns2;3100,25;412,345;fine\nother;1;1;\n",
    }
    tables = read(files)
    assert tables["mri_volumes"].rows() == [
        ("s1", "csf", 412.345),
        ("s1", "left hippocampus", 3000.5),
        ("s2", "csf", 412.345),
        ("s2", "left hippocampus", 3100.25),
    ]
    assert tables["rejects"]["reason"].to_list() == [reasons.NO_SCAN]
