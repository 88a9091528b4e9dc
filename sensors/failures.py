"""The sensor that sends failures to a webhook."""

from collections.abc import Callable

import dagster as dg

from resources import webhook
from resources.study_folder import StudyFolder

REPORTED_ELSEWHERE = "adrd/reported_elsewhere"
"""Tags a run that failed only because a run that it started did."""


def build_failure_sensor(study: StudyFolder, find_url: Callable[[], str | None]) -> dg.SensorDefinition:
    # The runs that a refresh starts in its own process belong to no code location.
    @dg.run_failure_sensor(
        monitor_all_code_locations=True, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def failures_to_webhook(context: dg.RunFailureSensorContext) -> None:
        """Posts each failed run to operations.webhook_url, if that is set."""
        url, run = find_url(), context.dagster_run
        if url is None or REPORTED_ELSEWHERE in run.tags:
            return
        # Only our own failures' words are known to hold no patient data.
        failures = (event.step_failure_data.user_failure_data for event in context.get_step_failure_events())
        reason = " ".join(failure.description or "" for failure in failures if failure) or "The run was stopped."
        webhook.post(url, {"text": f"adrd study {study.root.name}: {reason}", "dagster_run_id": run.run_id})

    return failures_to_webhook
