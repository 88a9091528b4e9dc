"""`adrd models`"""

from pathlib import Path
from typing import Annotated

import typer

from adrd_assets.progress import console


def models(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put them.")],
    study: Annotated[
        Path | None, typer.Option("--study", metavar="STUDY", help="Gather the models that its settings name.")
    ] = None,
) -> None:
    """Gather the pretrained models into a folder, to carry to a machine with no internet access."""
    from adrd_assets.graph.study import Study
    from adrd_assets.settings.study import Settings
    from adrd_assets.symptoms.card import STARTER_ENCODER
    from resources.models import copy_to_cache, list_local_files, locate_model

    settings, root = (Study.open(study).settings, study) if study else (Settings(), folder)
    names = (settings.notes.encoder, settings.symptoms.starter_encoder or STARTER_ENCODER, settings.symptoms.encoder)
    for name in dict.fromkeys(filter(None, names)):
        if not list_local_files(name, root=root):
            copy_to_cache(locate_model(name, root=root), folder)
            print(name)
    console.print(f"Copy {folder} to the other machine, and set HF_HUB_CACHE to its path there.")
