"""The commands, and how any failure ends. Commands import what they need when called, so that --help is quick."""

import atexit
import gc
import sys
from contextlib import suppress
from pathlib import Path

import typer

from adrd_assets.cli import (
    assign,
    audit,
    check,
    demo,
    export,
    freeze,
    init,
    label,
    models,
    run,
    simulate,
    text,
    ui,
    withdraw,
)

app = typer.Typer(
    help="Dementia subtypes from health records. Start with: adrd demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(init.init)
app.command()(check.check)
app.command()(run.run)
app.command()(export.export)
app.command()(ui.ui)
app.command()(audit.audit)
app.command()(withdraw.withdraw)
app.command()(freeze.freeze)
app.command()(assign.assign)
app.command()(label.label)
app.add_typer(text.app, name="text")
app.command()(simulate.simulate)
app.command()(models.models)


def main() -> None:
    # The libraries bring a million objects that never die. Searching them for garbage costs seconds, and again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="adrd")
    except SystemExit:
        raise
    except BaseException as error:  # A panic in Polars is no Exception.
        from adrd_assets.graph.failures import describe
        from adrd_assets.progress import console
        from resources.study_folder import StudyFolder

        studies = []
        with suppress(OSError):
            studies = [StudyFolder(Path(word).resolve()) for word in sys.argv[2:] if Path(word, "inbox").is_dir()]
        problem = describe(error, studies[0] if studies else None)
        console.print(f"Error: {problem}")
        sys.exit(problem.exit_code)
