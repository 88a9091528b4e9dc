"""A study's passages and labels, for `adrd label`."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from adrd_assets.audit import log
from adrd_assets.cli.export import check_destination, open_private
from adrd_assets.cli.rows import read_rows
from adrd_assets.errors import InputError
from adrd_assets.graph import catalog
from adrd_assets.graph.study import Study
from adrd_assets.labelling.desk import Row
from adrd_assets.labelling.exchange import OPTIONAL, check_rows, link_rows, tabulate
from adrd_assets.labelling.tasks import TASKS
from adrd_assets.report.spreadsheets import defuse_formulas
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.labelling import LabelQueue
from resources import labels
from resources.labels import Label
from resources.study_folder import StudyFolder
from resources.withdrawals import Withdrawals


@dataclass
class StudyRecords:
    """Everything is read afresh each time, since a refresh or a withdrawal may come while the page is open."""

    folder: StudyFolder

    def prepare(self, task: str) -> None:
        """Make the task's queue if there is none. Training on new labels waits until it is asked for."""
        if self.read_queue(task).is_empty():
            self._refresh(TASKS[task].queue)
        log.record(self.folder, "labelling", task=task)

    def retrain(self, task: str) -> str:
        """In a process of its own, so that the page stays quick and holds no model."""
        command = [sys.executable, "-P", "-m", "adrd_assets", "run", str(self.folder.root), TASKS[task].queue]
        if subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode:
            return "Training failed; the terminal says why."
        return "The model is up to date with the labels."

    def read_queue(self, task: str) -> pl.DataFrame:
        study, table = Study(self.folder), TASKS[task].queue
        is_there = table in catalog.producers() and study.is_computed(table)
        return study.scan(table).collect() if is_there else LabelQueue.blank()

    def read_note(self, site: str, patient_id: str, note_id: str) -> str:
        found = Study(self.folder).scan("notes", site).filter(patient_id=patient_id, note_id=note_id)
        return "".join(found.select("text").head(1).collect()["text"])

    def read_labels(self, task: str) -> list[Label]:
        return labels.read(self.folder, task)

    def save(self, task: str, passage: Row, answer: dict[str, str], labeller: str) -> None:
        self._append(task, [_make_label(passage, answer, labeller)])

    def import_table(self, task: str, file: Path, labeller: str) -> str:
        fields = [*TASKS[task].fields]
        rows = check_rows(pl.concat(read_rows(file, ["text", *fields], OPTIONAL)), TASKS[task], file=str(file))
        self._refresh("notes")
        notes = Study(self.folder).scan("notes").select(*PATIENT, "note_id").collect()
        rows = link_rows(rows, notes, file=str(file))
        given = [
            _make_label(row, {name: row[name] for name in fields}, row["labeller"] or labeller)
            for row in rows.to_dicts()
        ]
        known = {(label.key, label.labeller): (label.answer, label.is_random) for label in self.read_labels(task)}
        latest = {(label.key, label.labeller): label for label in given}
        n_added = self._append(
            task, [new for key, new in latest.items() if known.get(key) != (new.answer, new.is_random)]
        )
        log.record(self.folder, "labels imported", task=task, source=self.folder.name_of(file.resolve()))
        message = f"Added {n_added:,} of the file's {len(given):,} labels; the next `adrd run` trains on them."
        if n_unlinked := rows.filter(site="").height:
            message += f" {n_unlinked:,} name no patient or note of this study, so a withdrawal cannot find them."
        if n_absent := rows.filter(pl.col("site") != "").join(notes, on=PATIENT, how="anti").height:
            message += f" {n_absent:,} are of patients who have no notes in this study."
        return message

    def export_table(self, task: str, file: Path) -> str:
        if file.suffix.lower() != ".csv":
            raise InputError(f"--export {file}: the name must end in .csv.")
        check_destination(file, forbidden=(self.folder.results, self.folder.inbox), option="--export")
        table = tabulate(self.read_labels(task), TASKS[task])
        log.record(self.folder, "export", table=f"labels/{task}", versions={}, destination=str(file.resolve()))
        with open_private(file) as out:
            defuse_formulas(table).write_csv(out)
        return f"Wrote {table.height:,} labels to {file}. They hold patient text."

    def _append(self, task: str, given: list[Label]) -> int:
        withdrawals, sites = Withdrawals(self.folder), Study(self.folder).wanted_sites()

        def has_withdrawn(label: Label) -> bool:
            # A withdrawn patient has no notes to tell their site by, so a label without one is tried against all.
            ids = pl.Series([label.patient_id])
            return any(withdrawals.holds(site, ids).item() for site in ([label.site] if label.site else sites))

        kept = [label for label in given if not has_withdrawn(label)]
        if kept:
            labels.append(self.folder, task, kept)
        return len(kept)

    def _refresh(self, table: str) -> None:
        from adrd_assets.api import run

        run(self.folder.root, table)


def _make_label(passage: Row, answer: dict[str, str], labeller: str) -> Label:
    place = {name: passage[name] for name in (*PATIENT, "note_id", "text", "is_random")}
    return Label(**place, answer=answer, labeller=labeller)
