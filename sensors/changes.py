"""The sensor for new, changed or removed extracts, settings and labels."""

import json
import time
from collections.abc import Callable
from typing import NamedTuple

import dagster as dg
from filelock import Timeout

from resources.files import hash_json, stamp
from resources.inbox import is_being_copied, list_files
from resources.study_folder import StudyFolder


class Surroundings(NamedTuple):
    """What only the settings can tell the sensor."""

    settle_seconds: float
    state: object
    """Anything else whose change calls for a refresh."""


def build_change_sensor(
    study: StudyFolder, job: dg.JobDefinition, look_around: Callable[[], Surroundings]
) -> dg.SensorDefinition:
    @dg.sensor(job=job, minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
    def study_changes(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Starts one refresh for each change to the inbox, study.yaml or the labels, once the files are at rest."""
        if not study.inbox.is_dir() and not study.settings_file.exists():
            return dg.SkipReason(f"There is no study at {study.root}. Name one in ADRD_STUDY.")
        surroundings = look_around()
        files = [study.settings_file, *list_files(study.inbox), *list_files(study.private / "labels")]
        signature = hash_json([surroundings.state, [(str(path), stamp(path)) for path in files]])
        seen = json.loads(context.cursor or "{}")
        if seen.get("signature") != signature:
            seen = {"signature": signature, "since": time.time(), "is_requested": False}
            context.update_cursor(json.dumps(seen))
        if seen["is_requested"]:
            return dg.SkipReason("Nothing has changed.")
        if time.time() - seen["since"] < surroundings.settle_seconds or is_being_copied(study.inbox, quiet_seconds=0):
            return dg.SkipReason("Files are changing. Waiting until they are at rest.")
        if _is_busy(study):
            return dg.SkipReason("Waiting for the current run to end.")
        context.update_cursor(json.dumps(seen | {"is_requested": True}))
        return dg.RunRequest()

    return study_changes


def _is_busy(study: StudyFolder) -> bool:
    try:
        with study.lock().acquire(blocking=False):
            return False
    except Timeout:
        return True
