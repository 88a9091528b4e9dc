from datetime import date
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import settings as property_settings
from hypothesis import strategies as st

from adrd_assets.assets.features import feature_cohort, feature_matrix
from adrd_assets.errors import InputError, Unavailable
from adrd_assets.features.conditions import load_lists
from adrd_assets.features.habits import DRINKING, SMOKING, name_habit
from adrd_assets.features.matrix import code_features, fit_levels, to_categories
from adrd_assets.features.split import split_patients
from adrd_assets.schemas import canonical
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.codes import clean_code
from adrd_assets.vocabulary.descriptions import read_descriptions
from adrd_assets.vocabulary.lists import label_codes

DEFAULT, PAPER = FeatureSettings(), FeatureSettings(**FeatureSettings.PAPER)
LONG_RECORD = [("2016-01-01", "I10"), ("2018-01-01", "G30.9"), ("2021-01-01", "Z00.00")]


def fill(schema, rows):
    return pl.concat([schema.blank(), rows.with_columns(site=pl.lit("a"))], how="diagonal_relaxed")


def new_run():
    remarks = []
    return SimpleNamespace(remarks=remarks, remark=remarks.append, track=lambda **_: None)


def select(histories, settings=DEFAULT, *, code_maps=None, **facts):
    """`histories` maps a patient to (date, code) or (date, code, system) rows."""
    rows = [(who, date.fromisoformat(row[0]), *(*row, "ICD10CM")[1:3]) for who in histories for row in histories[who]]
    diagnoses = pl.DataFrame(rows, ["patient_id", "date", "code", "system"], orient="row")
    diagnoses = diagnoses.with_columns(clean_code=clean_code(pl.col("code"), pl.col("system")))
    patients = pl.DataFrame({"patient_id": list(histories), "birth_year": 1940, "sex": "female"} | facts)
    others = (canonical.Encounters, canonical.Notes, canonical.Medications, canonical.Scores, canonical.Events)
    run = new_run()
    tables = feature_cohort(
        "a",
        fill(canonical.Patients, patients),
        fill(canonical.Diagnoses, diagnoses).lazy(),
        *(schema.blank().lazy() for schema in others),
        canonical.CodeMaps.blank() if code_maps is None else fill(canonical.CodeMaps, code_maps),
        settings,
        OutcomeSettings(),
        VocabularySettings(),
        run,
    )
    names = ("cohort", "flow", "exclusions", "features", "at_landmark")
    return SimpleNamespace(**dict(zip(names, tables, strict=True)), remarks=run.remarks)


def held(features):
    return {name[4:] for name, value in features.row(0, named=True).items() if name.startswith("has_") and value}


def test_each_patient_is_counted_against_the_first_criterion_failed():
    histories = {
        "in": LONG_RECORD,
        "unspecified": [("2016-01-01", "I10"), ("2018-01-01", "F03.90"), ("2021-01-01", "I10")],
        "later_named": [*LONG_RECORD, ("2017-06-01", "F03.90")],
        "healthy": [("2016-01-01", "I10")],
        "mixed": [*LONG_RECORD, ("2020-01-01", "F01.50")],
        "sexless": LONG_RECORD,
        "young": LONG_RECORD,
        "new": [("2017-01-02", "I10"), *LONG_RECORD[1:]],
        "lost": [*LONG_RECORD[:2], ("2018-12-31", "I10")],
        "bare": [("2016-01-01", "Z00.00"), *LONG_RECORD[1:]],
    }
    found = select(
        histories,
        sex=["unknown" if who == "sexless" else "male" for who in histories],
        birth_year=[1978 if who == "young" else 1940 for who in histories],
    )
    assert found.cohort.select("patient_id", "diagnosis", "diagnosis_date").rows() == [
        ("in", "AD", date(2018, 1, 1)),
        ("later_named", "AD", date(2017, 6, 1)),
        ("unspecified", "unspecified", date(2018, 1, 1)),
    ]
    in_order = found.exclusions.join(found.flow, on="criterion").sort("position")
    assert in_order["patient_id"].to_list() == ["healthy", "mixed", "sexless", "young", "new", "lost", "bare"]


