"""Timing a study as `adrd ui` refreshes it: from the last file's arrival in the inbox to the report."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

PATIENCE_SECONDS = 7200


def time_daemon(inbox: Path, study: Path) -> float:
    """`study` is made afresh, and the clock starts once the daemon has found it empty."""
    from resources.instance import open_instance
    from resources.study_folder import StudyFolder

    (study / "inbox").mkdir(parents=True)
    (study / "study.yaml").write_text("operations: {settle_seconds: 1}\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "adrd_assets", "ui", study, "--port", str(port)]
    with open_instance(StudyFolder(study)) as instance:
        ui = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            _wait_until(lambda: any(run.is_finished for run in instance.get_runs()))
            shutil.copytree(inbox, study / "inbox", dirs_exist_ok=True)
            started = time.perf_counter()
            _wait_until((study / "results" / "report.html").exists)
            return time.perf_counter() - started
        finally:
            family = [ui, *ui.children(recursive=True)]
            ui.terminate()
            for survivor in psutil.wait_procs(family, timeout=20)[1]:
                survivor.kill()


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The daemon did not refresh the study.")
        time.sleep(0.5)
