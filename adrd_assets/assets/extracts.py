"""From each site's inbox to the canonical tables."""

from pathlib import Path

import polars as pl

from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.extracts import TABLES
from adrd_assets.settings.extracts import ExtractSettings
from resources.study_folder import StudyFolder


def _inputs(study: StudyFolder, site: str) -> list[Path | str]:
    return [*study.inbox_files(site)]


@step(*TABLES, group="extracts", per="site", watch=_inputs)
def extract(site: str, settings: ExtractSettings, run: Run) -> tuple[pl.LazyFrame, ...]:
    from adrd_assets.extracts.inventory import take_inventory
    from adrd_assets.extracts.site import read_site

    own = settings.for_site(site)
    inventory = take_inventory(run.study.inbox / site, run.study.inbox_files(site), own)
    tables = read_site(site, inventory, own, run.scratch, withdrawn=lambda ids: run.withdrawn(site, ids))
    return tuple(tables.values())
