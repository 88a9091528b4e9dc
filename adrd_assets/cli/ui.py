"""`adrd ui`"""

import os
import signal
import socket
import sys
import time
from typing import Annotated

import typer

from adrd_assets.cli.options import StudyArgument
from adrd_assets.errors import InputError
from adrd_assets.progress import console
from resources.study_folder import StudyFolder

_LOOPBACK = "127.0.0.1"


def ui(study: StudyArgument, port: Annotated[int, typer.Option(min=1, max=65535)] = 3000) -> None:
    """Serve Dagster's UI on this machine only, with the sensors on. Stop it with Ctrl-C."""
    from adrd_assets.settings.loading import load_operations
    from resources.instance import open_instance

    folder = StudyFolder.open(study)
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
    # Made here, or the web server and the daemon would race to create the databases.
    with open_instance(folder, load_operations(folder.root).dagster_postgres) as instance:
        home = instance.root_directory
    os.environ.update(DAGSTER_HOME=str(home), ADRD_STUDY=str(folder.root), ADRD_UI_STARTED=str(time.time()))
    os.environ.setdefault("PYTHONWARNINGS", "ignore")
    # Dagster puts its working directory on the import path, where a stray resources.py would shadow our package.
    os.chdir(home)
    console.print("Starting Dagster. The study refreshes whenever its inbox, settings or labels change.")
    print(f"http://{_LOOPBACK}:{port}", flush=True)
    arguments = ["--module-name", "adrd_assets.definitions", "--host", _LOOPBACK, "--port", str(port)]
    # A shell's background job starts with SIGINT ignored, and Dagster would then ignore SIGTERM as well.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *arguments, "--log-level", "warning"])
