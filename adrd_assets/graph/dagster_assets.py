"""Steps as Dagster assets.

A step stores its own tables rather than hand them to an IO manager one by one, because they must land together.
"""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import dagster as dg

from adrd_assets.graph import catalog, metadata
from adrd_assets.graph.checks import checks_of
from adrd_assets.graph.execution import execute
from adrd_assets.graph.failures import FAILURES, describe
from adrd_assets.graph.step import Run, Step
from adrd_assets.graph.study import Study
from adrd_assets.progress import timed
from adrd_assets.schemas.base import Weights
from adrd_assets.settings.loading import flatten
from resources.device import Device
from resources.instance import locked_for_run
from resources.study_folder import StudyFolder
from resources.table_store import POOLED, Record
from resources.tracking import Tracking
from resources.workers import Workers

PARTITIONS = {per: dg.DynamicPartitionsDefinition(name=per) for per in ("site", "provider")}


@cache
def build_assets() -> list[dg.AssetsDefinition]:
    return [_build_asset(step) for step in catalog.steps_for()]


def build_resources(source: Study | StudyFolder) -> dict[str, dg.ResourceDefinition]:
    """Given only a folder, each run reads the settings afresh, as a long-lived UI needs."""

    @dg.resource(description="The study's settings and Parquet store, locked for the length of the run.")
    def study(context: dg.InitResourceContext) -> Iterator[Study]:
        opened = source if isinstance(source, Study) else Study.open(source.root)
        assert context.instance is not None and context.run is not None
        with locked_for_run(opened.folder, context.instance, context.run.run_id):
            yield opened

    @dg.resource(required_resource_keys={"study"}, description="CUDA, Apple's GPU or the CPU.")
    def device(context: dg.InitResourceContext) -> Device:
        return Device(context.resources.study.settings.operations.device)

    @dg.resource(required_resource_keys={"study"}, description="The MLflow run that mirrors this run.")
    def mlflow(context: dg.InitResourceContext) -> Iterator[Tracking]:
        tracking = Tracking(context.resources.study.folder, context)
        try:
            yield tracking
        finally:
            tracking.finish()

    @dg.resource(required_resource_keys={"study"}, description="This process, or a Dask cluster's workers.")
    def workers(context: dg.InitResourceContext) -> Workers:
        return Workers(context.resources.study.settings.operations.dask_scheduler)

    return {"study": study, "device": device, "mlflow": mlflow, "workers": workers}


def _build_asset(step: Step) -> dg.AssetsDefinition:
    deps = [
        dg.AssetDep(table, partition_mapping=dg.AllPartitionMapping() if _crosses_partitions(step, table) else None)
        for table in step.inputs
    ]
    specs = [
        dg.AssetSpec(
            table,
            deps=deps,
            description=inspect.getdoc(schema),
            group_name=step.group,
            code_version=step.version,
            partitions_def=PARTITIONS[step.per] if step.per else None,
            metadata=metadata.describe_columns(schema),
        )
        for table, schema in step.outputs.items()
    ]
    checks = [
        dg.AssetCheckSpec("schema", asset=table, description="Meets its pandera model.") for table in step.outputs
    ]
    checks += [
        dg.AssetCheckSpec(each.function.__name__, asset=table, description=inspect.getdoc(each.function))
        for table in step.outputs
        for each in checks_of(table)
    ]

    @dg.multi_asset(
        name=step.name,
        specs=specs,
        check_specs=checks,
        required_resource_keys={"study", "device", "mlflow", "workers"},
        pool="gpu" if "device" in step.needs.others else None,
        backfill_policy=dg.BackfillPolicy.single_run() if step.per == "provider" else None,
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[Any]:
        study: Study = context.resources.study
        partition = context.partition_key if step.per == "site" else POOLED
        tracking: Tracking = context.resources.mlflow
        # An interrupt passes every handler here, and leaves it so.
        earlier, tracking.status = tracking.status, "KILLED"
        try:
            record = study.fresh_record(step, partition) or _compute(step, partition, context)
            results = list(
                _describe_results(step, record, study, is_reused=record.dagster_run_id != context.run.run_id)
            )
        except FAILURES as error:
            problem = describe(error, study.folder)
        else:
            tracking.status = earlier
            yield from results
            return
        # Raised outside the handler, or Dagster would log the original exception as its context.
        tracking.status = "FAILED"
        details = {"exit_code": problem.exit_code, "stops_all": problem.stops_all}
        raise dg.Failure(problem.message, metadata=details, allow_retries=False)

    return asset


def _crosses_partitions(step: Step, table: str) -> bool:
    theirs = catalog.producer(table).per
    return step.per is not None and theirs is not None and theirs != step.per


def _compute(step: Step, partition: str, context: dg.AssetExecutionContext) -> Record:
    study: Study = context.resources.study
    tracking: Tracking = context.resources.mlflow
    settings = study.settings
    params = {_as_key(key): value for key, value in flatten(settings).items()}
    tracking.start(uri=settings.operations.mlflow_uri, params=params)
    with timed(step.name if partition == POOLED else f"{step.name} [{partition}]"):
        device, workers = context.resources.device, context.resources.workers
        record, run = execute(step, partition, study, device=device, workers=workers, run_id=context.run.run_id)
    _track(step, record, run, tracking)
    for table, png in run.plots.items():
        context.log_event(dg.AssetObservation(table, metadata=metadata.describe_plot(png)))
    return record


def _track(step: Step, record: Record, run: Run, tracking: Tracking) -> None:
    values = record.metrics | {f"{name} revision": revision for name, revision in record.models.items()}
    values |= {
        f"{table} sha256": record.tables[table] for table, kind in step.outputs.items() if issubclass(kind, Weights)
    }
    named = {_as_key(f"{step.name}.{name}"): value for name, value in values.items()}
    tracking.log(
        metrics={name: value for name, value in named.items() if not isinstance(value, str)},
        tags={name: value for name, value in named.items() if isinstance(value, str)} | {"partition": record.partition},
        figures=[path for path in run.published if path.parent == run.study.results / "figures"],
    )


def _as_key(name: str) -> str:
    """MLflow allows few characters in a key."""
    return re.sub(r"\.{2,}|[^\w.\- ]", "_", name)[:250]


def _describe_results(step: Step, record: Record, study: Study, *, is_reused: bool) -> Iterator[dg.MaterializeResult]:
    for table in step.outputs:
        warnings = [
            dg.AssetCheckResult(
                asset_key=table,
                check_name=each["name"],
                passed=each["is_passed"],
                description=each["description"],
                severity=dg.AssetCheckSeverity.WARN,
            )
            for each in record.checks
            if each["table"] == table
        ]
        yield dg.MaterializeResult(
            asset_key=table,
            data_version=dg.DataVersion(record.tables[table]),
            metadata=metadata.describe_result(table, record, study) | {"is_reused": is_reused},
            # A table that breaks its schema fails the step before it is stored.
            check_results=[dg.AssetCheckResult(asset_key=table, check_name="schema", passed=True), *warnings],
        )
