"""Sites in a database, against a PostgreSQL server that the tests start."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import psycopg
import pytest
import yaml

from adrd_assets.assets.extracts import extract
from adrd_assets.errors import InputError
from adrd_assets.settings.loading import load_settings
from adrd_assets_tests.conftest import PASSWORD
from resources.study_folder import StudyFolder

OMOP = """
CREATE SCHEMA cdm;
CREATE TABLE cdm.person (person_id bigint, gender_concept_id int, year_of_birth numeric, birth_datetime timestamp);
CREATE TABLE cdm.rows (person_id bigint, day date, code text);
CREATE VIEW cdm."CONDITION_OCCURRENCE" AS
    SELECT person_id, day AS condition_start_date, code AS condition_source_value FROM cdm.rows;
INSERT INTO cdm.person VALUES (9007199254740993, 8532, 1940, NULL), (2, 8507, 1935, '1935-06-01 10:00');
INSERT INTO cdm.rows VALUES (9007199254740993, '2020-01-31', 'G30.9'), (2, '2012-03-04', '038.9');
"""


@pytest.fixture(scope="module")
def port(postgres):
    execute(postgres, OMOP)
    return postgres


def execute(port, statements):
    with psycopg.connect(host="127.0.0.1", port=port, user="reader", password=PASSWORD, dbname="postgres") as server:
        server.execute(statements)


@pytest.fixture
def study(port, tmp_path, monkeypatch):
    monkeypatch.setenv("ADRD_DB_PASSWORD", PASSWORD)
    database = {"url": f"postgresql+psycopg://reader@127.0.0.1:{port}/postgres", "schema_name": "cdm"}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"extracts": {"sites": {"north": {"database": database}}}}))
    return tmp_path


def test_a_site_with_no_folder_loads_and_its_password_is_stored_nowhere(study):
    command = [sys.executable, "-m", "adrd_assets"]
    run = subprocess.run([*command, "run", study, "diagnoses"], capture_output=True, check=True)
    export = subprocess.run([*command, "export", study, "diagnoses"], capture_output=True, check=True, text=True)
    assert "north,9007199254740993,2020-01-31,G30.9,ICD10CM" in export.stdout
    stored = [path.read_bytes() for path in study.rglob("*") if path.is_file()]
    assert not any(b"s3cret" in content for content in (run.stdout, run.stderr, *stored))


def test_a_changed_cell_is_noticed_and_a_moved_row_is_not(study, port):
    before = extract.watch(StudyFolder(study), "north")
    execute(port, "UPDATE cdm.person SET year_of_birth = 1940 WHERE year_of_birth = 1940")
    assert extract.watch(StudyFolder(study), "north") == before
    execute(port, "UPDATE cdm.rows SET code = '038.8' WHERE person_id = 2")
    assert extract.watch(StudyFolder(study), "north") != before


def test_a_wrong_password_is_not_repeated(study, read_folder, monkeypatch):
    monkeypatch.setenv("ADRD_DB_PASSWORD", "wrong-one")
    with pytest.raises(InputError, match="ADRD_DB_PASSWORD, which is set") as refusal:
        read_folder(study / "inbox" / "north", **dict(load_settings(study).extracts))
    assert "wrong-one" not in str(refusal.value)


def test_a_password_in_the_url_is_refused(tmp_path):
    (tmp_path / "study.yaml").write_text("extracts: {sites: {a: {database: {url: 'sqlite://me:s3cret@/x'}}}}")
    with pytest.raises(InputError, match="leave the password out") as refusal:
        load_settings(tmp_path)
    assert "s3cret" not in str(refusal.value)


def test_a_mapping_reads_sqlite_on_top_of_files(tmp_path, read_folder, write_files):
    with closing(sqlite3.connect(tmp_path / "ehr.db")) as database:
        database.executescript("""
            CREATE TABLE "dx; list" (mrn text, "the day" text, code text);
            INSERT INTO "dx; list" VALUES ('007', '2020-01-31', 'F03');
        """)
    write_files(tmp_path, {"inbox/north/patients.csv": "patient_id,birth_year,sex\n007,1940,F\n"})
    mapping = {"diagnoses": {"files": "dx*", "columns": {"patient_id": "mrn", "date": "the day"}}}
    own = {"database": {"url": "sqlite:///ehr.db"}, "tables": mapping}
    tables = read_folder(tmp_path / "inbox" / "north", sites={"north": own})
    assert tables["diagnoses"].select("patient_id", "date").rows() == [("007", date(2020, 1, 31))]
