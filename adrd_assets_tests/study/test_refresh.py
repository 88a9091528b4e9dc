"""However a study got there, it ends as one computed from scratch."""

import os
import random
import shutil
import subprocess
import time

import dagster as dg
import polars as pl
import pytest

from adrd_assets.graph.study import Study
from resources.instance import open_instance
from resources.study_folder import StudyFolder

from .support import (
    COMMAND,
    SETTINGS,
    adrd,
    assert_nothing_leaks,
    copy_inbox,
    count_entries,
    hash_outputs,
    list_computed,
)

# Refuses, and notes, any connection or name look-up.
NO_NETWORK = """
import sys
def guard(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        open(__file__ + ".attempts", "a").write(event)
        raise OSError("no network")
sys.addaudithook(guard)
"""


def test_twenty_kills_and_two_runs_at_once(finished, tmp_path):
    study = copy_inbox(finished, tmp_path / "study")
    chance = random.Random(0)
    for _ in range(20):
        run = subprocess.Popen([*COMMAND, "run", study], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL)
        # A line is printed as each step ends, so this falls among the steps rather than in Python's start-up.
        run.stderr.readline()
        time.sleep(chance.uniform(0, 0.6))
        run.kill()
        assert run.wait() in (-9, 0), run.stderr.read()
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    rivals = [subprocess.Popen([*COMMAND, "run", study], env=env) for _ in range(2)]
    assert [run.wait(timeout=900) for run in rivals] == [0, 0]
    assert not (tmp_path / "sitecustomize.py.attempts").exists()
    assert hash_outputs(study) == hash_outputs(finished)
    adrd("audit", study, "--verify")
    assert_nothing_leaks(study)
    with open_instance(StudyFolder(study)) as instance:
        assert {run.status for run in instance.get_runs()} <= {dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE}


def test_a_new_note_is_all_that_is_encoded_and_removing_it_restores_the_study(finished, study):
    cohort = Study.open(study).scan("cohort", "north").drop_nulls("note_id").head(1).collect()
    notes = pl.read_csv(study / "inbox" / "north" / "1" / "notes.csv", infer_schema=False)
    delta = study / "inbox" / "north" / "2"
    delta.mkdir()
    amended = notes.join(cohort, "note_id", "semi").with_columns(text="Now has a resting tremor. " + pl.col("text"))
    amended.write_csv(delta / "notes.csv")
    before = count_entries(study)
    adrd("run", study, "aligned_embeddings")
    computed = list_computed(study, after=before)
    assert computed["note_embeddings", "north"]["n_texts_encoded"] == "fewer than 11"
    assert not [step for step, partition in computed if partition == "south"]

    shutil.rmtree(delta)
    before = count_entries(study)
    adrd("run", study)
    assert not any("n_texts_encoded" in metrics for metrics in list_computed(study, after=before).values())
    assert hash_outputs(study) == hash_outputs(finished)


def test_a_setting_refreshes_only_what_it_affects(study):
    (study / "study.yaml").write_text(
        SETTINGS.replace("IRB-77", "IRB-78").replace("settle_seconds: 1", "settle_seconds: 0")
    )
    before = count_entries(study)
    adrd("run", study)
    assert list(list_computed(study, after=before)) == [("report", "all")]


def test_a_full_disk_loses_nothing(finished, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        study = shutil.copytree(finished, disk / "study")
        (study / "private" / "steps" / "extract" / "north.json").unlink()
        for spare in (0, 40_000, 100_000):
            with (disk / "filler").open("wb") as filler:
                os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - spare)
            assert "disk is full" in adrd("run", study, expect=1).stderr
        (disk / "filler").unlink()
        adrd("run", study)
        assert hash_outputs(study) == hash_outputs(finished)
        adrd("audit", study, "--verify")
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
