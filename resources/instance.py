"""The study's own Dagster instance, and its recovery after a kill."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import yaml
from dagster._core.instance.ref import InstanceRef

from resources.errors import ResourceError
from resources.files import write_atomically
from resources.study_folder import StudyFolder

HOLDS_LOCK = ".dagster/adrd_holds_lock"
"""The prefix hides the tag in the UI."""
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
"""Run configuration that keeps Dagster's events off the terminal. The UI has them all."""


def open_instance(study: StudyFolder, postgres_url: str | None = None) -> dg.DagsterInstance:
    """Also writes the instance's settings to its home, for the UI's processes to find."""
    home = study.make_private() / "dagster"
    config = yaml.safe_load(Path(__file__).with_name("dagster.yaml").read_bytes())
    if postgres_url:
        _reach_postgres(postgres_url)
        # Dagster's SQL needs this driver, which is no longer SQLAlchemy's default.
        config["storage"] = {"postgres": {"postgres_url": postgres_url.replace("://", "+psycopg2://", 1)}}
    write_atomically(home / "dagster.yaml", yaml.safe_dump(config))
    log = {"module": "resources.event_log", "class": "OpenEventLog", "config": {"base_dir": str(home / "history/runs")}}
    overrides = {} if postgres_url else {"event_log_storage": log}
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=overrides))


def _reach_postgres(url: str) -> None:
    """Dagster would retry for a minute, and end in a traceback."""
    try:
        import dagster_postgres  # noqa: F401
        import psycopg
    except ImportError:
        raise ResourceError("operations.dagster_postgres needs the extra named postgres. Install it.") from None
    try:
        psycopg.connect(url, connect_timeout=10).close()
    except psycopg.Error:
        raise ResourceError(
            "PostgreSQL did not accept the connection. Check operations.dagster_postgres in study.yaml, and PGPASSWORD."
        ) from None


def fail_orphans(instance: dg.DagsterInstance, *, sparing: str | None = None) -> None:
    """Call with the study's lock held: any other run that claims to hold it has died, and its pool slot is stuck."""
    unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=unfinished, tags={HOLDS_LOCK: "yes"})):
        if run.run_id != sparing:
            instance.event_log_storage.free_concurrency_slots_for_run(run.run_id)
            instance.report_run_failed(run, "The run's process was stopped. The next run takes up its work.")


@contextmanager
def locked_for_run(study: StudyFolder, instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Hold the study's lock for a run, unless the refresh that started the run holds it already."""
    lock = study.lock()
    if lock.is_locked:
        yield
        return
    with lock:
        fail_orphans(instance, sparing=run_id)
        instance.add_run_tags(run_id, {HOLDS_LOCK: "yes"})
        try:
            yield
        finally:
            instance.add_run_tags(run_id, {HOLDS_LOCK: "no"})


def sync_partitions(instance: dg.DagsterInstance, name: str, keys: list[str]) -> list[str]:
    """Make `keys` the partitions of that name, and return them in Dagster's order, which ranges follow."""
    known = instance.get_dynamic_partitions(name)
    for key in set(known) - set(keys):
        instance.delete_dynamic_partition(name, key)
    instance.add_dynamic_partitions(name, sorted(set(keys) - set(known)))
    return list(instance.get_dynamic_partitions(name))
