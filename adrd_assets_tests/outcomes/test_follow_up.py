from datetime import timedelta

import polars as pl
import pytest

from adrd_assets.outcomes.follow_up import follow_outcomes, open_follow_up
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.stats.survival import CENSORED, COMPETING, EVENT
from benchmarks.outcomes import LANDMARK, build_records


def day(offset):
    return None if offset is None else LANDMARK + timedelta(days=offset)


def rows(columns, *values):
    """Dates are days from the landmark; a patient's site is the first letter of their id."""
    table = pl.DataFrame(list(values), ["patient_id", *columns.split()], orient="row")
    dates = [name for name in table.columns if name.endswith("date")]
    return table.with_columns(
        *(pl.Series(name, [day(each) for each in table[name]], pl.Date) for name in dates),
        site=pl.col("patient_id").str.head(1),
    )


def follow(people, settings=None, **tables):
    """`people` maps a patient to the days of their last diagnosis and their death."""
    settings = settings or OutcomeSettings()
    patients = rows("death_date", *((who, death) for who, (_, death) in people.items()))
    diagnoses = rows("date", *((who, last) for who, (last, _) in people.items()))
    records = build_records(
        patients=patients.with_columns(birth_year=1940, sex=pl.lit("male")), diagnoses=diagnoses, **tables
    )
    return follow_outcomes(
        open_follow_up(patients.with_columns(landmark_date=LANDMARK), records, settings), records, settings
    )


def timed(table):
    return {
        who: (round(time * 365.25), status) for who, time, status in table["patient_id", "time", "status"].iter_rows()
    }


DEATHS = {
    "alive": (500, None),
    "a_death_after_the_last_record": (500, 600),
    "a_death_years_later": (500, 2000),
    "a_record_after_death": (500, 300),
    "a_death_before_the_landmark": (50, -10),
    "a_lost_patient": (0, None),
    "b_records_no_deaths": (900, None),
}


def test_survival_is_censored_at_the_end_of_each_patients_records():
    booked = rows("date status", ("alive", 900, "Scheduled"), ("alive", 800, "No show"))
    assert timed(follow(DEATHS, encounters=booked)["mortality"]) == {
        "alive": (500, CENSORED),
        "a_death_after_the_last_record": (600, EVENT),
        "a_death_years_later": (500, CENSORED),
        "a_record_after_death": (300, EVENT),
    }


def test_with_a_registry_everyone_is_followed_to_its_end():
    found = timed(follow(DEATHS, OutcomeSettings(deaths_are_linked=True))["mortality"])
    assert found["a_death_years_later"] == (2000, EVENT)
    assert found["alive"] == found["a_lost_patient"] == (2000, CENSORED)


def test_death_competes_with_the_care_home_and_residents_are_not_at_risk():
    people = {
        "a1": (500, 600),
        "a2": (500, 600),
        "a3": (500, None),
        "a4": (500, None),
        "a5": (90, None),
        "b": (500, None),
    }
    entries = [("a1", 200), ("a1", 400), ("a4", -5), ("a4", 100), ("a5", 300)]
    events = rows("date", *entries).with_columns(event=pl.lit("care_home"))
    assert timed(follow(people, events=events)["care_home"]) == {
        "a1": (200, EVENT),
        "a2": (600, COMPETING),
        "a3": (500, CENSORED),
        "a5": (300, EVENT),
    }


def test_an_inhibitor_is_stopped_only_once_a_whole_gap_has_been_seen():
    people = dict.fromkeys(
        ["a_stop", "a_switch", "a_recent", "a_before", "a_late", "a_open", "a_other", "b"], (1000, None)
    )
    medications = rows(
        "date end_date name code",
        ("a_stop", -100, 100, "Donepezil 10 MG", None),
        ("a_stop", 600, 700, "Donepezil 10 MG", None),
        ("a_switch", -100, 100, "ARICEPT", None),
        ("a_switch", 250, 400, None, "N06DA03"),
        ("a_switch", 260, 270, None, "N06DA03"),
        ("a_recent", -100, 900, None, "997223"),
        ("a_before", -400, -300, "galantamine", None),
        ("a_late", 300, 400, "rivastigmine patch", None),
        ("a_open", -100, None, "donepezil", None),
        ("a_other", -100, 100, "memantine", None),
        ("b", -10, None, "donepezil", None),
    )
    assert timed(follow(people, medications=medications)["inhibitor_stop"]) == {
        "a_stop": (280, EVENT),
        "a_switch": (580, EVENT),
        "a_recent": (1000, CENSORED),
        "a_late": (280, EVENT),
        "a_open": (1000, CENSORED),
        "b": (260, EVENT),
    }


def test_the_mmse_slope_uses_valid_scores_from_the_landmark_on():
    own = [("a1", -300, 5, "MMSE"), ("a1", 0, 24, "MMSE"), ("a1", 1461, 12, "MMSE"), ("a1", 700, 99, "MMSE")]
    scores = rows("date value test", *own, ("a1", 800, 2, "MoCA"), ("a2", 10, 24, "MMSE"), ("a2", 30, 20, "MMSE"))
    found = follow({"a1": (0, None), "a2": (900, None)}, scores=scores)["mmse_decline"]
    assert found.select("patient_id", "value").rows() == [("a1", pytest.approx(3))]


def test_visits_are_counted_between_the_landmark_and_the_last_one():
    statuses = [(-5, None), (100, None), (200, "No Show"), (300, "Cancelled"), (400, "Completed"), (730, None)]
    encounters = rows("date status", *(("a1", *each) for each in statuses), ("b", 50, None))
    found = follow({"a1": (0, None), "a2": (400, None), "b": (99, None), "c": (10, 20)}, encounters=encounters)
    assert dict(found["consultations"]["patient_id", "count"].iter_rows()) == {"a1": 2, "a2": 0, "b": 1, "c": 1}
    assert dict(found["missed_appointments"]["patient_id", "count"].iter_rows()) == {"a1": 1, "a2": 0}
