"""The audit log as W3C PROV-JSON (https://www.w3.org/submissions/prov-json/)."""

import json
from collections import defaultdict
from typing import Any
from urllib.parse import quote

from adrd_assets.audit.log import Entry


class _Document:
    def __init__(self) -> None:
        self.parts: defaultdict[str, dict[str, Any]] = defaultdict(dict, prefix={"adrd": "urn:adrd-assets:"})

    def add(self, kind: str, name: str, label: str, **attributes: Any) -> str:
        identifier = f"adrd:{quote(name)}"
        own = {
            f"adrd:{key}": value if isinstance(value, str | int) else json.dumps(value, sort_keys=True)
            for key, value in attributes.items()
            if value not in (None, {}, [])
        }
        self.parts[kind].setdefault(identifier, {}).update({"prov:label": label, **own})
        return identifier

    def relate(self, kind: str, **ends: str) -> None:
        self.parts[kind][f"_:{kind}{len(self.parts[kind])}"] = {f"prov:{role}": end for role, end in ends.items()}

    def add_file(self, name: str, digest: str) -> str:
        return self.add("entity", f"file/{name}/{digest}", name, sha256=digest)

    def add_table(self, table: str, partition: str, digest: str, **attributes: Any) -> str:
        name = f"table/{table}/{partition}/{digest}"
        return self.add("entity", name, f"{table} [{partition}]", sha256=digest, **attributes)


def to_prov(entries: list[Entry], criteria: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """Each entry is an activity, and each version of a file or table an entity. `criteria` are today's cohorts'."""
    document = _Document()
    for entry in entries:
        details = dict(entry["details"])
        made, published, provenance = (
            details.pop("tables", {}),
            details.pop("published", {}),
            details.pop("provenance", {}),
        )
        label = f"{entry['event']} {details.get('step', '')}".strip()
        versions = {key: provenance.get(key) for key in ("settings", "code", "libraries")}
        activity = document.add(
            "activity", f"entry/{entry['number']}", label, log_hash=entry["hash"], **details | versions
        )
        document.parts["activity"][activity]["prov:endTime"] = entry["time"]
        for name in (f"user {entry['user']}", f"adrd-assets {entry['version']}"):
            document.relate("wasAssociatedWith", activity=activity, agent=document.add("agent", f"agent/{name}", name))
        exported = {details["table"]: details["versions"]} if entry["event"] == "export" else {}
        used = [document.add_file(name, digest) for name, digest in provenance.get("files", {}).items() if digest]
        used += [
            document.add_table(table, partition, digest)
            for table, partitions in (provenance.get("tables", {}) | exported).items()
            for partition, digest in partitions.items()
        ]
        for entity in used:
            document.relate("used", activity=activity, entity=entity)
        generated = [document.add_table(table, details["partition"], digest) for table, digest in made.items()]
        for entity in generated + [document.add_file(name, digest) for name, digest in published.items()]:
            document.relate("wasGeneratedBy", entity=entity, activity=activity)
    for cohort, flow in criteria.items():
        document.add("entity", f"criteria/{cohort}", f"Criteria and counts of {cohort}", flow=flow)
    return dict(document.parts)
