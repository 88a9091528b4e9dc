from datetime import date

import polars as pl
import pytest

from adrd_assets.errors import InputError
from adrd_assets.schemas.canonical import CodeMaps
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.dementia import (
    find_cognitive_diagnoses,
    label_listed_codes,
    label_names,
    label_records,
    load_definitions,
)
from adrd_assets.vocabulary.descriptions import read_descriptions
from adrd_assets_tests.vocabulary.tables import canonical, diagnoses, table

SHIPPED = load_definitions(VocabularySettings())

NAMES = {
    "Alzheimer’s  Disease": "AD",
    "Probable AD": "AD",
    "Late onset Alzheimer's disease without behavioral disturbance (CMS/HCC)": "AD",
    "Dementia without behavioral disturbance due to Alzheimer disease": "AD",
    "Alzheimer's disease, family history of stroke": "AD",
    "Alzheimer's disease with wandering risk": "AD",
    "Major neurocognitive disorder due to vascular disease": "VCI",
    "Mixed cortical and subcortical vascular dementia": "VCI",
    "Vascular cognitive impairment": "VCI",
    "Dementia with Lewy bodies": "LBD",
    "Parkinson's disease dementia": "PDD",
    "bvFTD": "FTD",
    "Pick's disease": "FTD",
    "Primary progressive aphasia": "PPA",
    "Posterior cortical atrophy": "PCA",
    "Progressive supranuclear palsy": "PSP",
    "Corticobasal syndrome": "CBD",
    "Mixed Alzheimer's and vascular dementia": "mixed",
    "Unspecified dementia, unspecified severity, without behavioral disturbance": "unspecified",
    "Dementia, rule out Lewy body disease": "unspecified",
    "Dementia, Lewy body disease ruled out": "unspecified",
    "Non-Alzheimer's dementia": "unspecified",
    "Dementia, progressed from MCI": "unspecified",
    "Mild cognitive impairment due to Alzheimer's disease": "MCI",
    "MCI, no dementia": "MCI",
    "Family history of Alzheimer's disease": None,
    "Alzheimer's disease, family history": None,
    "FHx: dementia": None,
    "Dementia in mother": None,
    "Rule out dementia": None,
    "r/o FTD": None,
    "Dementia screening": None,
    "Encounter for screening for dementia": None,
    "Dementia (suspected)": None,
    "Dementia risk": None,
    "At risk for dementia": None,
    "Caregiver of patient with dementia": None,
    "Parkinson's disease without dementia": None,
    "Lewy body disease without dementia": None,
    "No evidence of dementia": None,
    "Pseudodementia": None,
    "Niemann-Pick disease": None,
    "CBD stone": None,
    "Left PCA stroke": None,
    "Alcohol-induced persisting dementia": None,
    "Peripheral vascular disease": None,
}


def kinds(*rows, definitions=SHIPPED, code_maps=None):
    records = diagnoses(*rows).with_row_index().lazy()
    return label_records(records, definitions, code_maps=code_maps).sort("index").collect()["kind"].to_list()


def test_names():
    assert dict(zip(NAMES, label_names(pl.Series(list(NAMES)), SHIPPED), strict=True)) == NAMES


def test_no_official_title_says_a_dementia_that_its_code_does_not():
    titles = read_descriptions()
    named = titles.with_columns(kind=label_names(titles["description"], SHIPPED)).drop_nulls("kind")
    both = named.join(label_listed_codes(named, SHIPPED), on=["system", "clean_code"], how="left")
    assert both.height > 100
    assert both["kind"].to_list() == both["label"].to_list()


def test_codes():
    expected = {
        "331.0": "AD", "G30": "AD", "G309": "AD", "26929004": "AD", "Eu00.": "AD", "290.41": "VCI", "F01.B11": "VCI",
        "290.0": "unspecified", "F03.A0": "unspecified", "F02.811": "unspecified", "G31.09": "FTD", "33182": "LBD",
        "G31.85": "CBD", "G31.84": "MCI", "331.83": "MCI", "331.3": None, "G31.9": None, "Z82.0": None,
        "G30..": None, "G3071": None, "269290041": None,
    }  # fmt: skip
    assert kinds(*({"code": code} for code in expected)) == list(expected.values())


def test_294_8_is_dementia_only_until_294_2_replaced_it():
    rows = [{"code": "294.8", "date": day} for day in (date(2011, 9, 30), date(2011, 10, 1))]
    assert kinds(*rows) == ["unspecified", None]


def test_the_more_specific_of_code_and_name_wins():
    pairs = [("F03.90", "Lewy body dementia"), ("G30.9", "Dementia"), ("G31.09", "PPA"), ("G30.9", "MCI")]
    assert kinds(*({"code": code, "name": name} for code, name in pairs)) == ["LBD", "AD", "PPA", "AD"]


def test_unlisted_snomed_codes_are_read_through_the_sites_vocabulary():
    code_maps = table(
        CodeMaps,
        {"system": "SNOMED", "code": "111111", "name": "Dementia due to Pick's disease"},
        {"system": "SNOMED", "code": "222222", "target_system": "ICD10CM", "target_code": "F0150"},
        {"system": "SNOMED", "code": "333333", "target_system": "ICD10CM", "target_code": "F0150"},
        {"system": "SNOMED", "code": "333333", "target_system": "ICD10CM", "target_code": "F329"},
    )
    assert kinds(*({"code": digit * 6} for digit in "123"), code_maps=code_maps) == ["FTD", "VCI", None]


def test_a_users_lists_override_or_replace_ours(tmp_path):
    (tmp_path / "codes.csv").write_text("label,system,code\nnone,ICD10CM,F01\nother,ICD-10,G31\n")
    (tmp_path / "names.csv").write_text("label,pattern\nother,huntington\n")
    files = {"dementia_codes": tmp_path / "codes.csv", "dementia_names": tmp_path / "names.csv"}
    rows = [{"code": "F01.50", "name": "Vascular dementia"}, {"code": "G31.83"}, {"code": "G30.9"}]
    rows += [{"name": "Huntington's"}, {"name": "Family history of Huntington's"}, {"name": "Dementia"}]
    added, replaced = (load_definitions(VocabularySettings(**files, replace_lists=flag)) for flag in (False, True))
    assert kinds(*rows, definitions=added) == [None, "other", "AD", "other", None, "unspecified"]
    assert kinds(*rows, definitions=replaced) == [None, "other", None, "other", None, None]


def test_a_bad_pattern_is_refused_with_its_row(tmp_path):
    (tmp_path / "names.csv").write_text("label,pattern\nAD,fine\nAD,(open\n")
    with pytest.raises(InputError, match="'pattern', row 3"):
        load_definitions(VocabularySettings(dementia_names=tmp_path / "names.csv"))


@pytest.mark.parametrize(("site", "expected"), [("south", 3382), ("midwest", 2174)])
def test_real_discharges_give_the_known_counts(shared_data, site, expected):
    raw = pl.read_csv(shared_data / "nhds2010" / site / "diagnoses.csv", infer_schema=False)
    raw = raw.with_columns(pl.col("date").str.to_date(), site=pl.lit(site), name=pl.lit(None, pl.String))
    found = find_cognitive_diagnoses(canonical(raw).lazy(), SHIPPED)
    assert found.drop_nulls("diagnosis")["patient_id"].n_unique() == expected
