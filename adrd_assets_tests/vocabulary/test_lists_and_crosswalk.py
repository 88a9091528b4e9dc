import polars as pl
import pytest

from adrd_assets.errors import InputError
from adrd_assets.schemas.canonical import CodeMaps
from adrd_assets.vocabulary.codes import code_key, split_key
from adrd_assets.vocabulary.crosswalk import icd10_to_icd9
from adrd_assets.vocabulary.descriptions import describe, read_descriptions
from adrd_assets.vocabulary.lists import match_codes, read_code_list
from adrd_assets_tests.vocabulary.tables import diagnoses, table


def test_a_list_matches_prefixes_exclusions_and_exact_codes(tmp_path):
    (tmp_path / "list.csv").write_text(
        "Label,System,Code\ndiabetes,ICD10CM,E11\ndiabetes,ICD10CM,!E11.64\nkidney,ICD10CM,E11.2*\n"
        "stroke,READ2,G66..$\nmood,Read v2,Eu3..\nmood,SNOMED,35489007\n,,\n"
    )
    codes = ["E11.22", "E11.649", "G66..", "G660.", "Eu32.", "EU32.", "35489007", "354890071"]
    matched = match_codes(diagnoses(*({"code": code} for code in codes)).lazy(), read_code_list(tmp_path / "list.csv"))
    assert set(matched.select("code", "label").collect().iter_rows()) == {
        ("E11.22", "diabetes"), ("E11.22", "kidney"), ("G66..", "stroke"), ("Eu32.", "mood"), ("35489007", "mood"),
    }  # fmt: skip


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cannot be read"),
        ("label,code\nx,I10\n", "'system' is missing"),
        ("label,system,code\nx,ICD10CM,I10\nx,CPT,1\n", "'system', row 3"),
        ("label,system,code\nx,ICD10CM,I60-I69\n", "'code', row 2"),
        ("label,system,code\nx,SNOMED,8.88271E+14\n", "'code', row 2"),
        ("label,system,code\n,ICD10CM,I10\n", "'label', row 2"),
        ("label,system,code,before\nx,ICD10CM,I10,soon\n", "'before', row 2"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_code_list(tmp_path / "list.csv")


def test_the_crosswalk_keeps_combinations_picks_one_alternative_and_backs_off():
    found = icd10_to_icd9(pl.Series(["E1143", "I10", "F32A", "N1830", "I4820", "U071"]))
    assert found.rows() == [
        ("E1143", "25060", False), ("E1143", "5363", False), ("F32A", "311", True), ("I10", "4019", False),
        ("I4820", "42731", True), ("N1830", "5853", True),
    ]  # fmt: skip


def test_every_direct_translation_is_one_that_cms_lists(shared_data):
    official = pl.read_csv(shared_data / "vocab_icd" / "icd10cmtoicd9gem.csv.gz", infer_schema=False)
    official = official.filter(pl.col("no_map") == "0").select(icd10="icd10cm", icd9="icd9cm")
    ours = icd10_to_icd9(official["icd10"])
    assert ours.join(official, on=["icd10", "icd9"], how="anti").is_empty()
    assert ours["icd10"].n_unique() == official["icd10"].n_unique()


def test_keys_are_dotted_and_split_back():
    codes = read_descriptions().select("system", "clean_code")
    keys = codes.select(key=code_key(pl.col("clean_code"), pl.col("system")))
    assert {"ICD9CM:250.00", "ICD9CM:486", "ICD9CM:E888.9", "ICD9CM:V58.61", "ICD10CM:E88.89"} <= set(keys["key"])
    assert keys.select(split_key(pl.col("key"))).equals(codes)


def test_descriptions_fall_back_in_order_and_never_on_a_rare_name():
    records = [{"code": "222222", "name": "Shared name", "patient_id": str(i)} for i in range(3)]
    records += [{"code": "333333", "name": "Mrs Smith's cough"}] * 5
    found = describe(
        pl.Series(["ICD9CM:401.9", "SNOMED:111111", "SNOMED:222222", "SNOMED:333333", "ICD10CM:I10.9", "ICD9CM:401"]),
        code_maps=table(CodeMaps, {"system": "SNOMED", "code": "111111", "name": "From the vocabulary"}),
        diagnoses=diagnoses(*records).lazy(),
        min_patients=3,
    )
    assert found.to_list() == [
        "Unspecified essential hypertension", "From the vocabulary", "Shared name", "SNOMED:333333",
        "Essential (primary) hypertension", "Unspecified essential hypertension (or a related code)",
    ]  # fmt: skip
