import shutil

import pytest
from filelock import FileLock

from .support import SETTINGS, adrd, write_site


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """Two sites, computed from scratch once for all test workers. Tests that change it take `study` instead."""
    base = tmp_path_factory.getbasetemp()
    study = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(study.with_suffix(".lock")):
        if not study.exists():
            write_site(study / "inbox" / "north" / "1", "north", 1)
            write_site(study / "inbox" / "south" / "1", "south", 2)
            (study / "study.yaml").write_text(SETTINGS)
            adrd("run", study)
    return study


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")
