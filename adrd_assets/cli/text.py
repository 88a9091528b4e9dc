"""`adrd text`"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adrd_assets.cli.options import print_csv
from adrd_assets.cli.rows import read_rows

if TYPE_CHECKING:
    from adrd_assets.decline.evidence import Reader
    from resources.device import Device

app = typer.Typer(help="Score each row of a table's text column.", no_args_is_help=True, rich_markup_mode=None)

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, Parquet or xlsx with a text column.")]
StudyOption = Annotated[
    Path | None, typer.Option("--study", metavar="STUDY", help="Use this study's model, with its labels and settings.")
]
_ROWS_AT_ONCE = 2000


@app.command()
def symptoms(file: FileArgument, study: StudyOption = None) -> None:
    """Print impaired, intact or none for seven domains, one row for each row of FILE."""
    import polars as pl

    from adrd_assets.assets.symptom_reader import describe_starter, locate_starter_encoder, open_reader
    from adrd_assets.progress import console, track
    from adrd_assets.symptoms.card import PART, Card
    from adrd_assets.symptoms.counting import name_states, read_texts
    from resources.device import Device

    texts = [text for batch in read_rows(file, ["text"]) for text in batch["text"]]
    if study is None:
        root, device = Path(), Device()
        parts = {PART: describe_starter(locate_starter_encoder(root)).to_bytes()}
    else:
        root, device, parts = _refresh_model(study)
    card = Card.from_bytes(parts[PART])
    console.print(f"Reading with {card.describe()}.")
    reader = open_reader(card, parts, device, root)
    starts = range(0, max(len(texts), 1), _ROWS_AT_ONCE)
    print_csv(
        pl.concat(name_states(read_texts(texts[at : at + _ROWS_AT_ONCE], reader)) for at in track(starts, "Reading"))
    )


def _refresh_model(study: Path) -> tuple[Path, "Device", dict[str, bytes]]:
    """The study's model as of its latest labels; the starter, if it has no notes."""
    from adrd_assets.assets.symptom_reader import describe_starter, locate_starter_encoder
    from adrd_assets.graph.refresh import refresh
    from adrd_assets.graph.study import Study
    from adrd_assets.schemas.base import Weights
    from adrd_assets.symptoms.card import PART
    from resources.device import Device

    opened = Study.open(study)
    root, settings, parts = opened.folder.root, opened.settings, {}
    if opened.wanted_sites():
        refresh(opened, ["symptom_model"])
        parts = Weights.to_parts(opened.scan("symptom_model").collect())
    if not parts:
        files = locate_starter_encoder(
            root, named=settings.symptoms.starter_encoder, notes_encoder=settings.notes.encoder
        )
        parts = {PART: describe_starter(files).to_bytes()}
    return root, Device(settings.operations.device), parts


@app.command()
def decline(file: FileArgument, study: StudyOption = None) -> None:
    """Print the probability that a note's section shows cognitive decline, one row for each row of FILE."""
    import polars as pl

    from adrd_assets.decline.evidence import score_sections
    from adrd_assets.progress import track

    reader, headers = _open_decline_model(study)
    texts = (text for batch in read_rows(file, ["text"]) for text in batch["text"])
    print_csv(pl.DataFrame({"probability": score_sections(reader, track(texts, "Reading"), headers).round(6)}))


def _open_decline_model(study: Path | None) -> tuple["Reader", Mapping[str, str]]:
    """The model that reads the study's notes, as of its latest labels, and its headers; else the starter."""
    from adrd_assets.decline.evidence import open_reader
    from adrd_assets.decline.starter import fit_default_model
    from adrd_assets.progress import console

    if study is None:
        return fit_default_model(), {}
    from adrd_assets.graph.refresh import refresh
    from adrd_assets.graph.study import Study

    opened = Study.open(study)
    tables = ["decline_network"] * (opened.settings.decline.model == "network") + ["decline_model"]
    if opened.wanted_sites():
        refresh(opened, tables)
        for table in tables:
            if (stored := opened.scan(table).collect()).height:
                console.print(f"Reading with the study's {table}.")
                return open_reader(stored), opened.settings.headers.everyone
    console.print("The study has no model of its own, so the starter model is reading.")
    return fit_default_model(), opened.settings.headers.everyone
