"""`adrd simulate`"""

from pathlib import Path
from typing import Annotated

import typer

from adrd_assets.progress import console


def simulate(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where to write, such as study/inbox/north/2025-01.")
    ],
    patients: Annotated[int, typer.Option(help="How many patients, with or without dementia.")] = 1000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same files.")] = 0,
    subtypes: Annotated[int, typer.Option(help="How many subtypes to plant: 2 to 5, or 0 for none.")] = 3,
    notes: Annotated[bool, typer.Option(help="Whether to write clinical notes.")] = True,
) -> None:
    """Write a synthetic extract and its planted truth."""
    from adrd_assets.simulate import hospital

    hospital.check_folder(folder)
    hospital.simulate(patients=patients, seed=seed, subtypes=subtypes, notes=notes).write(folder)
    console.print(f"Wrote {patients:,} simulated patients to {folder}. What was planted is in truth.csv.")
