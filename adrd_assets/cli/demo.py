"""`adrd demo`"""

from pathlib import Path
from typing import Annotated

import typer

from adrd_assets.cli.init import Preset, make_study
from adrd_assets.cli.run import run
from adrd_assets.errors import InputError
from adrd_assets.progress import timed
from resources.study_folder import StudyFolder


def demo(study: Annotated[Path, typer.Argument(metavar="[STUDY]")] = Path("demo")) -> None:
    """Simulate two sites, run everything, and print where the report is."""
    from adrd_assets.simulate.hospital import DEMO, simulate

    folder = StudyFolder(study)
    extracts = {site: folder.inbox / site / "simulated" for site in DEMO}
    if any(path.parent not in extracts.values() for site in folder.sites() for path in folder.inbox_files(site)):
        raise InputError(f"{study} holds other extracts, and simulated patients must not join them. Name a new folder.")
    if not folder.settings_file.exists():
        make_study(study, Preset.DEFAULT)
    with timed("simulating two sites"):
        for site, options in DEMO.items():
            simulate(**options).write(extracts[site])
    run(study)
