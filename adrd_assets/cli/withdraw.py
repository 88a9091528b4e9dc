"""`adrd withdraw`"""

from typing import TYPE_CHECKING, Annotated

import typer

from adrd_assets.cli.options import StudyArgument
from adrd_assets.cli.run import run
from adrd_assets.errors import InputError
from adrd_assets.progress import console

if TYPE_CHECKING:
    from adrd_assets.graph.study import Study


def withdraw(study: StudyArgument, patients: Annotated[list[str], typer.Argument(metavar="SITE/ID...")]) -> None:
    """Take patients out of everything derived, for good, and rebuild it. Prints the inbox files that hold them."""
    from adrd_assets.audit.patient import parse_patient
    from adrd_assets.graph import catalog
    from adrd_assets.graph.refresh import locked
    from adrd_assets.graph.study import Study
    from adrd_assets.graph.withdrawal import erase, is_known

    opened = Study.open(study)
    named = list(dict.fromkeys(map(parse_patient, patients)))
    with locked(opened):
        holders, in_inbox = _search_inbox(opened, named)
        for place, patient in enumerate(named, start=1):
            if patient not in in_inbox and not is_known(opened, *patient):
                raise InputError(
                    f"Patient number {place} in your list is not in this study, so no one was withdrawn. "
                    "Check the site and the id."
                )
        computed = [table for table in catalog.producers() if opened.is_computed(table)]
        erase(opened, named)
        console.print("Withdrawn. These inbox files, which are yours to clean, still hold their rows:")
        for label in holders:
            print(f"inbox/{label}", flush=True)
        console.print("Earlier exports, frozen models (aggregates only) and copies of the report are not changed.")
        if computed:
            run(study, computed)


def _search_inbox(study: "Study", patients: list[tuple[str, str]]) -> tuple[list[str], set[tuple[str, str]]]:
    from adrd_assets.extracts.holders import find_holders
    from adrd_assets.extracts.inventory import take_inventory

    files: list[str] = []
    found: set[tuple[str, str]] = set()
    for site in sorted({site for site, _ in patients}.intersection(study.wanted_sites())):
        settings = study.settings.extracts.for_site(site)
        try:
            inventory = take_inventory(study.folder.inbox / site, study.folder.inbox_files(site), settings)
        except InputError as error:
            console.print(f"inbox/{site} could not be searched. {error}")
            continue
        holders, others = find_holders(inventory, settings, [each for where, each in patients if where == site])
        if others:
            console.print(f"Not read by patient id, so check them yourself: {', '.join(others)}")
        files += holders
        found |= {(site, each) for ids in holders.values() for each in ids}
    return files, found
