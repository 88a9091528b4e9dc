"""What `adrd ui` and `dagster dev` load. `adrd run` materialises the same assets with the same resources."""

import os
import time
from pathlib import Path

import dagster as dg

from adrd_assets.errors import InputError
from adrd_assets.graph.dagster_assets import build_assets, build_resources
from adrd_assets.graph.failures import FAILURES, Problem, describe
from adrd_assets.graph.refresh import refresh
from adrd_assets.graph.study import Study, paths_in
from adrd_assets.settings.loading import load_operations, load_settings
from resources.files import stamp
from resources.instance import QUIET
from resources.study_folder import StudyFolder
from sensors.changes import Surroundings, build_change_sensor
from sensors.failures import REPORTED_ELSEWHERE, build_failure_sensor


@dg.op(required_resource_keys={"study"})
def bring_up_to_date(context: dg.OpExecutionContext) -> None:
    """Starts one Dagster run for each stage and site that has something stale."""
    study: Study = context.resources.study
    try:
        outcome = refresh(
            study,
            instance=context.instance,
            retry_bad_sites="dagster/sensor_name" not in context.run.tags,
            announce_all=not context.instance.get_dynamic_partitions("site"),
        )
    except FAILURES as error:
        problem = describe(error, study.folder)
        if isinstance(error, Problem):
            context.instance.add_run_tags(context.run.run_id, {REPORTED_ELSEWHERE: "yes"})
    else:
        for site, refusal in outcome.bad_sites.items():
            context.log.warning(f"{site} keeps its last good tables. {refusal}")
        return
    raise dg.Failure(problem.message, allow_retries=False)


@dg.job(description="Brings the whole study up to date, as `adrd run` does.", config=QUIET)
def refresh_study() -> None:
    bring_up_to_date()


def build_definitions(folder: StudyFolder) -> dg.Definitions:
    return dg.Definitions(
        assets=build_assets(),
        jobs=[refresh_study],
        sensors=[
            build_change_sensor(folder, refresh_study, lambda: _look_around(folder)),
            build_failure_sensor(folder, lambda: load_operations(folder.root).webhook_url),
        ],
        resources=build_resources(folder),
        # A process per step would import torch once per step.
        executor=dg.in_process_executor,
    )


def _look_around(folder: StudyFolder) -> Surroundings:
    operations = load_operations(folder.root)
    try:
        named_files = [stamp(path) for path in paths_in(load_settings(folder.root).model_dump())]
    except InputError:
        # The refresh will say what is wrong.
        named_files = None
    # Each start of the UI refreshes once, which resumes a run that was stopped with it.
    started = os.environ.get("ADRD_UI_STARTED")
    period = operations.refresh_hours and time.time() // (3600 * operations.refresh_hours)
    return Surroundings(operations.settle_seconds, [named_files, started, period])


defs = build_definitions(StudyFolder(Path(os.environ.get("ADRD_STUDY", "demo")).resolve()))
