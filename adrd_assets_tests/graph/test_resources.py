import json
import shutil
import time
from contextlib import nullcontext

import dagster as dg
import numpy as np
import polars as pl
import pytest

from adrd_assets.graph.validation import SchemaViolation, write_validated
from adrd_assets.schemas.canonical import Patients
from resources.device import Device
from resources.errors import ResourceError
from resources.files import FileHashes, write_atomically
from resources.inbox import is_being_copied, list_sites
from resources.instance import open_instance
from resources.publishing import publish
from resources.study_folder import StudyFolder
from resources.table_store import Record, TableStore
from resources.text_cache import TextCache
from resources.withdrawals import Withdrawals


class Lengths:
    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        return np.array([[len(text), 1] for text in texts])


def test_no_text_is_encoded_twice(tmp_path):
    cache, encode = TextCache(tmp_path / "cache"), Lengths()
    assert cache.vectors("m", ["aa", "b", "aa"], ["s/1", "s/2", "s/3"], encode)[:, 0].tolist() == [2, 1, 2]
    assert cache.vectors("m", ["ccc", "b"], ["s/1", "s/2"], encode)[:, 0].tolist() == [3, 1]
    assert sorted(encode.seen) == ["aa", "b", "ccc"]
    cache.vectors("another model", ["b"], ["s/2"], encode)
    assert len(encode.seen) == 4


def test_forgetting_erases_only_what_no_one_else_shares(tmp_path):
    cache, encode = TextCache(tmp_path / "cache"), Lengths()
    own = "x" * 12345
    cache.vectors("m", ["shared", "shared", own], ["s/1", "s/2", "s/1"], Lengths())
    cache.forget(["s/1"])
    assert np.float32([12345, 1]).tobytes() not in cache.path.read_bytes()
    cache.vectors("m", ["shared", own], ["s/2", "s/2"], encode)
    assert encode.seen == [own]


def test_the_batch_is_halved_when_memory_runs_out():
    def work(batch):
        if len(batch) > 3:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2 GiB")
        return list(batch)

    assert list(Device().in_batches(range(7), 8, work)) == [[0, 1], [2, 3], [4, 5], [6]]
    with pytest.raises(RuntimeError):
        list(Device().in_batches([range(9)], 8, lambda batch: work(batch[0])))


def test_a_file_that_is_open_or_half_named_is_still_being_copied(tmp_path):
    with (tmp_path / "patients.csv").open("w"):
        time.sleep(0.05)
        assert is_being_copied(tmp_path, quiet_seconds=0)
    assert not is_being_copied(tmp_path, quiet_seconds=0)
    assert is_being_copied(tmp_path, quiet_seconds=60)
    (tmp_path / "notes.csv.part").touch()
    assert is_being_copied(tmp_path, quiet_seconds=0)


def test_a_folder_of_litter_is_no_site(tmp_path):
    for path in ("a/x/patients.csv", "b/.DS_Store", "__MACOSX/x.csv", "readme.txt"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    assert list_sites(tmp_path) == ["a"]


def test_publishing_removes_its_own_old_files_only(tmp_path):
    study = StudyFolder(tmp_path)
    publish(study, {"results/tables/old.csv": b"1"}, study.make_private())
    (study.results / "tables" / "mine.csv").touch()
    publish(study, {"results/tables/new.csv": b"2"}, study.private)
    assert sorted(path.name for path in study.results.rglob("*.csv")) == ["mine.csv", "new.csv"]


def test_a_newer_format_is_refused(tmp_path):
    (StudyFolder(tmp_path).make_private() / "format.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(ResourceError, match="Upgrade"):
        StudyFolder.open(tmp_path)


def test_a_schema_violation_names_the_column_and_no_value(tmp_path):
    rows = pl.DataFrame({"site": "s", "patient_id": ["CANARY", "CANARY"], "sex": "CANARY"})
    with pytest.raises(SchemaViolation, match="sex") as caught:
        write_validated(pl.concat([Patients.blank(), rows], how="diagonal"), Patients, tmp_path / "table")
    assert "CANARY" not in str(caught.value)


def test_a_withdrawal_follows_its_site_to_a_new_name_and_no_further(tmp_path):
    study, ids = StudyFolder(tmp_path), pl.Series(["7", "8"])
    for site in ("north", "south", "later"):
        (study.inbox / site).mkdir(parents=True)
        (study.inbox / site / "patients.csv").touch()
        if site == "south":
            Withdrawals(study).add([("north", "7")])

    def list_barred():
        return [site for site in study.sites() if Withdrawals(study).holds(site, ids).to_list() == [True, False]]

    assert list_barred() == ["north"]
    shutil.rmtree(study.inbox / "later")
    (study.inbox / "north").rename(study.inbox / "North Clinic")
    assert list_barred() == ["North Clinic"]


def test_a_commit_that_is_cut_short_keeps_the_old_tables_but_not_as_fresh(tmp_path):
    store, draft = TableStore(tmp_path), tmp_path / "draft"
    draft.write_text("old")
    store.commit(Record("step", "all", "old", {}, ""), {"table": draft}, lambda: None)
    assert not store.was_cut_short("step", "all")
    draft.write_text("new")
    with pytest.raises(ZeroDivisionError):
        store.commit(Record("step", "all", "new", {}, ""), {"table": draft}, lambda: 1 / 0)
    assert store.was_cut_short("step", "all") and store.path("table", "all").read_text() == "old"


@pytest.mark.parametrize("damage", [b"", b"{", b"[1]", b"\xff\xfe\x00"])
def test_damaged_memories_cost_only_work(tmp_path, damage):
    for name in ("hashes.json", "steps/cohort/all.json", "cache"):
        write_atomically(tmp_path / name, damage * (1 if "." in name else 1000))
    assert FileHashes(tmp_path / "hashes.json").of(tmp_path / "cache")
    assert TableStore(tmp_path).record("cohort", "all") is None
    with pytest.raises(ResourceError, match="Delete it") if damage else nullcontext():
        TextCache(tmp_path / "cache").vectors("m", ["a"], ["s/1"], Lengths())


def test_events_go_through_one_open_connection_and_the_ui_reads_them(tmp_path):
    key, home = dg.AssetKey("table"), tmp_path / "private" / "dagster"
    with open_instance(StudyFolder(tmp_path)) as instance:
        instance.report_runless_asset_event(dg.AssetMaterialization(key))
        # SQLite removes this file when its last connection closes.
        assert (home / "history" / "runs" / "index.db-wal").exists()
        with dg.DagsterInstance.from_config(str(home)) as plain:
            assert plain.get_latest_materialization_event(key)
