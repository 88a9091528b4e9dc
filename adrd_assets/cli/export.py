"""`adrd export`"""

import os
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from adrd_assets.cli.options import StudyArgument, open_output
from adrd_assets.errors import InputError


def export(
    study: StudyArgument,
    asset: Annotated[str, typer.Argument(metavar="ASSET", help="Such as cohort or clusters.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A .csv or .parquet file to write instead.")] = None,
) -> None:
    """Print an asset's table as CSV, all sites together. It may hold patient data, so the audit records it."""
    import polars as pl

    from adrd_assets.api import exporting
    from adrd_assets.graph.study import Study
    from adrd_assets.report.spreadsheets import defuse_formulas

    opened = Study.open(study)
    if out is not None:
        check_destination(out, forbidden=(opened.folder.results, opened.folder.inbox))
    # Drafted first, so that a reader who pauses does not keep the study locked.
    with tempfile.TemporaryFile(dir=opened.folder.make_private()) as draft:
        with exporting(opened, asset, destination=str(out.resolve()) if out else "standard output") as table:
            if out and out.suffix.lower() == ".parquet":
                table.sink_parquet(draft)
            else:
                defuse_formulas(table.with_columns(pl.col(pl.Binary).bin.encode("base64"))).sink_csv(draft)
        draft.seek(0)
        with open_private(out) if out else nullcontext(open_output()) as file:
            shutil.copyfileobj(draft, file)


def open_private(path: Path) -> BinaryIO:
    """For writing a file that only its owner may read."""
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb")


def check_destination(out: Path, *, forbidden: tuple[Path, ...], option: str = "--out") -> None:
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{option} {out}: the name must end in .csv or .parquet.")
    if not out.parent.is_dir():
        raise InputError(f"{option} {out}: there is no folder {out.parent}.")
    if any(out.resolve().is_relative_to(folder.resolve()) for folder in forbidden):
        raise InputError(f"{option} {out}: an export may hold patient data, so it cannot go in results/ or inbox/.")
