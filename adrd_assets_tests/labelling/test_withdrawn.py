"""A withdrawn patient's text cannot come back as a label."""

import pytest

from adrd_assets.cli.label_records import StudyRecords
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
