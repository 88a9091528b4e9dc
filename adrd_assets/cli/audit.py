"""`adrd audit`"""

from typing import Annotated

import typer

from adrd_assets.cli.options import StudyArgument


def audit(
    study: StudyArgument,
    patient: Annotated[str | None, typer.Option(metavar="SITE/ID", help="List where their data went.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check every file against the log; exit 1 if one differs.")
    ] = False,
) -> None:
    """Write the lineage record for an IRB, as HTML and W3C PROV JSON, and print where it is."""
    from adrd_assets.audit import log
    from adrd_assets.audit.patient import parse_patient, trace_patient
    from adrd_assets.audit.record import write_record
    from adrd_assets.audit.verification import find_faults
    from adrd_assets.graph.refresh import locked
    from adrd_assets.graph.study import Study

    opened = Study.open(study)
    with locked(opened):
        if patient is not None:
            print(*trace_patient(opened, *parse_patient(patient)), sep="\n")
            log.record(opened.folder, "patient traced")
        if verify:
            faults = find_faults(opened.folder)
            print(*faults or ["Verified: every input, stored asset, result and log entry is as recorded."], sep="\n")
            raise typer.Exit(1 if faults else 0)
        if patient is None:
            print(*write_record(opened), sep="\n")
