"""Which sites' newest extracts could not be read, and what the report says of them."""

import json
from typing import NamedTuple

from adrd_assets.graph import catalog
from adrd_assets.graph.study import Study
from resources.files import read_memory, write_atomically
from resources.table_store import POOLED

_FILE = "refused.json"


class Refusal(NamedTuple):
    fingerprint: str
    message: str
    exit_code: int


def recall(study: Study) -> dict[str, Refusal]:
    return {site: Refusal(*each) for site, each in read_memory(study.folder.private / _FILE, {}).items()}


def remember(study: Study, refused: dict[str, Refusal]) -> None:
    write_atomically(study.folder.private / _FILE, json.dumps(refused))


def list_notices(study: Study) -> list[str]:
    """A refusal alone leaves the last report as it was. One that is written meanwhile carries these."""
    fates = {True: "its last good tables are used", False: "its patients are left out"}
    return [f"{site}'s extracts could not be read, so {fates[site in study.loaded_sites()]}." for site in recall(study)]


def retire_notices(study: Study) -> None:
    """Make the report stale if a notice in it no longer holds."""
    report = catalog.producer("report")
    record = study.store.record(report.name, POOLED)
    if record and not set(record.remarks).issubset(list_notices(study)):
        study.discard([(report, POOLED)], "report outdated")
