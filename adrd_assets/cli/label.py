"""`adrd label`"""

import getpass
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from adrd_assets.cli.options import StudyArgument
from adrd_assets.errors import InputError
from adrd_assets.progress import console


def label(
    study: StudyArgument,
    task: Annotated[
        Literal["sentences", "sections"], typer.Option(help="Symptom sentences, or decline sections.")
    ] = "sentences",
    labeller: Annotated[str | None, typer.Option(metavar="NAME", help="Default: your login name.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: any free one.", show_default=False)] = 0,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the labels as CSV, and stop.")] = None,
    import_: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Add a table's labels, and stop.")
    ] = None,
) -> None:
    """Serve a page, on this machine only, for labelling sentences and sections. Prints its address."""
    from adrd_assets.cli.label_records import StudyRecords
    from adrd_assets.graph.failures import describe
    from adrd_assets.labelling.desk import Desk
    from adrd_assets.labelling.server import LabelServer
    from resources.labels import identify
    from resources.study_folder import StudyFolder

    records = StudyRecords(StudyFolder.open(study))
    name = (labeller or "").strip() or getpass.getuser()
    if import_:
        console.print(records.import_table(task, import_, name))
    if export:
        console.print(records.export_table(task, export))
    if import_ or export:
        return
    explain = partial(describe, folder=records.folder)
    try:
        server = LabelServer(
            Desk(records, name, identify), port=port, retrain=records.retrain, explain=lambda error: str(explain(error))
        )
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
    with server, suppress(KeyboardInterrupt):
        records.prepare(task)
        console.print("Open this address in a browser on this machine. Answers are saved at once; stop with Ctrl-C.")
        print(server.url + ("#sections" if task == "sections" else ""), flush=True)
        server.serve_forever()
