from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.errors import InputError
from adrd_assets.progression.conditions import group_conditions, read_phecode_map
from adrd_assets.progression.drugs import group_drugs, name_ingredient, read_atc_map
from adrd_assets.progression.sequences import PREFIX_DAYS, UNSEEN, Sequences, label_prefixes
from adrd_assets.schemas.canonical import CodeMaps, Diagnoses, Medications, Patients
from adrd_assets.settings.trajectories import ProgressionSettings
from adrd_assets_tests.progression.histories import prepare

INDEX = date(2016, 3, 1)
USUAL = [(-400, "I10"), (0, "G3184"), (800, "I10")]


def table(model, rows):
    return pl.DataFrame([{"site": "a"} | row for row in rows], schema=model.polars_schema())


def site(histories, drugs=(), **people):
    """`histories` gives each patient's (days from MCI, ICD-10 code)."""
    diagnoses = [
        {"patient_id": who, "date": INDEX + timedelta(day), "clean_code": code, "system": "ICD10CM"}
        for who, rows in histories.items()
        for day, code in rows
    ]
    patients = [{"patient_id": who, "birth_year": 1940, "sex": "male"} | people.get(who, {}) for who in histories]
    medications = [{"patient_id": "p", "date": INDEX + timedelta(day)} | drug for day, drug in drugs]
    given = {Patients: patients, Diagnoses: diagnoses, Medications: medications}
    return {model.table_name(): table(model, rows) for model, rows in given.items()}


def test_each_criterion_excludes_its_patient():
    histories = {
        "a_no_mci": [(0, "I10")],
        "b_young": USUAL,
        "c_had_ad": [*USUAL, (0, "G309")],
        "d_had_dementia": [*USUAL, (-10, "F0150")],
        "e_new": USUAL[1:],
        "f_left": USUAL[:2],
        "g_quick": [*USUAL, (182, "G309")],
        "kept": [*USUAL, (183, "G309")],
    }
    selection, _ = prepare(site(histories, b_young={"birth_year": 1970}))
    assert selection.members["patient_id"].to_list() == ["kept"]
    assert selection.exclusions["criterion"].to_list() == selection.flow["criterion"].to_list()[1:]


def test_follow_up_ends_at_ad_death_or_the_last_record():
    deaths = {who: {"death_date": INDEX + timedelta(day)} for who, day in [("ad", 900), ("died", 900), ("lost", 2000)]}
    selection, _ = prepare(site({"ad": [*USUAL, (500, "G301")], "died": USUAL, "lost": USUAL}, **deaths))
    assert selection.members.select("outcome", "days").rows() == [("AD", 500), ("died", 900), ("censored", 800)]


def test_windows_hold_only_whole_half_years_before_conversion():
    codes = [(-100, "E119"), (91, "J449"), (92, "M810"), (365, "K219"), (366, "L409"), (500, "G309")]
    windows = prepare(site({"p": USUAL + codes}))[1].windows.filter(pl.col("feature").str.starts_with("ICD"))
    categories = [(-1, "250 before"), (0, "331"), (0, "496"), (1, "733"), (3, "530")]
    assert windows.select("window", pl.col("feature").str.strip_prefix("ICD9CM:")).rows() == categories


def test_announcements_reach_the_input_only_under_the_paper_preset():
    drugs = [{"name": "ARICEPT 10mg"}, {"code": "N06DX01", "system": "ATC"}, {"code": "997223", "system": "RXNORM"}]
    history = [*USUAL, (200, "F0390"), (200, "G319"), (790, "G309")]
    tables = site({"p": history}, [(200, drug) for drug in [*drugs, {"name": "Aspirin 81 mg"}]])
    default, paper = prepare(tables)[1], prepare(tables, **ProgressionSettings.PAPER)[1]
    assert default.windows.filter(window=2)["feature"].to_list() == ["Drug:aspirin"]
    assert default.has_unidentified_drugs
    assert paper.windows.filter(window=2).height == 6


