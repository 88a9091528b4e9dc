"""The report."""

import polars as pl

from adrd_assets.graph.refusals import list_notices
from adrd_assets.graph.reporting import list_context, tables_in_report, write_report
from adrd_assets.graph.step import Run, step
from adrd_assets.graph.study import Study
from adrd_assets.schemas.report import Report
from adrd_assets.settings.study import Settings
from resources.publishing import publish


@step(Report, group="report", after=tables_in_report(), watch=list_context)
def report(settings: Settings, run: Run) -> pl.DataFrame:
    study = Study(run.study)
    study.settings = settings
    run.remarks = list_notices(study)
    files, run.plots = write_report(study, run.remarks)
    run.published = publish(run.study, files, run.scratch)
    return pl.DataFrame({"path": list(files), "n_bytes": [len(content) for content in files.values()]})
