"""`adrd check` and the report's section."""

import polars as pl
import pytest

from adrd_assets.cli.check import check
from adrd_assets.errors import InputError
from adrd_assets.report.page import Listing, Page
from adrd_assets.report.sections.extracts import extracts_section

PATIENTS = "patient_id,birth_year,sex\nSECRET1,1940,F\n"
DIAGNOSES = (
    "patient_id,date,code\n" + "SECRET1,2010-01-31,331\nSECRET1,2012-01-31,401.9\n" * 20 + "SECRET2,2012-01-31,I10\n"
)


def test_check_profiles_a_site_and_stores_nothing(tmp_path, write_files, capsys):
    write_files(
        tmp_path / "inbox/north/a", {"patients.csv": PATIENTS, "diagnoses.csv": DIAGNOSES, "SIMULATED.txt": "x"}
    )
    check(tmp_path)
    said = capsys.readouterr().out
    for words in (
        "diagnoses: 40 rows, 1 patients, 2010 to 2012",
        "ICD9CM 40",
        "lost trailing zeros 20",
        "orphan rows: 1, patient not in the patients table; first in north/a/diagnoses.csv, column patient_id, row 42",
        "north/a/SIMULATED.txt",
        "Subtypes from diagnosis codes: yes",
        "Symptoms in notes: no, needs notes",
    ):
        assert words in said
    assert "SECRET" not in said
    assert [path.name for path in tmp_path.iterdir()] == ["inbox"]


def test_a_missed_appointment_is_no_diagnosis(tmp_path, write_files, capsys):
    files = {
        "patients.csv": PATIENTS,
        "diagnoses.csv": "patient_id,date,code\nSECRET1,2020-01-31,I10\n",
        "encounters.csv": "patient_id,date,status,diagnosis_name\nSECRET1,2020-02-28,No Show,Vascular dementia\n",
    }
    write_files(tmp_path / "inbox/north/a", files)
    check(tmp_path)
    assert "patients with dementia, by the code lists in use: 0" in capsys.readouterr().out


def test_the_proposed_mapping_reads_the_files(tmp_path, write_files, capsys):
    files = {
        "members_2020.csv": "MRN,Date of Birth,Gender\nSECRET1,1940-02-03,F\n",
        "claims_2020.csv": "MRN,SERVICE_DATE,DX1,DX2,MMSE score\nSECRET1,2020-01-31,G30.9,I10,21\n",
        "headless.csv": "SECRETid,2020-01-31,SECRETdate,icd\n",
    }
    write_files(tmp_path / "inbox/north/a", files)
    with pytest.raises(InputError, match="no extract has a patients table"):
        check(tmp_path)
    said = capsys.readouterr().out
    assert "SECRET" not in said
    (tmp_path / "study.yaml").write_text(said[said.index("# A mapping") :])
    check(tmp_path)
    said = capsys.readouterr().out
    assert "diagnoses: 2 rows" in said
    assert "scores: 1 rows" in said


def test_the_report_counts_rejects_and_hides_small_numbers(read):
    profile = read({"patients.csv": PATIENTS, "diagnoses.csv": DIAGNOSES})["extract_profile"]
    page = Page("Data", min_cell=11)
    extracts_section(page, profile.with_columns(site=pl.lit("north")))
    shown = {block.name: block.table["n_rows"].to_list() for block in page.blocks if isinstance(block, Listing)}
    assert shown == {"extract_tables": [None], "rejects": [None], "damaged_codes": [20]}
