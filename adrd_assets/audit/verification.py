"""Holding the study's files to what the log says of them."""

from dataclasses import asdict
from pathlib import Path

from adrd_assets.audit import log
from resources.files import hash_file, hash_json
from resources.study_folder import StudyFolder
from resources.table_store import TableStore


def find_faults(folder: StudyFolder) -> list[str]:
    """Every file is read again: no remembered hash, and no record outside the log, is trusted."""
    store = TableStore(folder.private)
    expected: dict[tuple[str, Path], set[str]] = {}
    faults = log.find_faults(folder)
    for entry in list_current(log.read(folder)):
        details = entry["details"]
        step, partition = details["step"], details["partition"]
        if not _is_recorded_as_logged(store, details):
            faults.append(f"The record of {step} [{partition}] is missing, or is not the one in the audit log.")
        files = {
            "input": {folder.root / name: digest for name, digest in details["provenance"]["files"].items()},
            "stored asset": {store.path(table, partition): digest for table, digest in details["tables"].items()},
            "result": {folder.root / name: digest for name, digest in details["published"].items()},
        }
        for kind, digests in files.items():
            for path, digest in digests.items():
                expected.setdefault((kind, path), set()).add(digest)
    for (kind, path), versions in expected.items():
        if versions != {hash_file(path) if path.is_file() else None}:
            fate = "has changed since it was recorded" if path.is_file() else "is missing"
            faults.append(f"The {kind} {folder.name_of(path)} {fate}.")
    inputs = (path for site in folder.sites() for path in folder.inbox_files(site))
    faults += [
        f"The input {folder.name_of(path)} has not been read." for path in inputs if ("input", path) not in expected
    ]
    stored = sorted(folder.private.glob("tables/*/*.parquet"))
    return faults + [
        f"{folder.name_of(path)} is not in the audit log." for path in stored if ("stored asset", path) not in expected
    ]


def list_current(entries: list[log.Entry]) -> list[log.Entry]:
    """The entries that made the tables now in the store, oldest first."""
    current: dict[tuple[str, str], log.Entry] = {}
    for entry in entries:
        details = entry["details"]
        if entry["event"] == "computed":
            current.pop((details["step"], details["partition"]), None)
            current[details["step"], details["partition"]] = entry
        for step, partition in details.get("discarded", []):
            current.pop((step, partition), None)
    return list(current.values())


def _is_recorded_as_logged(store: TableStore, details: log.Entry) -> bool:
    record = store.record(details["step"], details["partition"])
    return record is not None and hash_json(asdict(record) | {"protocol": details["protocol"]}) == hash_json(details)
