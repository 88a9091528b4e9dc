"""The readable audit record, and its PROV twin."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from adrd_assets.audit import log
from adrd_assets.audit.prov import to_prov
from adrd_assets.audit.verification import find_faults, list_current
from adrd_assets.errors import InputError
from adrd_assets.graph import catalog
from adrd_assets.graph.study import Study
from adrd_assets.report.flow import disclose_flows
from adrd_assets.report.html import render
from adrd_assets.schemas.criteria import Flow
from resources.files import write_atomically


def write_record(study: Study) -> list[Path]:
    entries = log.read(study.folder)
    if not entries:
        raise InputError(f"There is nothing to audit yet. First run: adrd run {study.folder.root}")
    current = list_current(entries)
    criteria = _gather_criteria(study, current)
    files = {name: digest for entry in current for name, digest in entry["details"]["provenance"]["files"].items()}
    numbers = {name: number for number, name in enumerate(sorted(files), start=1)}
    html = render(
        "audit.html",
        project=study.settings.project,
        min_cell=study.settings.privacy.min_cell,
        written=datetime.now(UTC).isoformat(timespec="seconds"),
        faults=find_faults(study.folder),
        files=sorted(files.items()),
        criteria=criteria,
        results=[(entry, sorted(numbers[name] for name in behind)) for entry, behind in _trace_files(current)],
        entries=entries,
    )
    paths = [log.path_of(study.folder).with_name(name) for name in ("audit.html", "audit.prov.json")]
    for path, content in zip(paths, (html, json.dumps(to_prov(entries, criteria), indent=1)), strict=True):
        write_atomically(path, content)
    return paths


def _gather_criteria(study: Study, current: list[log.Entry]) -> dict[str, list[dict[str, Any]]]:
    """For all sites together: beside the report's totals, one site's counts would give away another's."""
    made = {table for entry in current for table in entry["details"]["tables"]}
    flows = [table for table, step in catalog.producers().items() if issubclass(step.outputs[table], Flow)]
    stored = {table: study.scan(table).collect() for table in flows if table in made and study.is_computed(table)}
    disclosed = disclose_flows(stored, study.settings.privacy.min_cell)
    return {table.removesuffix("_flow"): rows.to_dicts() for table, (rows, _) in disclosed.items()}


def _trace_files(current: list[log.Entry]) -> list[tuple[log.Entry, set[str]]]:
    """Each entry with every outside file that reached it through any number of tables."""
    makers = {(table, each["details"]["partition"]): each for each in current for table in each["details"]["tables"]}
    traced: dict[int, set[str]] = {}

    def trace(entry: log.Entry) -> set[str]:
        if entry["number"] not in traced:
            provenance = entry["details"]["provenance"]
            inputs = [
                (table, partition) for table, partitions in provenance["tables"].items() for partition in partitions
            ]
            traced[entry["number"]] = set(provenance["files"]).union(
                *(trace(makers[key]) for key in inputs if key in makers)
            )
        return traced[entry["number"]]

    return [(entry, trace(entry)) for entry in current]
