"""Outside data, to a report."""

import shutil

import polars as pl

from adrd_assets.graph.study import Study

from .support import adrd

QUICK = "validation: {bootstraps: 5, null_cohorts: 5}\ncohort: {min_visits: 1}\n"


def test_discharges_without_notes(shared_data, tmp_path):
    for site in ("south", "midwest"):
        shutil.copytree(
            shared_data / "nhds2010" / site, tmp_path / "inbox" / site / "2010", copy_function=shutil.copyfile
        )
    (tmp_path / "study.yaml").write_text(QUICK)
    adrd("run", tmp_path)
    study = Study.open(tmp_path)
    assert set(study.scan("clusters").filter(view="icd").collect()["site"]) == {"south", "midwest"}
    assert study.scan("cluster_validation").filter(pl.col("view") == "icd").collect().height
    report = (tmp_path / "results" / "report.html").read_text()
    assert "Not analysed." in report and "simulated.</b>" not in report


def test_omop_with_whole_lives_and_few_visits(shared_data, tmp_path):
    shutil.copytree(shared_data / "omop_gibleed", tmp_path / "inbox" / "site" / "1", copy_function=shutil.copyfile)
    (tmp_path / "study.yaml").write_text(QUICK.replace("min_visits: 1", "min_visits: 0, min_age: 0"))
    adrd("run", tmp_path)
    assert Study.open(tmp_path).scan("cohort").collect().height == 136
    assert (tmp_path / "results" / "report.html").is_file()
