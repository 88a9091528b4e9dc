"""`adrd run`"""

from typing import Annotated

import typer

from adrd_assets.cli.options import StudyArgument
from adrd_assets.progress import console


def run(
    study: StudyArgument,
    assets: Annotated[list[str] | None, typer.Argument(metavar="[ASSET]...", help="Default: all.")] = None,
) -> None:
    """Bring the named assets and their ancestors up to date. Prints where the report is."""
    from adrd_assets.graph.refresh import merge_problems, refresh
    from adrd_assets.graph.study import Study

    opened = Study.open(study)
    outcome = refresh(opened, assets or ())
    if outcome.bad_sites:
        raise merge_problems(list(outcome.bad_sites.values()))
    if not outcome.n_runs:
        console.print("Already up to date.")
    if not assets or "report" in assets:
        print(opened.folder.results / "report.html")
