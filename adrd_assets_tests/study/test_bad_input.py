"""Bad input gets one message and exit 2, and leaves the last results as they were."""

import shutil
import sqlite3

import polars as pl
import pytest

from resources.files import hash_file

from .support import CELL, SETTINGS, adrd, assert_nothing_leaks


@pytest.fixture
def results_must_stay(study):
    before = {path: hash_file(path) for path in study.glob("results/**/*.*")}
    yield
    assert {path: hash_file(path) for path in study.glob("results/**/*.*")} == before
    assert_nothing_leaks(study)


def fail(study, *assets, expect=2, **env):
    stderr = adrd("run", study, *assets, expect=expect, **env).stderr
    assert stderr.count("Error: ") == 1
    return stderr.partition("Error: ")[2]


@pytest.mark.usefixtures("results_must_stay")
def test_bad_extracts_are_named_and_the_last_good_tables_kept(study):
    for site, spoil in {
        "north": lambda t: t.drop("date"),
        "south": lambda t: t.with_columns(date=pl.lit(CELL)),
    }.items():
        folder = study / "inbox" / site
        (folder / "2").mkdir()
        spoil(pl.read_csv(folder / "1" / "diagnoses.csv", infer_schema=False)).write_csv(folder / "2" / "diagnoses.csv")
    north, south = fail(study).splitlines()
    assert "north/2/diagnoses.csv" in north and "date" in north
    assert "south/2/diagnoses.csv" in south and "date" in south and "row" in south
    with sqlite3.connect(study / "private" / "mlflow" / "mlflow.db") as database:
        assert set(database.execute("SELECT status FROM runs")) == {("FINISHED",), ("FAILED",)}


@pytest.mark.usefixtures("results_must_stay")
@pytest.mark.parametrize(
    ("setting", "cause"),
    [("cohort: {min_age: 119}", "cohort"), ("notes: {encoder: ./no-such-model}", "no-such-model"), ("sed: 1", "seed")],
)
def test_settings_that_cannot_work(study, setting, cause):
    (study / "study.yaml").write_text(SETTINGS + setting)
    assert cause in fail(study)


def test_too_few_patients(finished, tmp_path):
    folder = tmp_path / "inbox" / "tiny" / "1"
    folder.mkdir(parents=True)
    source = finished / "inbox" / "north" / "1"
    patients = pl.read_csv(source / "patients.csv", infer_schema=False).head(6)
    patients.write_csv(folder / "patients.csv")
    diagnoses = pl.read_csv(source / "diagnoses.csv", infer_schema=False).filter(pl.col("date") != CELL)
    diagnoses.join(patients, "patient_id", "semi").write_csv(folder / "diagnoses.csv")
    assert "few" in fail(tmp_path)
    assert not (tmp_path / "results").exists()


@pytest.mark.usefixtures("results_must_stay")
def test_a_crash_that_quotes_a_patient_is_kept_private(study, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import adrd_assets.cohorts.criteria as criteria\n"
        "def crash(candidates, *_, **__): raise KeyError(candidates['patient_id'][0])\n"
        "criteria.apply_criteria = crash\n"
    )
    shutil.rmtree(study / "private" / "steps" / "cohort")
    assert "Unexpected KeyError" in fail(study, "cohort", expect=1, PYTHONPATH=str(tmp_path))
    assert "CANARYID" in next(study.glob("private/errors/*")).read_text()
