"""`adrd init`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from adrd_assets.cli.options import StudyArgument
from adrd_assets.errors import InputError
from adrd_assets.progress import console
from resources.study_folder import StudyFolder


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


def init(
    study: StudyArgument,
    preset: Annotated[Preset, typer.Option(help="'paper' selects each method as published.")] = Preset.DEFAULT,
) -> None:
    """Make a study folder with a short, commented study.yaml."""
    make_study(study, preset)
    console.print(f"Put each site's files in {study}/inbox/<site>/<extract>/, then run: adrd check {study}")


def make_study(study: Path, preset: Preset) -> None:
    folder = StudyFolder(study)
    if folder.settings_file.exists() or study.is_file():
        raise InputError(f"{study} exists already, and is left as it is. Name a new folder, or edit its study.yaml.")
    folder.inbox.mkdir(parents=True, exist_ok=True)
    folder.make_private()
    template = Path(__file__).with_name("study.yaml").read_text(encoding="utf-8")
    folder.settings_file.write_text(template.replace("preset: default", f"preset: {preset}"), encoding="utf-8")
