from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.cohorts.patient_codes import count_codes
from adrd_assets.cohorts.subtype import select_cohort
from adrd_assets.cohorts.visits import is_attended, is_missed
from adrd_assets.schemas.canonical import CodeMaps, Encounters, Notes, Patients
from adrd_assets.schemas.cohort import CodeCoverage, Cohort, PatientCodes
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.dementia import load_definitions
from adrd_assets_tests.vocabulary.tables import diagnoses, table

DEFINITIONS = load_definitions(VocabularySettings())
JAN, FEB, MAR = (date(2020, month, 1) for month in (1, 2, 3))
PAPER = CohortSettings.PAPER


def note(note_id, day, length=600, **columns):
    return {"note_id": note_id, "date": day, "text": "é" * length, **columns}


def select(codes=((JAN, "G30.9"),), visits=({"date": JAN}, {"date": MAR}), notes=(), patient=None, **options):
    """One patient's cohort row, or the criterion that they fail."""
    found = select_cohort(
        table(Patients, {"sex": "female", "birth_year": 1950} | (patient or {})),
        diagnoses(*({"date": day, "code": code} for day, code in codes)).lazy(),
        table(Encounters, *visits).lazy(),
        table(Notes, *notes).lazy(),
        CodeMaps.blank(),
        definitions=DEFINITIONS,
        settings=CohortSettings(**options),
        site="a",
    )
    Cohort.validate(found.members)
    assert found.flow["n_remaining"][-1] == found.members.height
    return found.members.row(0, named=True) if found.members.height else found.exclusions["criterion"].item()


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ([(JAN, "G30.9"), (MAR, "F03.90")], "AD"),
        ([(JAN, "G30.9"), (FEB, "G31.83")], "LBD"),
        ([(JAN, "F02.80"), (JAN, "G31.09")], "FTD"),
        ([(JAN, "F01.50"), (JAN, "G30.9")], "AD"),
        ([(JAN, "F01.50"), (FEB, "G30.9"), (FEB, "G30.1"), (FEB, "F01.50")], "VCI"),
        ([(JAN, "F03.A0"), (MAR, "G31.84")], "unspecified"),
    ],
)
def test_the_latest_specific_diagnosis_decides_in_any_row_order(codes, expected):
    assert select(codes)["diagnosis"] == select(codes[::-1])["diagnosis"] == expected


def test_dementia_may_be_a_visits_name_but_not_mci_or_a_missed_visits():
    visits = [{"date": JAN}, {"date": FEB}, {"date": MAR, "diagnosis_name": "Posterior cortical atrophy"}]
    assert select([], visits)["diagnosis"] == "other"
    visits[2]["status"] = "No Show"
    assert select([(JAN, "G31.84")], visits) == "A dementia code or diagnosis name"


@pytest.mark.parametrize(
    ("second", "options"),
    [
        ({"status": "Cancelled"}, {}),
        ({"status": "no_show"}, {}),
        ({"department": "Cardiology"}, {"departments": ["memory clinic"]}),
        ({"department": None}, {"departments": ["memory clinic"]}),
        ({"type": "Telephone"}, {"visit_types": PAPER["visit_types"]}),
        ({}, {"end_date": FEB}),
        ({}, {"start_date": FEB}),
    ],
)
def test_visits_that_do_not_qualify(second, options):
    first = {"date": JAN, "department": "Memory Clinic", "type": "Office Visit", "status": "Completed"}
    visits = [first, first | {"date": MAR} | second]
    assert select(visits=visits, **options) == "2 or more qualifying visits"
    assert select(visits=visits, **options, min_visits=1)["n_visits"] == 1


def test_statuses():
    statuses = ["finished", "dismissed", None, "DNA", "Did not attend", "noshow", "canceled", "entered-in-error"]
    found = pl.DataFrame({"s": statuses}).select(held=is_attended(pl.col("s")), missed=is_missed(pl.col("s")))
    assert found.rows() == [(True, False)] * 3 + [(False, True)] * 3 + [(False, False)] * 2


def test_without_encounters_each_day_with_a_record_is_a_visit():
    assert select([(JAN, "G30.9"), (JAN, "I10")], [], [note("n", JAN), note("m", FEB)])["n_visits"] == 2


def test_age():
    too_young = "Older than 50 at the first visit"
    assert select(patient={"birth_date": date(1970, 1, 1)}) == select(patient={"birth_year": 1970}) == too_young
    assert select(patient={"birth_year": None}) == too_young
    assert select(patient={"birth_date": date(1969, 7, 1)})["age_of_onset"] == 50.5
    assert select(patient={"age_of_onset": 48.0})["age_of_onset"] == 48


