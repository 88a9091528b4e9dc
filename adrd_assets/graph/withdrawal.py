"""Taking patients out of everything derived."""

import shutil

import polars as pl

from adrd_assets.audit import log
from adrd_assets.graph import catalog
from adrd_assets.graph.execution import open_cache
from adrd_assets.graph.step import Step
from adrd_assets.graph.study import Study
from resources import labels
from resources.withdrawals import Withdrawals
from resources.workers import Workers


def is_known(study: Study, site: str, patient_id: str) -> bool:
    """Whether the store holds the patient, or they have withdrawn before."""
    stored = (
        site in study.loaded_sites() and study.scan("patients", site).filter(patient_id=patient_id).collect().height
    )
    return bool(stored or Withdrawals(study.folder).holds(site, pl.Series([patient_id])).item())


def erase(study: Study, patients: list[tuple[str, str]]) -> None:
    """Call with the study's lock held. It needs no readable extract.

    The list of withdrawals is written only after the erasing, so no one on it is still in a table, whenever this stops.
    """
    labels.forget(study.folder, patients)
    open_cache(study.folder, Workers()).forget(f"{site}/{patient_id}" for site, patient_id in patients)
    shutil.rmtree(study.folder.private / "errors", ignore_errors=True)
    sites = {site for site, _ in patients}
    shared: set[Step] = set()
    places = []
    for step in catalog.steps_for():
        # What is made across sites, and all that follows from it, was shaped by these patients at every site.
        if step.per != "site" or shared.intersection(catalog.parents(step)):
            shared.add(step)
        stored = {partition for table in step.outputs for partition in study.store.partitions(table)}
        places += [(step, partition) for partition in sorted(stored if step in shared else stored & sites)]
    study.discard(places, "tables erased")
    Withdrawals(study.folder).add(patients)
    # The labelling page takes no lock, and may have saved one meanwhile.
    labels.forget(study.folder, patients)
    log.record(study.folder, "withdrawal", patients=len(patients))
