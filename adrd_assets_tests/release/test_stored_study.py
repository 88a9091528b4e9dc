"""A study that a released version stored must open whole in every later one. Never rebuild its archive."""

import tarfile
from pathlib import Path

import pytest

from adrd_assets import api
from adrd_assets.audit import log
from adrd_assets_tests.study.support import adrd
from resources import labels
from resources.study_folder import StudyFolder


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("format_*.tar.xz")), ids=lambda path: path.name)
def test_a_stored_study_opens_whole(archive, tmp_path):
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    study = StudyFolder.open(tmp_path / "study")
    history = log.read(study)
    assert {"computed", "withdrawal", "labels imported", "freeze"} <= {entry["event"] for entry in history}
    adrd("audit", study.root, "--verify")
    assert "FORMAT-1" in Path(adrd("audit", study.root).stdout.split()[0]).read_text()
    assert api.load(study.root, "clusters").filter(view="icd")["cluster"].n_unique() == 3
    assert {label.text for label in labels.read(study, "sentences")} == {"Forgets appointments.", "Sleeps well."}
    placed = adrd("assign", study.root, study.inbox / "north" / "1").stdout
    assert placed.count(",icd,") > 50 and "P000003" not in placed

    (study.inbox / "north" / "1").rename(study.inbox / "north" / "2")
    adrd("run", study.root, "patients")
    ids = api.load(study.root, "patients")["patient_id"]
    assert len(ids) == 119 and "P000003" not in ids
    assert log.read(study)[: len(history)] == history and not log.find_faults(study)
