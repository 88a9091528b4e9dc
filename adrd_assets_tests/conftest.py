import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from benchmarks.public_data import PUBLIC_DATA

PASSWORD = "s3cret@:/word"


def pytest_collection_modifyitems(items):
    """The longest go first, so that neither worker is left alone with them at the end."""
    longest = ("test_refresh.py", "test_ui.py")
    items.sort(key=lambda item: (item.path.name not in longest, item.path.parent.name != "study"))


@pytest.fixture(scope="session")
def shared_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("needs the public data sets of benchmarks/data/README.md")
    return PUBLIC_DATA


@pytest.fixture(scope="module")
def postgres():
    """The port of a server whose user `reader` has `PASSWORD`."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("needs PostgreSQL's server programs (initdb and pg_ctl)")
    programs, user = Path(found[0]).resolve().parent, "nobody" if os.geteuid() == 0 else None
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        free = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def call(program, *words):
            subprocess.run([programs / program, "-D", "data", *words], cwd=folder, user=user, check=True)

        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, Path(folder, "password")) if user else ():
            shutil.chown(path, user)
        call("initdb", "-U", "reader", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        call("pg_ctl", "start", "-w", "-l", "log", "-o", f"-p {free} -h 127.0.0.1 -k '' -F")
        try:
            yield free
        finally:
            call("pg_ctl", "stop", "-m", "immediate")