@pytest.mark.parametrize(
    ("rows", "by_default", "in_paper"),
    [
        ([("2017-01-01", "I48.91")], {"atrial_fibrillation"}, {"atrial_fibrillation"}),
        ([("2018-01-01", "I48.91")], {"atrial_fibrillation"}, set()),
        ([("2018-01-02", "I48.91"), ("2017-01-01", "R41.3")], set(), set()),
        ([("2017-01-01", "R41.3"), ("2019-01-01", "R41.3")], {"memory_symptoms"}, {"memory_symptoms"}),
        ([("2019-01-02", "R41.3")], set(), {"memory_symptoms"}),
        ([("2018-03-01", "F32.9")], {"neuropsychological_symptoms"}, {"neuropsychological_symptoms"}),
        ([("2017-01-01", "F32.9"), ("2018-03-01", "F32.9")], {"depression"}, {"depression"}),
        ([("2014-01-01", "434.91", "ICD9CM"), ("2018-03-01", "R26.2")], {"stroke"}, {"stroke"}),
        ([("2018-03-01", "R41.0")], {"confusion_symptoms"}, {"confusion_symptoms", "neuropsychological_symptoms"}),
        ([("2017-01-01", "C44.91"), ("2018-03-01", "G47.33")], set(), set()),
        ([("2017-01-01", "88805009", "SNOMED")], {"heart_failure"}, {"heart_failure"}),
    ],
)
def test_what_counts_as_a_feature(rows, by_default, in_paper):
    assert held(select({"p": LONG_RECORD + rows}).features) == {"hypertension", *by_default}
    assert held(select({"p": LONG_RECORD + rows}, PAPER).features) == {"hypertension", *in_paper}


def test_nothing_after_the_landmark_reaches_the_landmark_features():
    late = ("2020-01-01", "R44.1")
    found = select({"p": [*LONG_RECORD, late], "only_late": [("2016-01-01", "Z00"), *LONG_RECORD[1:], late]}, PAPER)
    assert found.features["has_neuropsychological_symptoms"].to_list() == [True, True]
    assert found.at_landmark.select("patient_id", "landmark_date").rows() == [("p", date(2019, 1, 1))]
    assert held(found.at_landmark) == {"hypertension"}


def test_single_stays_enter_by_default_with_a_remark_and_not_in_the_paper():
    stays = {str(i): [("2018-01-01", "G30.9"), ("2018-01-01", "I10")] for i in range(5)}
    found = select(stays)
    assert (found.cohort.height, len(found.remarks)) == (5, 1)
    assert select(stays, PAPER).cohort.is_empty()


def test_a_site_without_dementia_gives_empty_tables_and_a_reason():
    found = select({"p": LONG_RECORD[:1]})
    assert found.flow["n_remaining"].to_list()[:2] == [1, 0]
    with pytest.raises(Unavailable):
        feature_matrix(found.features, found.at_landmark, DEFAULT, ClusteringSettings(), 0, new_run())


def test_a_users_list_and_the_sites_own_map_add_codes(tmp_path):
    (tmp_path / "own.csv").write_text("label,system,code\nHeart failure,READ2,G58..\ngout,ICD10CM,M10\n")
    maps = pl.DataFrame({"system": "SNOMED", "code": "1234567", "target_system": "ICD10CM", "target_code": "I48.0"})
    rows = [("2017-01-01", "G580.", "READ2"), ("2017-01-01", "M10.9"), ("2017-01-01", "1234567", "SNOMED")]
    added = FeatureSettings(comorbidity_codes=tmp_path / "own.csv")
    found = select({"p": LONG_RECORD + rows}, added, code_maps=maps)
    assert held(found.features) == {"hypertension", "heart_failure", "gout", "atrial_fibrillation"}
    replaced = added.model_copy(update={"replace_lists": True})
    assert held(select({"p": LONG_RECORD + rows}, replaced).features) == {"heart_failure", "gout"}


def test_a_users_label_cannot_shadow_a_feature(tmp_path):
    (tmp_path / "own.csv").write_text("label,system,code\nSmoking,ICD10CM,F17\n")
    with pytest.raises(InputError, match="smoking"):
        load_lists(FeatureSettings(comorbidity_codes=tmp_path / "own.csv"))


def test_every_listed_icd_entry_exists_and_every_label_has_three_systems():
    entries = pl.concat(load_lists(DEFAULT)).with_columns(is_excluded=False)
    assert entries.group_by("label").agg(pl.col("system").n_unique())["system"].min() == 3
    icd = entries.filter(pl.col("system") != "SNOMED").with_columns(label="prefix")
    absent = set(icd["prefix"]) - set(label_codes(read_descriptions(), icd)["label"])
    assert absent <= {"E12", "E14", "I64"}  # the World Health Organization's ICD-10 has these


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (
            SMOKING,
            {"Never smoker": "non-smoker", "Ex-smoker": "ex-smoker", "non_smoker": "non-smoker", "N": "non-smoker"},
        ),
        (SMOKING, {"Current every day smoker": "smoker", "Unknown if ever smoked": None, "Never assessed": None}),
        (SMOKING, {"Smoker, current status unknown": "smoker", "QUIT": "ex-smoker", "see Dr Lee": "other"}),
        (DRINKING, {"None": "non-drinker", "Not currently": "ex-drinker", "Heavy": "heavy drinker", "Not asked": None}),
    ],
)
def test_habits_are_read_from_a_sites_words(patterns, expected):
    named = pl.DataFrame({"text": list(expected)}).select(name_habit(pl.col("text"), patterns))
    assert named.to_series().to_list() == list(expected.values())


