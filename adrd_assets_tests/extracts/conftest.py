import gzip
import tempfile
from pathlib import Path

import pytest

from adrd_assets.extracts.inventory import take_inventory
from adrd_assets.extracts.site import read_site
from adrd_assets.settings.extracts import ExtractSettings
from resources.inbox import list_files

PATIENTS = "patient_id,birth_year,sex\n007,1940,F\n8,1935,M\n"
DIAGNOSES = "patient_id,date,code\n007,2020-01-31,G30.9\n8,2014-03-02,331.0\n"


def _read_folder(folder, *, withdrawn=None, **settings):
    own = ExtractSettings(**settings).for_site(folder.name)
    inventory = take_inventory(folder, list_files(folder), own)
    with tempfile.TemporaryDirectory() as scratch:
        tables = read_site(folder.name, inventory, own, Path(scratch), withdrawn=withdrawn)
        return {name: table.collect().drop("site") for name, table in tables.items()} | {"unread": inventory.unread}


def _write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if callable(content):
            content(path)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())


@pytest.fixture(scope="session")
def read_folder():
    return _read_folder


@pytest.fixture(scope="session")
def write_files():
    return _write_files


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads a site made of `files`: text, bytes or a writer, by name. Unless `is_whole`, required tables are added."""

    def read(files, *, is_whole=False, **settings):
        folder = tmp_path_factory.mktemp("inbox") / "north"
        for table, text in () if is_whole else (("patients", PATIENTS), ("diagnoses", DIAGNOSES)):
            if not any(table in name.lower() for name in files):
                files = files | {f"{table}.csv": text}
        _write_files(folder, files)
        return _read_folder(folder, **settings)

    return read
