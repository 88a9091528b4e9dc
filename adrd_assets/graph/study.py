"""A study's stored tables, and which of them are out of date."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from adrd_assets.audit import log
from adrd_assets.errors import InputError
from adrd_assets.graph import catalog
from adrd_assets.graph.step import Needs, Step
from adrd_assets.graph.versions import library_versions
from adrd_assets.settings.base import Section
from adrd_assets.settings.loading import flatten, load_settings
from adrd_assets.settings.study import Settings
from resources.files import FileHashes, hash_json
from resources.models import find_cached_revision
from resources.study_folder import StudyFolder
from resources.table_store import POOLED, Record, TableStore
from resources.withdrawals import Withdrawals


@dataclass
class Study:
    """A study folder with its settings, which are read once, so that one run sees one version of them."""

    folder: StudyFolder

    @classmethod
    def open(cls, path: Path) -> "Study":
        return cls(StudyFolder.open(path))

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.folder.root)

    @cached_property
    def store(self) -> TableStore:
        return TableStore(self.folder.private)

    @cached_property
    def hashes(self) -> FileHashes:
        return FileHashes(self.folder.private / "hashes.json")

    def wanted_sites(self) -> list[str]:
        in_databases = (site for site, own in self.settings.extracts.sites.items() if own.database)
        return sorted({*self.folder.sites(), *in_databases})

    def require_sites(self) -> list[str]:
        if wanted := self.wanted_sites():
            return wanted
        raise InputError(
            f"{self.folder.inbox} holds no extract. Put each site's files in inbox/<site>/<extract>/, "
            "such as inbox/clinic/2026-01/patients.csv."
        )

    def loaded_sites(self) -> list[str]:
        """Sites whose extracts have been read. One whose newest extract is bad keeps its last good tables."""
        source = catalog.producer("patients")
        return [site for site in self.store.partitions("patients") if self.store.record(source.name, site)]

    def partitions(self, step: Step, site: str = POOLED) -> list[str]:
        """The stored partitions of `step` that make up `site`'s view of it, or the whole study's."""
        if step.per != "site":
            return [POOLED]
        return self.loaded_sites() if site == POOLED else [site]

    def is_computed(self, table: str) -> bool:
        return bool(self._find_records(table, POOLED))

    def records(self, table: str, site: str = POOLED) -> list[Record]:
        if records := self._find_records(table, site):
            return records
        raise InputError(f"{table} has not been computed yet. Run: adrd run {self.folder.root} {table}")

    def scan(self, table: str, site: str = POOLED) -> pl.LazyFrame:
        return self.store.scan(table, [record.partition for record in self.records(table, site)])

    def supply(self, needs: Needs, site: str = POOLED, **others: Any) -> dict[str, Any]:
        """The arguments for a step or a report section."""
        scans = {table: self.scan(table, site) for table in needs.tables}
        others |= {"site": site, "seed": self.settings.seed}
        return (
            {table: scans[table] if is_lazy else scans[table].collect() for table, is_lazy in needs.tables.items()}
            | {name: self._section(kind)[1] for name, kind in needs.sections.items()}
            | {name: others[name] for name in needs.others}
        )

    def watched_files(self, step: Step, partition: str) -> tuple[list[Path], list[str]]:
        """The outside files that a step reads, and strings that stand for other outside state."""
        watched = [*(step.watch(self.folder, partition) if step.watch else [])]
        for kind in step.needs.sections.values():
            watched += paths_in(self._section(kind)[1].model_dump())
        if step.is_source:
            watched += Withdrawals(self.folder).digests(partition)
        return [each for each in watched if isinstance(each, Path)], [each for each in watched if isinstance(each, str)]

    def provenance(self, step: Step, partition: str) -> dict[str, Any]:
        """All that a step's tables depend on. Its hash is the step's fingerprint."""
        settings = {"seed": self.settings.seed} if "seed" in step.needs.others else {}
        for kind in step.needs.sections.values():
            name, section = self._section(kind)
            settings |= flatten(section, name)
        files, states = self.watched_files(step, partition)
        return {
            "tables": {
                table: {record.partition: record.tables[table] for record in self.records(table, partition)}
                for table in step.inputs
            },
            "files": {self.folder.name_of(path): self.hashes.of(path) for path in files},
            "state": hash_json(states),
            "settings": settings,
            "code": step.version,
            "libraries": library_versions(),
        }

    def fresh_record(self, step: Step, partition: str) -> Record | None:
        """The step's record, if its inputs are as they were and its outputs are as it left them."""
        record = self.store.record(step.name, partition)
        if record is None or self.store.was_cut_short(step.name, partition):
            return None
        if record.fingerprint != hash_json(self.provenance(step, partition)):
            return None
        # A model is fetched only once a step needs it, so its revision cannot be part of the fingerprint.
        if any(find_cached_revision(name) not in (None, used) for name, used in record.models.items()):
            return None
        outputs = {self.store.path(table, partition): digest for table, digest in record.tables.items()}
        outputs |= {self.folder.root / name: digest for name, digest in record.published.items()}
        return record if all(self.hashes.of(path) == digest for path, digest in outputs.items()) else None

    def is_up_to_date(self, table: str) -> bool:
        """False, too, while the settings cannot be read."""
        try:
            places = [(step, each) for step in catalog.steps_for([table]) for each in self.partitions(step)]
            return self.loaded_sites() == self.wanted_sites() and all(self.fresh_record(*place) for place in places)
        except InputError:
            return False

    def discard(self, places: list[tuple[Step, str]], event: str, **details: Any) -> None:
        """Delete these steps' partitions, and the files they wrote in `private/`, and log why."""
        log.record(self.folder, event, discarded=[(step.name, partition) for step, partition in places], **details)
        for step, partition in places:
            record = self.store.record(step.name, partition)
            for path in (self.folder.root / name for name in (record.published if record else ())):
                if path.is_relative_to(self.folder.private):
                    path.unlink(missing_ok=True)
            self.store.discard(step.name, partition, list(step.outputs))

    def _find_records(self, table: str, site: str) -> list[Record]:
        """All of them, or none."""
        step = catalog.producer(table)
        records = [self.store.record(step.name, partition) for partition in self.partitions(step, site)]
        return [record for record in records if record and all(records) and table in record.tables]

    def _section(self, kind: type[Section]) -> tuple[str, Section]:
        if kind is Settings:
            return "", self.settings
        name = next(name for name, each in Settings.sections().items() if each is kind)
        return name, getattr(self.settings, name)


def paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path) and value.is_file():
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from paths_in(each)
