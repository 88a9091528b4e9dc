"""`adrd assign`"""

import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adrd_assets.cli.freeze import list_frozen
from adrd_assets.cli.options import StudyArgument, print_csv
from adrd_assets.errors import InputError
from adrd_assets.progress import console

if TYPE_CHECKING:
    from adrd_assets.graph.study import Study
    from adrd_assets.notes.embedding import Encode
    from adrd_assets.subtypes.placement.frozen import Frozen
    from resources.study_folder import StudyFolder


def assign(
    study: StudyArgument,
    extract: Annotated[Path, typer.Argument(metavar="EXTRACT", help="A folder of tables, in any format that is read.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NUMBER|FOLDER", help="A frozen model, the study's or another site's. Default: the latest."
        ),
    ] = None,
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="The patients' site. Default: from the extract's path.")
    ] = None,
) -> None:
    """Place an extract's dementia patients in frozen subtypes, with no refit. Prints CSV; stores nothing of them."""
    import polars as pl

    from adrd_assets.audit import log
    from adrd_assets.extracts.inventory import take_inventory
    from adrd_assets.extracts.site import read_site
    from adrd_assets.graph.refresh import locked
    from adrd_assets.graph.study import Study
    from adrd_assets.report.disclosure import format_count
    from adrd_assets.subtypes.placement.frozen import unpack
    from adrd_assets.subtypes.placement.newcomers import place_newcomers
    from resources.inbox import list_files
    from resources.withdrawals import Withdrawals

    opened = Study.open(study)
    source = _find_model(opened.folder, model)
    frozen = unpack(source)
    if not extract.is_dir():
        raise InputError(f"{extract} is not a folder. Name the folder that holds the patients and diagnoses tables.")
    withdrawals, tables, n_read = Withdrawals(opened.folder), [], 0
    with locked(opened):
        opened.folder.scratch.mkdir(exist_ok=True)
        for name, folder in _find_sites(extract.resolve(), site).items():
            # The site's column mapping applies, but its database is not part of this extract.
            reading = opened.settings.extracts.for_site(name).model_copy(update={"database": None})
            inventory = take_inventory(folder, list_files(folder), reading)
            with tempfile.TemporaryDirectory(dir=opened.folder.scratch) as scratch:
                withdrawn = partial(withdrawals.holds, name)
                read = read_site(name, inventory, reading, Path(scratch), withdrawn=withdrawn)
                n_read += read["patients"].select(pl.len()).collect().item()
                tables.append(place_newcomers(frozen, read, lambda: _open_encoder(opened, frozen)))
    placed = pl.concat(tables)
    if placed.is_empty():
        raise InputError(f"No patient in {extract} has a dementia diagnosis and the records that the model needs.")
    n_placed, min_cell = placed.n_unique(["site", "patient_id"]), opened.settings.privacy.min_cell
    log.record(
        opened.folder,
        "assign",
        model=opened.folder.name_of(source),
        digest=frozen.digest,
        extract=str(extract.resolve()),
        patients=format_count(n_placed, min_cell),
    )
    if n_placed < n_read:
        console.print("Patients without a dementia diagnosis are left out.")
    print_csv(placed)


def _find_model(study: "StudyFolder", model: str | None) -> Path:
    if model is not None and not model.isdecimal():
        return Path(model).expanduser().resolve()
    own = list_frozen(study)
    if not own:
        raise InputError(f"The study has no frozen model. Run: adrd freeze {study.root}, or name one with --model.")
    if model is not None and int(model) not in own:
        raise InputError(f"--model {model}: the study's frozen models are {', '.join(map(str, sorted(own)))}.")
    return own[max(own) if model is None else int(model)]


def _find_sites(extract: Path, site: str | None) -> dict[str, Path]:
    """A whole inbox is read site by site. Within one, an extract's site is its folder there; else its own name."""
    from resources.inbox import list_sites

    inbox = extract / "inbox" if (extract / "inbox").is_dir() else extract
    if inbox.name == "inbox" and (sites := list_sites(inbox)):
        if site is not None and site not in sites:
            raise InputError(f"--site {site}: {inbox} has no such folder.")
        return {name: inbox / name for name in sites if site in (None, name)}
    within = [folder.name for folder in (extract, *extract.parents[:1]) if folder.parent.name == "inbox"]
    return {site or (within[0] if within else extract.name): extract}


def _open_encoder(study: "Study", frozen: "Frozen") -> "Encode":
    """The very weights that the model was frozen with: under the study's own name for them, or the model's."""
    from resources.device import Device
    from resources.encoder import Encoder
    from resources.models import locate_model

    wanted, own = frozen.settings.notes, study.settings.notes.encoder
    for name in [own] * (study.folder.root / Path(own).expanduser()).is_dir() + [wanted.encoder]:
        files = locate_model(name, root=study.folder.root)
        if files.revision == frozen.encoder_revision:
            encoder = Encoder(files, Device(study.settings.operations.device), wanted.pooling)
            return lambda texts, owners: encoder(texts)
    raise InputError(
        f"The model was frozen with revision {frozen.encoder_revision} of the encoder {wanted.encoder}, and this "
        "machine has another. Copy the same files here, and name their folder as notes.encoder in study.yaml."
    )
