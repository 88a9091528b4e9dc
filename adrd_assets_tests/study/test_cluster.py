"""A real Dask scheduler with two worker processes, and a real PostgreSQL."""

import os
import signal
import subprocess
import time

import psycopg
import pytest
from distributed import Client, LocalCluster

from adrd_assets_tests.conftest import PASSWORD
from resources.errors import ResourceError
from resources.workers import Workers

from .support import (
    COMMAND,
    SETTINGS,
    adrd,
    assert_nothing_leaks,
    count_entries,
    hash_outputs,
    list_computed,
    write_site,
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def configure(study, operations):
    (study / "study.yaml").write_text(SETTINGS.replace("settle_seconds: 1", f"settle_seconds: 0, {operations}"))


def test_losing_a_worker_midway_changes_no_result(finished, study, client):
    configure(study, f"dask_scheduler: '{client.scheduler.address}'")
    for name in ("text_cache.sqlite", "steps/note_embeddings/north.json", "steps/cluster_validation/all.json"):
        (study / "private" / name).unlink()
    before, pids = count_entries(study), client.run(os.getpid)
    run = subprocess.Popen([*COMMAND, "run", study, "cluster_validation"])
    while not (busy := [worker for worker, keys in client.processing().items() if "do-" in str(keys)]):
        assert run.poll() is None
        time.sleep(0.05)
    os.kill(pids[busy[0]], signal.SIGKILL)
    assert run.wait(timeout=600) == 0
    assert set(list_computed(study, after=before)) == {("note_embeddings", "north"), ("cluster_validation", "all")}
    assert hash_outputs(study) == hash_outputs(finished)


def test_a_workers_error_comes_back_and_stays_out_of_its_log(client):
    results = Workers(client.scheduler.address).map(int, ["1", "2", "CANARY"])
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError, match="CANARY"):
        next(results)
    assert "CANARY" not in str(client.get_worker_logs())


def test_an_address_that_is_no_schedulers():
    with pytest.raises(ResourceError, match="dask_scheduler"):
        list(Workers("nonsense://127.0.0.1").map(int, ["1"]))


def test_dagsters_history_in_postgresql(tmp_path, postgres):
    study = tmp_path
    write_site(study / "inbox" / "north" / "1", "north", 1, patients=60)
    url = f"postgresql://reader@127.0.0.1:{postgres}/postgres"
    configure(study, f"dagster_postgres: '{url}'")
    assert "PGPASSWORD" in adrd("run", study, "cohort", expect=2, PGPASSWORD="wrong").stderr
    adrd("run", study, "cohort", PGPASSWORD=PASSWORD)
    with psycopg.connect(url, password=PASSWORD) as database:
        assert database.execute("SELECT status FROM runs").fetchall() == [("SUCCESS",)] * 2
        assert ('["cohort"]',) in database.execute("SELECT asset_key FROM asset_keys").fetchall()
    assert not [path for path in study.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]
    assert_nothing_leaks(study)
