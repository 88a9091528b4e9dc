"""A small study with canaries in it, and the CLI as a user runs it."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

from adrd_assets.audit import log
from adrd_assets.simulate.hospital import simulate
from resources.files import hash_file
from resources.study_folder import StudyFolder

COMMAND = [sys.executable, "-m", "adrd_assets"]
NAME, ID, CELL = "Zebulonia Quaxwell", "CANARYID", "CANARYCELL"
CANARIES = [word.lower().encode() for word in (*NAME.split(), ID, CELL)]
SETTINGS = """\
project: {protocol: IRB-77, title: "<script>alert(1)</script>"}
validation: {bootstraps: 5, null_cohorts: 5}
operations: {settle_seconds: 1}
"""
CHANGES = ("cluster_changes", "report.html", "tables/report/")
"""What tells of earlier runs, and so differs from a study computed from scratch."""


def adrd(*arguments, expect=0, **env):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=os.environ | env)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    assert_no_canary(done.stderr.encode())
    return done


def export(study, asset):
    return pl.read_csv(io.StringIO(adrd("export", study, asset).stdout), infer_schema=False)


def write_site(folder, site, seed, patients=130):
    tables = simulate(patients=patients, seed=seed, site=site, mci_share=0.15).tables
    folder.mkdir(parents=True)
    for name, table in tables.items():
        if "patient_id" in table.columns:
            table = table.with_columns(patient_id=ID + pl.col("patient_id").cast(pl.String) + "Z")
        if name == "notes":
            table = table.with_columns(text=pl.col("text") + f"\nSeen with {NAME}. <script>alert(2)</script> =CMD()")
        if name == "diagnoses":
            table = table.with_columns(pl.col("date").cast(pl.String))
            hostile = table.unique("patient_id", maintain_order=True).with_columns(
                code=pl.lit("LOCAL1"), name=pl.lit("=CMD() <script>alert(3)</script>")
            )
            malformed = table.head(1).with_columns(date=pl.lit(CELL))
            table = pl.concat([table, hostile.filter(pl.int_range(pl.len()) % 2 == 0), malformed], how="diagonal")
        table.write_csv(folder / f"{name}.csv")


def copy_inbox(source, study):
    shutil.copytree(source / "inbox", study / "inbox")
    shutil.copy(source / "study.yaml", study)
    return study


def hash_outputs(study):
    paths = [*(study / "private" / "tables").rglob("*.parquet"), *(study / "results").rglob("*.*")]
    hashes = {path.relative_to(study).as_posix(): hash_file(path) for path in paths}
    return {name: digest for name, digest in hashes.items() if not any(part in name for part in CHANGES)}


def list_computed(study, *, after=0):
    """(step, partition) to its metrics, for what was computed after that many log entries."""
    entries = [entry["details"] for entry in log.read(StudyFolder(study))[after:] if entry["event"] == "computed"]
    return {(details["step"], details["partition"]): details["metrics"] for details in entries}


def count_entries(study):
    return len(log.read(StudyFolder(study)))


def assert_no_canary(content, where=""):
    assert not [canary for canary in CANARIES if canary in content.lower()], where


def assert_nothing_leaks(study: Path):
    for folder in ("results", "private/dagster", "private/mlflow", "private/audit", "private/steps"):
        for path in (study / folder).rglob("*"):
            if path.is_file():
                assert_no_canary(path.read_bytes(), path)
