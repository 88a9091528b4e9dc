"""A withdrawn patient's text cannot come back as a label."""

import polars as pl
import pytest

from adrd_assets.cli.label_records import StudyRecords
from adrd_assets.labelling.exchange import link_rows
from resources import labels
from resources.study_folder import StudyFolder
from resources.withdrawals import Withdrawals


@pytest.mark.parametrize("site", ["north", ""])
def test_a_withdrawn_patients_label_is_not_kept_with_or_without_its_site(tmp_path, site):
    (extract := tmp_path / "inbox" / "north" / "first").mkdir(parents=True)
    (extract / "patients.csv").write_text("patient_id\ngone\nstays\n")
    folder = StudyFolder.open(tmp_path)
    folder.make_private()
    Withdrawals(folder).add([("north", "gone")])
    records = StudyRecords(folder)
    for patient in ("gone", "stays"):
        passage = {"site": site, "patient_id": patient, "note_id": "", "text": "Forgetful.", "is_random": False}
        records.save("sections", passage, {"decline": "yes"}, "first")
    assert [label.patient_id for label in records.read_labels("sections")] == ["stays"]


def test_an_imported_label_is_linked_by_its_patient_when_its_note_is_unknown():
    notes = pl.DataFrame({"site": "north", "patient_id": ["p1"], "note_id": "n1"})
    rows = pl.DataFrame({"row": [2], "site": "", "patient_id": "p1", "note_id": "older", "text": "Forgetful."})
    assert link_rows(rows, notes, file="labels.csv").select("site", "patient_id").row(0) == ("north", "p1")


def test_a_withdrawal_erases_a_label_that_has_the_id_and_no_site(tmp_path):
    (tmp_path / "inbox").mkdir()
    records = StudyRecords(folder := StudyFolder.open(tmp_path))
    for site in ("", "south"):
        passage = {"site": site, "patient_id": "p1", "note_id": "", "text": "Forgetful.", "is_random": False}
        records.save("sections", passage, {"decline": "yes"}, "first")
    labels.forget(folder, [("north", "p1")])
    assert [label.site for label in records.read_labels("sections")] == ["south"]
