"""A real daemon and a real browser."""

import json
import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import dagster as dg
import psutil
import pytest
from playwright.sync_api import sync_playwright

from resources.instance import open_instance
from resources.study_folder import StudyFolder

from .support import COMMAND, SETTINGS, assert_no_canary, assert_nothing_leaks, count_entries, list_computed, write_site


@pytest.fixture
def webhook():
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", messages
        server.shutdown()


@pytest.fixture
def ui(study, webhook, tmp_path):
    (study / "study.yaml").write_text(
        SETTINGS.replace("settle_seconds: 1", f"settle_seconds: 1, webhook_url: '{webhook[0]}'")
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (tmp_path / "ui.log").open("wb") as output:
        process = psutil.Popen([*COMMAND, "ui", study, "--port", str(port)], stdout=output, stderr=subprocess.STDOUT)
    yield process, port
    family = [process, *process.children(recursive=True)]
    process.terminate()
    for survivor in psutil.wait_procs(family, timeout=20)[1]:
        survivor.kill()
    assert_no_canary((tmp_path / "ui.log").read_bytes())


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def list_refreshes(instance):
    return [run.status for run in instance.get_runs(dg.RunsFilter(job_name="refresh_study"))]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_dropped_extracts_end_in_a_fresh_report(study, ui, webhook):
    process, port = ui
    with open_instance(StudyFolder(study)) as instance:
        wait_until(lambda: list_refreshes(instance) == [dg.DagsterRunStatus.SUCCESS])
        before = count_entries(study)
        (study / "inbox" / "broken").mkdir()
        with (study / "inbox" / "broken" / "patients.csv").open("w") as still_copying:
            write_site(study / "inbox" / "west" / "1", "west", 3, patients=60)
            still_copying.write("patient_id\n")
            time.sleep(12)
            assert len(list_refreshes(instance)) == 1
        wait_until(lambda: list_refreshes(instance) == [dg.DagsterRunStatus.SUCCESS] * 2)
        assert len(instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))) == 1
        assert "west" in instance.get_dynamic_partitions("site")

    computed = list_computed(study, after=before)
    assert {("note_embeddings", "west"), ("report", "all")} <= set(computed)
    assert not {(step, "north") for step in ("extract", "note_embeddings", "symptom_counts")} & set(computed)
    assert "What changed since the last run" in (study / "results" / "report.html").read_text()
    wait_until(lambda: webhook[1])
    assert ["broken" in message["text"] for message in webhook[1]] == [True]
    sockets = [each for child in process.children(recursive=True) for each in child.net_connections()]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert_nothing_leaks(study)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
        page.goto(f"http://127.0.0.1:{port}/assets/cohort")
        for words in ("age_of_onset", "Row count", "The dementia category"):
            page.get_by_text(words).first.wait_for(timeout=120_000)
