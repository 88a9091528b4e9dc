"""A study's tables in Python. Each function does what the command of the same job does."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import polars as pl

from adrd_assets.audit import log
from adrd_assets.errors import InputError
from adrd_assets.graph import catalog
from adrd_assets.graph.failures import Problem
from adrd_assets.graph.refresh import locked, refresh
from adrd_assets.graph.study import Study
from adrd_assets.progress import console
from resources.errors import ResourceError

__all__ = ["InputError", "Problem", "ResourceError", "list_assets", "load", "run"]


def run(study: str | PathLike[str], *assets: str) -> Path:
    """Bring the named assets (default: all) and their ancestors up to date, and return the report's path."""
    opened = Study.open(Path(study))
    outcome = refresh(opened, assets)
    outcome.raise_for_bad_sites()
    if not outcome.n_runs:
        console.print("Already up to date.")
    return opened.folder.results / "report.html"


def load(study: str | PathLike[str], asset: str) -> pl.DataFrame:
    """An asset's table, all sites together. It may hold patient data, so the audit records it as an export."""
    with exporting(Study.open(Path(study)), asset, destination="a Python program") as table:
        return table.collect()


def list_assets() -> pl.DataFrame:
    """Every column of every asset, with its type and meaning."""
    rows = [
        (table, schema.__doc__, name, str(spec.dtype), spec.description)
        for step in catalog.steps_for()
        for table, schema in step.outputs.items()
        for name, spec in schema.labelled_specs().items()
    ]
    return pl.DataFrame(rows, ["asset", "holds", "column", "type", "meaning"], orient="row")


@contextmanager
def exporting(study: Study, asset: str, *, destination: str) -> Iterator[pl.LazyFrame]:
    """Holds the study's lock, so that no run replaces one site's rows while another's are read."""
    with locked(study):
        versions = {record.partition: record.tables[asset] for record in study.records(asset)}
        if not study.is_up_to_date(asset):
            console.print(f"{asset} is out of date. Refresh it with: adrd run {study.folder.root} {asset}")
        log.record(study.folder, "export", table=asset, versions=versions, destination=destination)
        yield study.scan(asset)
