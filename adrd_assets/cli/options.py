"""What several commands share."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

if TYPE_CHECKING:
    import polars as pl

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.", show_default=False)]


def print_csv(table: "pl.DataFrame | pl.LazyFrame") -> None:
    from adrd_assets.report.spreadsheets import defuse_formulas

    defuse_formulas(table.lazy()).sink_csv(open_output())


def open_output() -> BinaryIO:
    sys.stdout.flush()
    if hasattr(signal, "SIGPIPE"):
        # End quietly under `| head`, as other Unix tools do.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return sys.stdout.buffer
