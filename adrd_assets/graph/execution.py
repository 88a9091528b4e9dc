"""Running one step for one partition: compute, validate, check, log, store."""

import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from adrd_assets.audit import log
from adrd_assets.errors import InputError, Unavailable
from adrd_assets.graph.checks import checks_of
from adrd_assets.graph.step import Run, Step
from adrd_assets.graph.study import Study
from adrd_assets.graph.validation import write_validated
from adrd_assets.progress import track
from adrd_assets.report.disclosure import disclose_metrics
from resources.device import Device
from resources.files import hash_file, hash_json, stamp
from resources.study_folder import StudyFolder
from resources.table_store import Record
from resources.text_cache import TextCache
from resources.work import one_blas_thread
from resources.workers import Workers


def open_cache(folder: StudyFolder, workers: Workers) -> TextCache:
    return TextCache(folder.make_private() / "text_cache.sqlite", track, workers)


def execute(
    step: Step, partition: str, study: Study, *, device: Device, workers: Workers, run_id: str
) -> tuple[Record, Run]:
    """Either all of the step's tables are replaced, or none is."""
    stamps = _stamp_files(step, partition, study)
    provenance = study.provenance(step, partition)
    record = Record(step.name, partition, hash_json(provenance), provenance, run_id)
    study.folder.scratch.mkdir(exist_ok=True)
    # A library's warning may quote a value.
    with tempfile.TemporaryDirectory(dir=study.folder.scratch) as scratch, warnings.catch_warnings(action="ignore"):
        previous = _scan_stored(step, partition, study)
        run = Run(study.folder, Path(scratch, "work"), open_cache(study.folder, workers), previous, workers)
        run.scratch.mkdir()
        try:
            with one_blas_thread():
                result = step(**study.supply(step.needs, partition, run=run, device=device))
        except Unavailable as reason:
            result, record.why_absent = tuple(schema.blank() for schema in step.schemas), str(reason)
        drafts = {table: Path(scratch, f"{table}.parquet") for table in step.outputs}
        for table, frame in zip(drafts, result if isinstance(result, tuple | list) else [result], strict=True):
            write_validated(frame, step.outputs[table], drafts[table])
        if stamps != _stamp_files(step, partition, study):
            raise InputError(f"A file changed while {step.name} was reading it. Run again once the copy has ended.")
        if run.cache.n_encoded:
            run.track(metrics={"n_texts_encoded": run.cache.n_encoded})
        record.tables = {table: hash_file(draft) for table, draft in drafts.items()}
        record.published = {study.folder.name_of(path): hash_file(path) for path in run.published}
        record.checks = _run_checks(drafts, run)
        record.metrics = disclose_metrics(run.metrics, study.settings.privacy.min_cell)
        record.models, record.remarks = run.models, run.remarks
        entry = asdict(record) | {"protocol": study.settings.project.protocol}
        study.store.commit(record, drafts, lambda: log.record(study.folder, "computed", **entry))
    return record, run


def _stamp_files(step: Step, partition: str, study: Study) -> dict[Path, Any]:
    files = study.folder.inbox_files(partition) if step.is_source else []
    return {path: stamp(path) for path in files}


def _scan_stored(step: Step, partition: str, study: Study) -> dict[str, pl.LazyFrame]:
    record = study.store.record(step.name, partition)
    stored = record.tables if record else {}
    is_whole = all(
        study.hashes.of(study.store.path(table, partition)) == stored.get(table, "") for table in step.outputs
    )
    return {table: study.store.scan(table, [partition]) for table in step.outputs if is_whole}


def _run_checks(drafts: dict[str, Path], run: Run) -> list[dict[str, Any]]:
    tables = {table: pl.scan_parquet(draft, glob=False) for table, draft in drafts.items()}
    return [
        {"table": table, "name": each.function.__name__, **each.function(tables, run.previous)._asdict()}
        for table in tables
        for each in checks_of(table)
    ]