def test_the_latest_long_note_is_used_and_none_is_needed():
    notes = [note("old", JAN, 900), note("long", FEB, 513), note("shorter", FEB, 512), note("stub", MAR, 511)]
    assert select(notes=notes)["note_id"] == "long"
    assert select()["note_id"] is None


def test_the_paper_preset_asks_for_everything_at_the_latest_visit():
    notes, base = [note("n", MAR)], [(JAN, "I10"), (JAN, "G30.9")]
    assert select([*base, (MAR, "F03.90")], notes=notes, **PAPER)["diagnosis"] == "unspecified"
    assert select([*base, (MAR, "I10")], notes=notes, **PAPER) == "Dementia at the latest visit"
    assert select(base, notes=notes, **PAPER)["diagnosis"] == "AD"
    assert select([*base, (FEB, "I10")], notes=notes, **PAPER) == "Dementia at the latest visit"
    assert select([(MAR, "G30.9")], notes=notes, **PAPER) == "A code other than dementia"
    for wrong in (note("n", JAN), note("n", MAR, note_type="Letter")):
        assert select(base, notes=[wrong], **PAPER).startswith("A note of 512")
    visits = [{"date": JAN}, {"date": FEB, "encounter_id": "e"}]
    assert select(base, visits, [note("late", MAR, encounter_id="e")], **PAPER)["note_id"] == "late"


PATIENT = table(Patients, {"sex": "male", "death_date": FEB})


def count(*rows, **options):
    found = count_codes(diagnoses(*rows).lazy(), PATIENT, DEFINITIONS, **options)
    PatientCodes.validate(found.patient_codes)
    CodeCoverage.validate(found.coverage)
    return found


def test_codes_meet_in_icd9_and_dementia_is_dropped_before_and_after():
    codes = ["401.9", "I10", "I10", "E11.43", "U07.1", "F03.A0", "F06.8", "G31.84", "G23.1", "26929004", "38341003"]
    rows = [{"code": code} for code in codes] + [{"code": "111111", "name": "Dementia"}, {"name": "Cough"}]
    found = count(*rows, {"code": "I10", "patient_id": "not in the cohort"})
    assert found.patient_codes.select("code", "n_records", "recorded_as").rows() == [
        ("ICD10CM:U07.1", 1, "ICD10CM:U07.1"),
        ("ICD9CM:250.60", 1, "ICD10CM:E11.43"),
        ("ICD9CM:401.9", 3, "ICD10CM:I10"),
        ("ICD9CM:536.3", 1, "ICD10CM:E11.43"),
        ("SNOMED:38341003", 1, "SNOMED:38341003"),
    ]
    routes = dict(found.coverage.group_by("route").agg(pl.sum("n_records")).rows())
    assert routes == {"as recorded": 1, "crosswalk": 3, "unmapped": 2, "dementia": 6}


def test_site_maps_landmarks_and_untranslated_codes():
    maps = table(CodeMaps, {"system": "SNOMED", "code": "38341003", "target_system": "ICD10CM", "target_code": "I10"})
    assert count({"code": "38341003"}, code_maps=maps).patient_codes["code"].to_list() == ["ICD9CM:401.9"]
    rows = [{"code": "I10", "date": day} for day in (JAN, FEB, MAR)]
    cut = count(*rows, until="death_date", to_icd9=False).patient_codes
    assert cut.select("code", "n_records", "first_date").rows() == [("ICD10CM:I10", 2, JAN)]
    assert count().patient_codes.is_empty()


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(["I10", "4019", "E1143", "E1142", "G309", "U071", "local"]), max_size=12))
def test_every_record_is_accounted_for_in_any_order(codes):
    forward, backward = (count(*({"code": code} for code in order)) for order in (codes, codes[::-1]))
    assert forward.patient_codes.equals(backward.patient_codes)
    assert forward.coverage["n_records"].sum() == len(codes)


def test_counting_a_few_patients_at_a_time_changes_nothing(monkeypatch):
    rows = [{"patient_id": str(n % 11), "code": ("I10", "E11.43", "G30.9", "U07.1")[n % 4]} for n in range(60)]
    records = diagnoses(*rows)
    whole = count_codes(records.lazy(), records, DEFINITIONS)
    monkeypatch.setattr("adrd_assets.cohorts.patient_codes.PATIENTS_AT_ONCE", 3)
    assert whole.patient_codes["patient_id"].n_unique() == 11
    assert all(map(pl.DataFrame.equals, whole, count_codes(records.lazy(), records, DEFINITIONS)))
    assert count_codes(records.lazy(), records.clear(), DEFINITIONS).patient_codes.is_empty()