def make_features(n=400, *, sites=1, practices=12):
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "site": [f"s{i % sites}" for i in range(n)],
            "patient_id": [f"p{i:04}" for i in range(n)],
            "diagnosis": np.where(rng.random(n) < 0.8, "AD", "unspecified"),
            "practice_id": pl.Series([f"g{i % practices}" if practices else None for i in range(n)], dtype=pl.String),
            "sex": rng.choice(["female", "male"], n),
            "age_of_onset": rng.normal(75, 8, n),
            "smoking": pl.Series(rng.choice(["smoker", "ex-smoker", ""], n)).replace("", None),
            "drinking": pl.Series(rng.choice(["drinker", ""], n)).replace("", None),
            "has_stroke": rng.random(n) < 0.3,
            "has_cancer": rng.random(n) < 0.005,
        }
    )


@pytest.mark.parametrize(
    ("sites", "practices", "unit", "key", "share"),
    [(1, 12, "practices", "practice_id", 0.25), (4, 0, "sites", "site", 0.25), (1, 1, "patients", "patient_id", 0.25)],
)
def test_whole_units_are_held_out_whatever_the_row_order(sites, practices, unit, key, share):
    features = make_features(sites=sites, practices=practices)
    roles, held_out = split_patients(features, share=0.25, seed=1)
    split = features.with_columns(roles).filter(diagnosis="AD")
    assert held_out == unit
    assert split.filter(role="test")[key].n_unique() == pytest.approx(share * split[key].n_unique(), abs=0.6)
    assert split.select(pl.col("role").n_unique().over(key).max()).item() == 1
    assert split_patients(features.reverse(), share=0.25, seed=1)[0].reverse().equals(roles)
    assert (roles == "unspecified").equals(features["diagnosis"] == "unspecified")


def test_the_test_set_has_no_say_in_the_categories():
    features = make_features()
    at_landmark = features.with_columns(landmark_date=date(2020, 1, 1))
    matrix, _, levels, _, axes = feature_matrix(features, at_landmark, DEFAULT, ClusteringSettings(), 0, new_run())
    is_train = pl.col("patient_id").is_in(matrix.filter(role="train")["patient_id"].implode())
    changed = features.with_columns(
        pl.col("has_cancer") | ~is_train, pl.col("age_of_onset") + pl.when(is_train).then(0).otherwise(30)
    )
    _, _, same_levels, _, same_axes = feature_matrix(
        changed.reverse(), at_landmark, DEFAULT, ClusteringSettings(), 0, new_run()
    )
    assert levels.equals(same_levels)
    assert axes.equals(same_axes)
    assert set(matrix["feature"]) == {"age_of_onset", "sex", "smoking", "drinking", "stroke"}
    assert set(matrix.filter(feature="smoking")["level"]) == {"non-smoker", "ex-smoker", "smoker"}
    assert set(matrix.filter(feature="drinking")["level"]) == {"drinker", "not recorded"}


def test_a_habit_that_one_site_never_records_is_no_feature():
    features = make_features(sites=2).with_columns(pl.when(site="s0").then("drinking"))
    assert not fit_levels(features, DEFAULT).filter(feature="drinking")["is_kept"].any()
    assert fit_levels(features, PAPER).filter(feature="drinking")["is_kept"].all()


@property_settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.sampled_from([41.0, 60.4, 60.6, 61.0, 75.5, 89.0, 90.0]), min_size=2, max_size=30))
def test_any_new_patient_gets_a_known_level_of_every_feature(ages):
    train = make_features(len(ages)).with_columns(age_of_onset=pl.Series(ages), has_stroke=pl.int_range(pl.len()) > 0)
    levels = fit_levels(train, FeatureSettings(min_patients=1))
    assert levels.filter(feature="age_of_onset")["from_age"][0] == 0
    newcomers = make_features(20).with_columns(pl.col("age_of_onset") * 3 - 150, smoking=pl.lit("other"))
    patients, categories = to_categories(code_features(newcomers, levels), levels)
    assert patients.height == 20
    assert categories.min() >= 0
