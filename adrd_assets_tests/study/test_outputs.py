"""What a finished study holds."""

import csv
import sqlite3
import stat

import dagster as dg
import polars as pl
import pytest

from adrd_assets.graph.study import Study
from resources.instance import open_instance
from resources.study_folder import StudyFolder

from .support import adrd, assert_nothing_leaks, count_entries, export

CONTRACT = {
    "patients": "site patient_id birth_date birth_year sex",
    "diagnoses": "site patient_id date code system name",
    "cohort": "site patient_id sex age_of_onset diagnosis",
    "icd_embeddings": "site patient_id v0 v1",
    "note_embeddings": "site patient_id v0 v1",
    "aligned_embeddings": "site patient_id v0 v1",
    "clusters": "site patient_id view method cluster is_headline",
    "cluster_validation": "view method k verdict is_headline",
    "enrichment": "view method cluster feature prevalence_ratio chi2 p_adjusted",
    "outcomes": "view method outcome p_value is_headline",
    "symptom_counts": "site patient_id note_id memory executive motor language visuospatial neuropsychiatric sleep",
    "mri_validation": "domain region odds_ratio ci_low ci_high p_adjusted",
    "cognitive_decline": "site patient_id first_evidence_date",
    "trajectories": "site patient_id pathway",
    "trajectory_metrics": "site auroc",
}


@pytest.mark.parametrize("asset", CONTRACT)
def test_assets_have_the_promised_columns(finished, asset):
    assert set(CONTRACT[asset].split()) <= set(Study.open(finished).scan(asset).collect_schema())


def test_export_prints_all_sites_and_keeps_out_of_results(study, tmp_path):
    cohort = export(study, "cohort")
    assert set(cohort["site"]) == {"north", "south"}
    adrd("export", study, "cohort", "--out", tmp_path / "cohort.parquet")
    assert pl.read_parquet(tmp_path / "cohort.parquet")["patient_id"].equals(cohort["patient_id"])
    assert "results/" in adrd("export", study, "cohort", "--out", study / "results" / "x.csv", expect=2).stderr
    assert "clusters" in adrd("export", study, "clustrs", expect=2).stderr


def test_an_idle_run_computes_nothing(study):
    before = count_entries(study)
    assert adrd("run", study).stdout.strip() == str(study / "results" / "report.html")
    assert count_entries(study) == before


def test_patient_data_stays_private(finished):
    assert stat.S_IMODE((finished / "private").stat().st_mode) == 0o700
    assert_nothing_leaks(finished)


def test_text_stays_text(finished):
    for path in [*finished.glob("*/*.html"), *finished.glob("*/figures/*.svg")]:
        assert "<script" not in path.read_text()
    cells = [cell for path in finished.glob("results/tables/*") for row in csv.reader(path.open()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_no_shared_table_holds_a_small_count(finished):
    for path in finished.glob("results/tables/*.csv"):
        counts = pl.read_csv(path, infer_schema_length=None).select(
            pl.selectors.matches("^n(_|$)") & pl.selectors.numeric()
        )
        assert not any(column.is_between(1, 10).any() for column in counts), path


def test_mlflow_runs_are_closed_and_linked_both_ways(finished):
    with sqlite3.connect(finished / "private" / "mlflow" / "mlflow.db") as database:
        assert set(database.execute("SELECT status FROM runs")) == {("FINISHED",)}
        links = dict(database.execute("SELECT run_uuid, value FROM tags WHERE key = 'dagster_run_id'"))
        assert database.execute("SELECT 1 FROM params WHERE key = 'cohort.min_age'").fetchone()
        assert database.execute("SELECT 1 FROM tags WHERE key LIKE '%sha256'").fetchone()
        assert database.execute("SELECT 1 FROM metrics").fetchone()
    assert list(finished.glob("private/mlflow/artifacts/**/*.svg"))
    with open_instance(StudyFolder(finished)) as instance:
        assert {run.tags["mlflow_run_id"]: run.run_id for run in instance.get_runs()} == links
        providers = instance.get_materialized_partitions(dg.AssetKey("aligned_embeddings"))
    assert providers == set(Study.open(finished).scan("aligned_embeddings").collect()["provider"])
