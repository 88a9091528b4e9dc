import io
import shutil
from pathlib import Path

import polars as pl
from sklearn.metrics import adjusted_rand_score

from adrd_assets.audit import log
from adrd_assets.simulate.hospital import simulate
from resources.study_folder import StudyFolder

from .support import adrd, assert_no_canary, assert_nothing_leaks


def test_a_frozen_model_places_another_hospitals_patients(study, tmp_path):
    frozen = Path(adrd("freeze", study).stdout.strip())
    assert frozen == study.resolve() / "private" / "frozen" / "1"
    assert sorted(path.suffix for path in frozen.iterdir()) == [".json", ".json", ".safetensors"]
    for path in frozen.iterdir():
        assert_no_canary(path.read_bytes(), path)
    assert_nothing_leaks(study)

    other, copy = tmp_path / "other", shutil.copytree(frozen, tmp_path / "received")
    hospital = simulate(patients=80, seed=7, site="east", mci_share=0.1)
    hospital.write(extract := other / "inbox" / "east" / "1")
    assert "adrd freeze" in adrd("assign", other, extract, expect=2).stderr
    placed = pl.read_csv(io.StringIO(adrd("assign", other, extract, "--model", copy).stdout))
    known = placed.filter("is_headline").join(hospital.truth, on=["site", "patient_id"])
    assert set(known["view"]) == {"icd", "notes", "features"}
    for rows in known.partition_by("view"):
        assert adjusted_rand_score(rows["subtype"], rows["cluster"]) >= 0.85, rows["view"][0]
    assert placed["confidence"].is_between(0, 1).all() and placed["fits_none"].mean() < 0.15

    [freezing] = (entry for entry in log.read(StudyFolder(study)) if entry["event"] == "freeze")
    assert log.read(StudyFolder(other))[-1]["details"]["digest"] == freezing["details"]["digest"]
    assert not list((other / "private").rglob("*.parquet"))
