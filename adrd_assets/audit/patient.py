"""Where one patient's data went."""

import polars as pl

from adrd_assets.audit import log
from adrd_assets.errors import InputError
from adrd_assets.graph import catalog
from adrd_assets.graph.study import Study
from adrd_assets.schemas.criteria import Exclusions
from resources.withdrawals import Withdrawals


def parse_patient(text: str) -> tuple[str, str]:
    site, _, patient_id = text.partition("/")
    if not site or not patient_id.strip():
        raise InputError("Name a patient as SITE/ID, where SITE is the folder's name in the inbox.")
    return site, patient_id.strip()


def find_rows(study: Study, site: str, patient_id: str) -> dict[str, pl.DataFrame]:
    """The patient's rows in every stored table that has any."""
    found: dict[str, pl.DataFrame] = {}
    for table, step in catalog.producers().items():
        partition = site if step.per == "site" else study.partitions(step)[0]
        if "patient_id" in step.outputs[table].specs() and study.store.record(step.name, partition):
            rows = study.store.scan(table, [partition]).filter(site=site, patient_id=patient_id).collect()
            found |= {table: rows} if rows.height else {}
    return found


def trace_patient(study: Study, site: str, patient_id: str) -> list[str]:
    if Withdrawals(study.folder).holds(site, pl.Series([patient_id])).item():
        return ["This patient has withdrawn, and is in no derived table."]
    found = find_rows(study, site, patient_id)
    if not found:
        raise InputError("No stored table holds that patient. Check the site and the id, which are matched exactly.")
    exclusions = {table for table in found if issubclass(catalog.producer(table).outputs[table], Exclusions)}
    lines = [
        f"Excluded from {table.removesuffix('_exclusions')} by: {found[table]['criterion'][0]}"
        for table in sorted(exclusions)
    ]
    lines += [f"In {table}: {rows.height} row(s)" for table, rows in found.items() if table not in exclusions]
    # Being in the extracts alone puts a patient in no model.
    derived = {table for table in found if not catalog.producer(table).is_source} - exclusions
    aggregates = [
        table
        for step in catalog.steps_for()
        for table, schema in step.outputs.items()
        if derived.intersection(step.inputs) and "patient_id" not in schema.specs() and study.is_computed(table)
    ]
    lines += [f"Aggregates and models made from those tables: {', '.join(sorted(aggregates))}"] if aggregates else []
    exports = [
        entry for entry in log.read(study.folder) if entry["event"] == "export" and entry["details"]["table"] in found
    ]
    wording = "{details[table]} was exported on {time} by {user} to {details[destination]}"
    return lines + [wording.format(**entry) for entry in exports]
