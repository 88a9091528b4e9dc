"""From each site's inbox to the canonical tables."""

from pathlib import Path

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.graph.step import Run, step
from adrd_assets.progress import console
from adrd_assets.schemas.extracts import TABLES
from adrd_assets.settings.extracts import ExtractSettings
from adrd_assets.settings.loading import load_settings
from resources.study_folder import StudyFolder


def _inputs(study: StudyFolder, site: str) -> list[Path | str]:
    files, settings = study.inbox_files(site), load_settings(study.root).extracts.for_site(site)
    if settings.database is None:
        return [*files]
    from adrd_assets.extracts.inventory import take_inventory
    from adrd_assets.extracts.sources.database import DatabaseSheet

    try:
        sheets = take_inventory(study.inbox / site, files, settings).used()
        return [*files, *(sheet.checksum() for sheet in sheets if isinstance(sheet, DatabaseSheet))]
    except InputError:
        # The step then runs, and says what is wrong, for this site alone.
        return [*files, "unreadable"]


@step(*TABLES, group="extracts", per="site", watch=_inputs)
def extract(site: str, settings: ExtractSettings, run: Run) -> tuple[pl.LazyFrame, ...]:
    from adrd_assets.extracts.inventory import take_inventory
    from adrd_assets.extracts.site import read_site
    from adrd_assets.extracts.summary import list_cautions

    own = settings.for_site(site)
    inventory = take_inventory(run.study.inbox / site, run.study.inbox_files(site), own)
    tables = read_site(site, inventory, own, run.scratch, withdrawn=lambda ids: run.withdrawn(site, ids))
    for caution in list_cautions(inventory, tables["extract_profile"].collect()):
        console.print(f"{site}: {caution}")
    return tuple(tables.values())
