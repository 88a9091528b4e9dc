"""Running some steps as one Dagster run, in this process."""

import warnings
from contextlib import ExitStack
from functools import cached_property
from typing import Self

import dagster as dg
import polars as pl

from adrd_assets.graph.dagster_assets import build_assets, build_resources
from adrd_assets.graph.failures import Problem
from adrd_assets.graph.step import Step
from adrd_assets.graph.study import Study
from resources.instance import HOLDS_LOCK, QUIET, fail_orphans, open_instance, sync_partitions


class Launcher(ExitStack):
    """Use with the study's lock held. Without an instance, it opens the study's own and closes it afterwards."""

    def __init__(self, study: Study, instance: dg.DagsterInstance | None) -> None:
        super().__init__()
        self._study = study
        self._given = instance

    def __enter__(self) -> Self:
        self.enter_context(warnings.catch_warnings(action="ignore"))
        return self

    @cached_property
    def instance(self) -> dg.DagsterInstance:
        if self._given is not None:
            return self._given
        instance = self.enter_context(
            open_instance(self._study.folder, self._study.settings.operations.dagster_postgres)
        )
        fail_orphans(instance)
        return instance

    @cached_property
    def _job(self) -> dg.JobDefinition:
        """The job behind the UI's Materialize button, so that the UI lists these runs by their assets."""
        definitions = dg.Definitions(build_assets(), resources=build_resources(self._study))
        return definitions.resolve_implicit_global_asset_job_def()

    def sync_sites(self) -> None:
        sync_partitions(self.instance, "site", self._study.wanted_sites())

    def launch(self, steps: list[Step], partition: str) -> Problem | None:
        self.sync_sites()
        tags = {HOLDS_LOCK: "yes"}
        if steps[0].per == "provider":
            providers = sync_partitions(self.instance, "provider", self._list_providers())
            tags["dagster/asset_partition_range_start"] = providers[0]
            tags["dagster/asset_partition_range_end"] = providers[-1]
        result = self._job.execute_in_process(
            asset_selection=[dg.AssetKey(table) for step in steps for table in step.outputs],
            partition_key=partition if steps[0].per == "site" else None,
            instance=self.instance,
            run_config=QUIET,
            tags=tags,
            raise_on_error=False,
        )
        return None if result.success else _read_problem(result)

    def _list_providers(self) -> list[str]:
        providers = self._study.scan("note_embeddings").select(pl.col("provider").unique()).collect()
        return providers.to_series().to_list() or ["none"]


def _read_problem(result: dg.ExecuteInProcessResult) -> Problem:
    for event in result.get_step_failure_events():
        failure = event.step_failure_data.user_failure_data
        if failure is not None:
            exit_code, stops_all = (failure.metadata[name].value for name in ("exit_code", "stops_all"))
            return Problem(failure.description or "", int(str(exit_code)), bool(stops_all))
    stopped = f"Dagster run {result.run_id} was interrupted or could not go on. Finished work is kept."
    return Problem(stopped, 1, stops_all=True)