def test_a_site_without_mci_has_no_windows():
    selection, found = prepare(site({"p": [(0, "I10")]}))
    assert selection.members.height == found.windows.height == found.features.height == 0


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(183, 5000), st.integers(0, 2))
def test_labels_say_only_what_was_seen(days, status):
    sequences = Sequences(None, [], np.array([days]), np.array([status]))
    for half_years, row in enumerate(label_prefixes(sequences, intervals=8, censor=True), start=1):
        assert half_years * PREFIX_DAYS < days
        for ahead, label in enumerate(row):
            start = (half_years + ahead) * PREFIX_DAYS
            assert label == (0 if days > start + PREFIX_DAYS else status if status and days > start else UNSEEN)


@pytest.mark.parametrize(
    ("name", "ingredient"),
    [
        ("24 HR Metformin hydrochloride 500 MG Extended Release Oral Tablet", "metformin"),
        ("Atorvastatin 20mg tablets", "atorvastatin"),
        ("SERTRALINE HCL (Zoloft) TAB", "sertraline"),
        ("Potassium Chloride 10 mEq", "potassium chloride"),
        ("vitamin B12", "vitamin b12"),
    ],
)
def test_names_become_ingredients(name, ingredient):
    assert pl.select(name_ingredient(pl.lit(name))).item() == ingredient


def test_drugs_take_classes_from_a_file_or_omop(tmp_path):
    (tmp_path / "atc.csv").write_text("code,name,atc\n0071-0155,,C10AA05\n,Metformin,A10BA02\n")
    rows = [("NDC", "00710155", None), (None, None, "metformin 1 g"), ("RXNORM", "1", None), ("RXNORM", "2", None)]
    targets = [("1", "ATC", "N06DA02", None), ("2", "INGREDIENT", "9", "Senna")]
    keys = ("code", "target_system", "target_code", "target_name")
    maps = table(CodeMaps, [{"system": "RXNORM"} | dict(zip(keys, row, strict=True)) for row in targets])
    drugs = pl.DataFrame(rows, ["system", "code", "name"], orient="row")
    found = group_drugs(drugs, maps, atc_map=read_atc_map(tmp_path / "atc.csv"))
    expected = {"ATC:C10A": False, "ATC:A10B": False, "ATC:N06D": True, "Drug:senna": False}
    assert dict(found.select("feature", "announces").rows()) == expected


@pytest.mark.parametrize(("name", "diabetes"), [("phecode12", "Phecode:250.2"), ("phecodeX", "Phecode:EM_202.2")])
def test_the_real_phecode_maps(shared_data, name, diabetes):
    rows = [
        ("ICD9CM", "25000"),
        ("ICD10CM", "E119"),
        ("ICD10CM", "E119Z"),
        ("SNOMED", "44054006"),
        ("SNOMED", "123456"),
    ]
    maps = table(
        CodeMaps, [{"system": "SNOMED", "code": "44054006", "target_system": "ICD10CM", "target_code": "E11.9"}]
    )
    codes = pl.DataFrame(rows, ["system", "clean_code"], orient="row")
    phecodes = read_phecode_map(shared_data / "vocab_phecode" / f"{name}.csv.gz")
    found = group_conditions(codes, maps, phecodes=phecodes, to_icd9=True)
    assert set(found.filter(feature=diabetes, description="Type 2 diabetes")["clean_code"]) == {c for _, c in rows[:4]}
    assert found.filter(clean_code="123456")["feature"].to_list() == ["SNOMED:123456"]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_phecode_map, "phecode,x\n1,2\n", "'ICD' is missing"),
        (read_phecode_map, "phecode,ICD\n1,words\n", "holds no ICD code"),
        (read_atc_map, "atc\nC10A\n", "'code' is missing"),
        (read_atc_map, "atc,name\nC10A,x\nC1,y\n", "row 3"),
    ],
)
def test_a_bad_map_is_named(tmp_path, read, text, message):
    (tmp_path / "map.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "map.csv")
