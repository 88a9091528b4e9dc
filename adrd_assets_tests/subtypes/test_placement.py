import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

from adrd_assets.codes.histories import collect_histories
from adrd_assets.codes.tables import fit_code_vectors
from adrd_assets.errors import InputError
from adrd_assets.notes.alignment import fit
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.canonical import CodeMaps, Diagnoses, Encounters
from adrd_assets.schemas.vectors import with_vectors
from adrd_assets.settings.study import Settings
from adrd_assets.subtypes.placement.designs import choose_code_terms, design_codes
from adrd_assets.subtypes.placement.fitting import Teacher
from adrd_assets.subtypes.placement.frozen import MANIFEST, pack, unpack
from adrd_assets.subtypes.placement.landmark import keep_observed
from adrd_assets.subtypes.placement.model import ARRAYS, Model
from adrd_assets.subtypes.placement.records import choose_notes, place_by_codes
from benchmarks.planted_codes import Design, plant_codes
from benchmarks.planted_views import DEFAULT, cluster_trial, name_patients, plant_vectors, try_codes, try_notes

CODES, TRUTH = plant_codes(Design(patients=900), seed=0)
IS_NEW = pl.col("patient_id").cast(pl.Int64) % 3 == 0
OLD, NEW = CODES.filter(~IS_NEW), CODES.filter(IS_NEW)
NAMES = pl.DataFrame({"view": ["icd"], "method": "ward", "cluster": 1, "name": "Diabetes", "verdict": "supported"})


def teach_codes(settings=DEFAULT):
    clusters = cluster_trial(try_codes(OLD, settings), settings)
    teacher = Teacher(clusters, min_cell=11, seed=0)
    teacher.teach_codes(OLD, fit_code_vectors(OLD, settings.codes), every_record=settings.codes.pooling == "sum")
    return Model.from_files(teacher.model.to_files()), clusters


@pytest.fixture(scope="module")
def model():
    return teach_codes()[0]


def place(model, codes):
    return model.place_codes(codes.select(PATIENT).unique(), codes)


def test_held_out_patients_get_their_true_subtype(model):
    placed = place(model, NEW)
    assert adjusted_rand_score(TRUTH[::3], placed["cluster"]) >= 0.9
    assert placed["fits_none"].mean() < 0.08 and placed["confidence"].median() > 0.9


def test_a_placement_does_not_depend_on_who_else_is_placed(model):
    assert_frame_equal(place(model, NEW.filter(patient_id="0000000")), place(model, NEW).head(1))


def test_strangers_and_patients_without_codes_fit_none(model):
    strangers = NEW.with_columns(code=pl.col("code").str.replace("ICD9CM", "SNOMED"))
    assert place(model, strangers)["fits_none"].all()
    assert model.place_codes(name_patients(2), NEW.clear())["fits_none"].to_list() == [True, True]


def test_the_published_recipes_clusters_are_imitated_too():
    summed, clusters = teach_codes(Settings.model_validate({"preset": "paper"}))
    assert (place(summed, OLD)["cluster"] == clusters["cluster"]).mean() > 0.85


@pytest.mark.parametrize("min_cell", [1, 11, 40])
def test_no_term_is_held_by_few_patients(min_cell):
    histories = collect_histories(OLD)
    terms = choose_code_terms(histories, min_cell)
    holders = design_codes(histories, terms, every_record=False).count_nonzero(axis=0)
    assert holders[:-1].min() >= min_cell and len(set(terms)) == len(terms)
    assert any(term.endswith("*") for term in terms[:-1]) == (min_cell > 1)


def test_a_cluster_of_few_patients_is_not_in_the_model():
    clusters = cluster_trial(try_codes(OLD)).with_row_index()
    clusters = clusters.with_columns(cluster=pl.when(pl.col("index") < 4).then(9).otherwise("cluster")).drop("index")
    teacher = Teacher(clusters, min_cell=11, seed=0)
    teacher.teach_codes(OLD, pl.DataFrame(), every_record=False)
    assert teacher.model.placers["icd", "ward"].clusters.tolist() == [1, 2, 3]


def test_new_notes_are_placed_and_notes_on_another_subject_fit_none():
    vectors, truth = plant_vectors(800, 0, shares=(1, 1, 1, 1))
    old, new = vectors[:500][truth[:500] < 3], vectors[500:]
    alignment = fit(old, np.zeros(len(old)), settings=DEFAULT.notes, seed=0).model | {"templates": np.array([7])}
    teacher = Teacher(cluster_trial(try_notes(old)), min_cell=11, seed=0)
    teacher.teach_notes(with_vectors(name_patients(len(old)), old), alignment)
    placed = Model.from_files(teacher.model.to_files()).place_notes(with_vectors(name_patients(300), new))
    is_known = truth[500:] < 3
    assert adjusted_rand_score(truth[500:][is_known], placed.filter(is_known)["cluster"]) >= 0.95
    assert placed.filter(is_known)["fits_none"].mean() < 0.06 and placed.filter(~is_known)["fits_none"].mean() > 0.8


