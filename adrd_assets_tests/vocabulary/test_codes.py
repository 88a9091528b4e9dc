from datetime import date

import polars as pl
import pytest

from adrd_assets.vocabulary.codes import clean_code, infer_system

OLD, NEW = date(2015, 9, 30), date(2015, 10, 1)


@pytest.mark.parametrize(
    ("code", "system", "day", "expected"),
    [
        ("331.0", None, NEW, ("ICD9CM", "3310")),
        ("486-", "ICD9CM", OLD, ("ICD9CM", "486")),
        ("486--", "", OLD, ("ICD9CM", "486")),
        ("38.9", "icd-9", OLD, ("ICD9CM", "0389")),
        ("8.45", "09", OLD, ("ICD9CM", "00845")),
        (" f03.a0 ", None, OLD, ("ICD10CM", "F03A0")),
        ("S72001A", None, NEW, ("ICD10CM", "S72001A")),
        ("G30.9", "http://hl7.org/fhir/sid/icd-10-cm", NEW, ("ICD10CM", "G309")),
        ("G309", "urn:oid:2.16.840.1.113883.6.90", NEW, ("ICD10CM", "G309")),
        ("V58.61", None, OLD, ("ICD9CM", "V5861")),
        ("V5861", None, NEW, ("ICD10CM", "V5861")),
        ("V5861", "9", NEW, ("ICD9CM", "V5861")),
        ("E8889", None, OLD, ("ICD9CM", "E8889")),
        ("E8889", "ICD", NEW, ("ICD10CM", "E8889")),
        ("E888.9", None, NEW, ("ICD9CM", "E8889")),
        ("E88.89", None, OLD, ("ICD10CM", "E8889")),
        ("E119", None, OLD, ("ICD10CM", "E119")),
        ("E9342", None, NEW, ("ICD9CM", "E9342")),
        ("26929004", None, NEW, ("SNOMED", "26929004")),
        ("26929004.0", "http://snomed.info/sct", NEW, ("SNOMED", "26929004")),
        ("Eu00.", None, NEW, ("READ2", "Eu00")),
        ("Eu000", None, NEW, ("READ2", "Eu000")),
        ("G30..", None, NEW, ("READ2", "G30")),
        ("F110.00", "Read v2", NEW, ("READ2", "F110")),
        ("29040", "CPT4", NEW, (None, "29040")),
        ("3310", "ICD9Proc", OLD, (None, "3310")),
        ("dementia", None, NEW, (None, "dementia")),
        ("--", None, NEW, (None, None)),
        (None, None, NEW, (None, None)),
    ],
)
def test_system_and_clean_code(code, system, day, expected):
    row = pl.DataFrame([(code, system, day)], {"code": pl.String, "system": pl.String, "date": pl.Date}, orient="row")
    row = row.with_columns(system=infer_system(pl.col("code"), pl.col("system"), pl.col("date")))
    assert row.select("system", clean=clean_code(pl.col("code"), pl.col("system"))).row(0) == expected
