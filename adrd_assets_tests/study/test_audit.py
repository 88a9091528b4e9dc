import polars as pl
import pytest
from prov.model import ProvActivity, ProvDocument

from adrd_assets.audit.verification import find_faults
from adrd_assets.graph.study import Study
from resources.files import hash_file
from resources.study_folder import StudyFolder

from .support import adrd, assert_nothing_leaks, count_entries, export


def test_the_record_gives_files_criteria_settings_and_exports(study):
    export(study, "clusters")
    html, prov = adrd("audit", study).stdout.split()
    patients_hash = hash_file(study / "inbox" / "north" / "1" / "patients.csv")
    document = ProvDocument.deserialize(prov, format="json")
    assert len(list(document.get_records(ProvActivity))) == count_entries(study)
    for text in (study.joinpath(html).read_text(), document.get_provn()):
        for fact in (patients_hash, "IRB-77", "cohort.min_age", "qualifying visits", "all-MiniLM", "polars", "export"):
            assert fact in text
    assert_nothing_leaks(study)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("inbox/north/1/diagnoses.csv", "The input inbox/north/1/diagnoses.csv has changed"),
        ("private/tables/cohort/south.parquet", "The stored asset private/tables/cohort/south.parquet has changed"),
        ("results/report.html", "The result results/report.html has changed"),
        ("private/steps/cohort/north.json", "The record of cohort [north]"),
        ("private/audit/log.jsonl", "of the audit log was altered"),
    ],
)
def test_verify_finds_one_changed_byte(study, name, fault):
    assert find_faults(StudyFolder(study)) == []
    content = bytearray((study / name).read_bytes())
    content[len(content) // 2] ^= 1
    (study / name).write_bytes(content)
    assert fault in adrd("audit", study, "--verify", expect=1).stdout


def test_a_patient_is_traced_or_their_exclusion_named(study):
    opened = Study.open(study)
    member = opened.scan("cohort", "north").collect()["patient_id"][0]
    assert "In clusters" in adrd("audit", study, "--patient", f"north/{member}").stdout
    left_out = opened.scan("cohort_exclusions", "north").collect().row(0, named=True)
    trace = adrd("audit", study, "--patient", f"north/{left_out['patient_id']}").stdout
    assert f"Excluded from cohort by: {left_out['criterion']}" in trace
    adrd("audit", study, "--patient", "north/nobody", expect=2)


def test_a_withdrawn_patient_leaves_everything_and_stays_out(study):
    opened = Study.open(study)
    patient = opened.scan("note_embeddings", "north").collect()["patient_id"][0]
    adrd("withdraw", study, f"north/{patient}", "north/nobody", expect=2)
    assert "inbox/north/1/notes.csv" in adrd("withdraw", study, f"north/{patient}").stdout
    again = study / "inbox" / "north" / "2"
    again.mkdir()
    for table in ("patients.csv", "diagnoses.csv"):
        rows = pl.read_csv(again.with_name("1") / table, infer_schema=False)
        rows.filter(patient_id=patient).write_csv(again / table)
    adrd("run", study)
    assert opened.scan("clusters").collect().height
    for path in study.glob("private/tables/*/*.parquet"):
        rows = pl.read_parquet(path)
        assert "patient_id" not in rows or rows.filter(site="north", patient_id=patient).is_empty(), path
    for path in study.glob("private/**/*.*"):
        assert path.suffix == ".parquet" or path.is_dir() or patient.encode() not in path.read_bytes(), path
    assert "withdrawn" in adrd("audit", study, "--patient", f"north/{patient}").stdout
    adrd("audit", study, "--verify")