def test_nothing_after_the_landmark_sways_a_placement(model):
    def diagnose(subtype, day):
        codes = CODES.filter(pl.col("patient_id").cast(pl.Int64).is_in(np.flatnonzero(subtype == TRUTH)[:3].tolist()))
        clean = pl.col("code").str.replace_all(r"ICD9CM:|\.", "")
        rows = codes.select(
            site=pl.lit("a"), patient_id=pl.lit("0000000"), date=day, system=pl.lit("ICD9CM"), clean_code=clean
        )
        return pl.concat([Diagnoses.blank(), rows], how="diagonal")

    def place_on(day, *records):
        people = name_patients(1).with_columns(day=day)
        diagnoses = pl.concat(records).lazy()
        return place_by_codes(model, people, diagnoses, CodeMaps.blank(), DEFAULT.vocabulary, until="day")

    early, late = diagnose(0, date(2012, 1, 1)), diagnose(1, date(2012, 1, 2))
    assert_frame_equal(place_on(date(2012, 1, 1), early, late), place_on(date(2012, 1, 1), early))
    assert place_on(date(2012, 1, 2), late)["cluster"].item() != place_on(date(2012, 1, 2), early)["cluster"].item()


def test_the_landmarks_note_is_the_latest_long_one_by_then():
    notes = pl.DataFrame(
        {"note_id": list("abcd"), "date": [date(2020, month, 1) for month in (1, 2, 3, 4)], "text": ["x" * 600] * 4}
    ).with_columns(site=pl.lit("a"), patient_id=pl.lit("0000000"), note_type=pl.lit(None, pl.String))
    notes = notes.with_columns(text=pl.when(pl.col("note_id") == "c").then(pl.lit("short")).otherwise("text")).lazy()
    notes = notes.with_columns(encounter_id=None)
    people = name_patients(1).with_columns(day=date(2020, 3, 1))
    assert choose_notes(people, notes, DEFAULT.cohort, until="day")["note_id"].item() == "b"
    assert choose_notes(people, notes, DEFAULT.cohort)["note_id"].item() == "d"


@pytest.mark.parametrize(("are_linked", "kept"), [(False, [0]), (True, [0, 1, 3])])
def test_only_patients_under_observation_reach_the_landmark(are_linked, kept):
    before, landmark, after = (date(2020, month, 1) for month in (1, 2, 3))
    people = name_patients(4).with_columns(landmark_date=landmark)
    patients = people.with_columns(death_date=pl.Series([None, None, before, after]))
    records = people.with_columns(date=pl.Series([after, before, after, before])).lazy()
    observed = keep_observed(people, patients, [Encounters.blank().lazy(), records], deaths_are_linked=are_linked)
    assert observed["patient_id"].cast(pl.Int64).to_list() == kept


def write_frozen(folder, model, settings=DEFAULT):
    folder.mkdir()
    for name, content in pack(model.to_files(), settings, NAMES, None).items():
        (folder / name).write_bytes(content)
    return folder


def test_a_frozen_model_stands_alone(tmp_path, model):
    own = tmp_path / "mine.csv"
    own.write_text("label,system,code\nAD,ICD9CM,799.59\n")
    settings = Settings.model_validate({"preset": "paper", "vocabulary": {"dementia_codes": own}})
    folder = write_frozen(tmp_path / "1", model, settings)
    own.unlink()
    frozen = unpack(folder)
    assert "799.59" in frozen.settings.vocabulary.dementia_codes.read_text()
    assert (frozen.settings.notes, frozen.settings.features) == (settings.notes, settings.features)
    assert_frame_equal(place(frozen.model, NEW), place(model, NEW))
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in folder.iterdir())


def test_a_changed_or_newer_model_is_refused(tmp_path, model):
    folder = write_frozen(tmp_path / "1", model)
    (folder / ARRAYS).write_bytes((folder / ARRAYS).read_bytes()[:-1] + b"?")
    with pytest.raises(InputError, match="was changed"):
        unpack(folder)
    (folder / MANIFEST).write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        unpack(folder)
    with pytest.raises(InputError, match="not a frozen model"):
        unpack(tmp_path)
