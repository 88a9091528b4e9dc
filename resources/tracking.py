"""One MLflow run per Dagster run that computes something, through dagster-mlflow."""

import os
import shutil
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dagster as dg

from resources.errors import ResourceError
from resources.files import hash_json, move_into_place
from resources.study_folder import StudyFolder

_STUDY_TAG = "adrd.study"


def open_experiment(name: str, artifacts: str | None) -> str:
    """The name of a live experiment. A deleted one keeps its name but takes no runs, so another follows it."""
    import mlflow

    candidate, number = name, 1
    while (found := mlflow.get_experiment_by_name(candidate)) is not None and found.lifecycle_stage != "active":
        number += 1
        candidate = f"{name} ({number})"
    if found is None:
        mlflow.create_experiment(candidate, artifact_location=artifacts)
    return candidate


class Tracking:
    """MLflow takes seconds to import, so nothing is opened until `start`.

    dagster-mlflow's hook ends a run only after a job's last step, which a partial refresh skips. `finish` does instead.
    """

    def __init__(self, study: StudyFolder, context: dg.InitResourceContext) -> None:
        self._study = study
        self._context = context
        self._mlflow: Any = None
        self.status = "FINISHED"

    def start(self, *, uri: str | None, params: Mapping[str, Any]) -> None:
        if self._mlflow is not None:
            return
        # By default an unreachable server is retried for minutes.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
        os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        import mlflow

        try:
            self._mlflow = self._open(uri)
        except mlflow.MlflowException:
            if uri is None:
                raise
            raise ResourceError(
                "The MLflow server did not accept the run. Check operations.mlflow_uri in study.yaml, or remove it."
            ) from None
        self._mlflow.log_params(dict(params))

    def log(self, *, metrics: Mapping[str, float], tags: Mapping[str, str], figures: list[Path]) -> None:
        self._mlflow.log_metrics(dict(metrics))
        self._mlflow.set_tags(dict(tags))
        for figure in figures:
            self._mlflow.log_artifact(str(figure), "figures")

    def finish(self) -> None:
        if self._mlflow is not None:
            self._mlflow.end_run(status=self.status)

    def _open(self, uri: str | None) -> Any:
        import mlflow
        from dagster_mlflow.resources import MlFlow

        mlflow.set_tracking_uri(uri or self._make_database())
        # An experiment remembers where its figures go, so a study that has moved starts another.
        study_id = hash_json(str(self._study.root))[:8]
        experiment = f"adrd {self._study.root.name} {study_id}"
        artifacts = None if uri else (self._study.private / "mlflow" / "artifacts").as_uri()
        experiment = open_experiment(experiment, artifacts)
        # The study's lock is held, so a run that is still open belongs to a process that was killed.
        still_open = f"tags.`{_STUDY_TAG}` = '{study_id}' and attributes.status = 'RUNNING'"
        for orphan in mlflow.search_runs(experiment_names=[experiment], filter_string=still_open, output_format="list"):
            mlflow.MlflowClient().set_terminated(orphan.info.run_id, "KILLED")
        experiment_id = mlflow.get_experiment_by_name(experiment).experiment_id
        run = self._context.run
        assert run is not None and self._context.instance is not None
        run_id = mlflow.MlflowClient().create_run(experiment_id, tags={_STUDY_TAG: study_id}).info.run_id
        config = {"experiment_name": experiment, "mlflow_run_id": run_id}
        self._context.instance.add_run_tags(run.run_id, {"mlflow_run_id": run_id})
        with warnings.catch_warnings(action="ignore"):
            return MlFlow(self._context.replace_config(config))

    def _make_database(self) -> str:
        """Built aside and renamed, because MLflow cannot finish a schema whose creation was cut short."""
        import mlflow

        database = self._study.private / "mlflow" / "mlflow.db"
        if not database.exists():
            draft = self._study.scratch / "mlflow.db"
            draft.parent.mkdir(exist_ok=True)
            draft.unlink(missing_ok=True)
            mlflow.MlflowClient(f"sqlite:///{draft}").search_experiments()
            shutil.copyfile(draft, copy := draft.with_suffix(".whole"))
            move_into_place(copy, database)
        return f"sqlite:///{database}"
