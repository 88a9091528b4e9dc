"""Bringing a study up to date. `adrd run` and the sensor's job both call `refresh`."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from filelock import Timeout

from adrd_assets.errors import InputError
from adrd_assets.graph import catalog, refusals
from adrd_assets.graph.failures import Problem
from adrd_assets.graph.step import Step
from adrd_assets.graph.study import Study
from adrd_assets.progress import console
from resources.files import hash_json
from resources.inbox import is_being_copied
from resources.table_store import POOLED

if TYPE_CHECKING:
    import dagster as dg

    from adrd_assets.graph.launch import Launcher

_QUIET_SECONDS = 1.5


@dataclass
class Refreshed:
    n_runs: int = 0
    bad_sites: dict[str, Problem] = field(default_factory=dict)
    """Sites whose extracts could not be read. The rest of the study was refreshed without their news."""

    def raise_for_bad_sites(self) -> None:
        if self.bad_sites:
            raise merge_problems(list(self.bad_sites.values()))


def refresh(
    study: Study,
    tables: Sequence[str] = (),
    *,
    instance: "dg.DagsterInstance | None" = None,
    retry_bad_sites: bool = True,
    announce_all: bool = False,
) -> Refreshed:
    """Compute what is stale among `tables` (default: all) and their ancestors. Raises a `Problem` if a step fails.

    `announce_all` sends fresh steps through Dagster too, without recomputing them, for an instance that has no history.
    """
    stages = catalog.split_in_stages(catalog.steps_for(tables))
    outcome = Refreshed()
    with locked(study), ExitStack() as stack:
        stack.callback(study.hashes.save)

        @cache
        def launcher() -> "Launcher":
            # An idle run never imports Dagster.
            from adrd_assets.graph.launch import Launcher

            return stack.enter_context(Launcher(study, instance))

        def run(stage: list[Step], partition: str) -> Problem | None:
            stale = stage if announce_all else _find_stale(stage, partition, study)
            outcome.n_runs += bool(stale)
            return launcher().launch(stale, partition) if stale else None

        _wait_for_copies(study)
        if _drop_removed_sites(study):
            launcher().sync_sites()
        outcome.bad_sites = _read_sites(study, stages[0], run, retry=retry_bad_sites)
        refusals.retire_notices(study)
        for stage in stages[1:]:
            for partition in study.partitions(stage[0]):
                if problem := run(stage, partition):
                    # A site that could not be read is the likelier cause of, say, too few patients.
                    raise merge_problems([*outcome.bad_sites.values(), problem])
    return outcome


def merge_problems(problems: list[Problem]) -> Problem:
    return Problem("\n".join(dict.fromkeys(map(str, problems))), min(problem.exit_code for problem in problems))


@contextmanager
def locked(study: Study) -> Iterator[None]:
    lock = study.folder.lock()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        console.print("Waiting for another run on this study to end.")
        lock.acquire()
    try:
        shutil.rmtree(study.folder.scratch, ignore_errors=True)
        yield
    finally:
        lock.release()


def _wait_for_copies(study: Study) -> None:
    quiet_seconds = min(_QUIET_SECONDS, study.settings.operations.settle_seconds)
    n_waits = 0
    while is_being_copied(study.folder.inbox, quiet_seconds=quiet_seconds):
        if (n_waits := n_waits + 1) == 6:
            console.print("Waiting for the copy into the inbox to end.")
        time.sleep(0.5)


def _drop_removed_sites(study: Study) -> bool:
    wanted = study.require_sites()
    if POOLED in wanted:
        raise InputError(f"inbox/{POOLED}: that name stands for all sites together. Rename the folder.")
    removed = sorted(set(study.store.partitions("patients")) - set(wanted))
    for site in removed:
        # Descendants first, so that a kill midway leaves the site's patients to be found next time.
        study.discard(
            [(step, site) for step in reversed(catalog.steps_for()) if step.per == "site"], "site removed", site=site
        )
    return bool(removed)


def _read_sites(
    study: Study, sources: list[Step], run: Callable[[list[Step], str], Problem | None], *, retry: bool
) -> dict[str, Problem]:
    """Read each site apart from the others. Unless `retry`, files that were refused before are not tried again."""
    earlier = refusals.recall(study)
    bad_sites, refused = {}, {}
    for site in study.wanted_sites():
        fingerprint = hash_json([study.provenance(step, site) for step in sources])
        known = earlier.get(site)
        problem: Problem | None
        if not retry and known and known.fingerprint == fingerprint and known.exit_code == 2:
            problem = Problem(known.message, 2)
        else:
            problem = run(sources, site)
        if problem:
            if problem.stops_all:
                raise problem
            bad_sites[site] = problem
            refused[site] = refusals.Refusal(fingerprint, problem.message, problem.exit_code)
    if refused != earlier:
        refusals.remember(study, refused)
    if not study.loaded_sites():
        raise merge_problems(list(bad_sites.values()))
    return bad_sites


def _find_stale(stage: list[Step], partition: str, study: Study) -> list[Step]:
    """The stale steps and those below them. One whose inputs turn out unchanged is not recomputed."""
    stale: list[Step] = []
    for step in stage:
        if any(parent in stale for parent in catalog.parents(step)) or not study.fresh_record(step, partition):
            stale.append(step)
    return stale
