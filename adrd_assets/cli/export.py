"""`adrd export`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from adrd_assets.cli.options import StudyArgument, print_csv
from adrd_assets.errors import InputError


def export(
    study: StudyArgument,
    asset: Annotated[str, typer.Argument(metavar="ASSET", help="Such as cohort or clusters.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A .csv or .parquet file to write instead.")] = None,
) -> None:
    """Print an asset's table as CSV, all sites together. It may hold patient data, so the audit records it."""
    import polars as pl

    from adrd_assets.audit import log
    from adrd_assets.graph.study import Study
    from adrd_assets.report.spreadsheets import defuse_formulas

    opened = Study.open(study)
    table = opened.scan(asset)
    if out is not None:
        check_destination(out, forbidden=(opened.folder.results, opened.folder.inbox))
    versions = {record.partition: record.tables[asset] for record in opened.records(asset)}
    destination = str(out.resolve()) if out else "standard output"
    log.record(opened.folder, "export", table=asset, versions=versions, destination=destination)
    as_text = table.with_columns(pl.col(pl.Binary).bin.encode("base64"))
    if out is None:
        print_csv(as_text)
        return
    with os.fdopen(os.open(out, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        table.sink_parquet(file) if out.suffix.lower() == ".parquet" else defuse_formulas(as_text).sink_csv(file)


def check_destination(out: Path, *, forbidden: tuple[Path, ...], option: str = "--out") -> None:
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{option} {out}: the name must end in .csv or .parquet.")
    if not out.parent.is_dir():
        raise InputError(f"{option} {out}: there is no folder {out.parent}.")
    if any(out.resolve().is_relative_to(folder.resolve()) for folder in forbidden):
        raise InputError(f"{option} {out}: an export may hold patient data, so it cannot go in results/ or inbox/.")
