"""`adrd run`"""

from typing import Annotated

import typer

from adrd_assets.cli.options import StudyArgument


def run(
    study: StudyArgument,
    assets: Annotated[list[str] | None, typer.Argument(metavar="[ASSET]...", help="Default: all.")] = None,
) -> None:
    """Bring the named assets and their ancestors up to date. Prints where the report is."""
    from adrd_assets import api

    report = api.run(study, *assets or ())
    if not assets or "report" in assets:
        print(report)
