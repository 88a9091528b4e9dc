"""Seeded damage to files and to study.yaml ends in tables that fit their schemas, or in an InputError."""

import io
import json
import os
import random

import polars as pl
import pytest

from adrd_assets.errors import InputError
from adrd_assets.schemas.extracts import TABLES
from adrd_assets.settings.loading import load_settings

ROUNDS = int(os.environ.get("ADRD_FUZZ_ROUNDS", "15"))
PIECES = [
    *(b'"', b",", b"\n", b"\r", b";", b"\t", b"\0", b"\xff", b" ", b"*", b"^", b"$", b"%", b"[", b"{", b"}", b":"),
    *(b"-1", b"1e999", b"9" * 30, b"null", b"[]", b"{}", b"_row", b"date", "\u0663\u00b2".encode(), b"\\ud800"),
]
NATIVE = {
    "patients.csv": "patient_id,birth_date,sex,age_of_onset\n1,25/02/1940,F,70\n2,1935,M,\n",
    "diagnoses.csv": "patient_id,date,code,system\n1,2020-01-31,G30.9,10\n2,3 Feb 2012,38.9,\n",
    "notes.csv": 'note_id,patient_id,date,text\nn,1,2020-01-31,"One,\ntwo"\n',
    "scores.csv": "patient_id,date,test,value\n1,43831,MMSE,21\n",
    "mri_scans.csv": "scan_id,patient_id,date\ns,1,2020-01-31\n",
    "mri_volumes.csv": "subject,left hippocampus,csf\ns,3000.5,1\n",
}
OMOP = {
    "person.csv": "person_id,gender_concept_id,year_of_birth\n1,8532,1940\n",
    "condition_occurrence.csv": "person_id,condition_start_date,condition_concept_id\n1,2020-01-31,5\n",
    "concept.csv": "concept_id,concept_name,vocabulary_id,concept_code\n5,Dementia,SNOMED,52448006\n",
}
ABOUT = {"id": "p", "subject": {"reference": "Patient/p"}, "date": "2020-01-31", "recordedDate": "2020-01-31"}
FHIR = {
    f"{kind}.ndjson": json.dumps({"resourceType": kind} | ABOUT | rest)
    for kind, rest in {
        "Patient": {"birthDate": "1940-02-03", "gender": "male"},
        "Condition": {"code": {"coding": [{"system": "icd-10", "code": "F03"}]}},
        "DocumentReference": {
            "content": [{"attachment": {"contentType": "text/plain; charset=ascii", "data": "SGk="}}]
        },
    }.items()
}
SETTINGS = b"""extracts:
  encoding: utf-8
  max_rejected_share: 1
  tables:
    patients: {files: "pat*", columns: {birth_date: [birth_date]}, values: {sex: {F: female}}}
    diagnoses:
      - wide: cod*
        where: {patient_id: [1, 2]}
        date_format: "%Y-%m-%d"
        constants: {system: ICD10CM}
        columns: {name: sex}
        joins: [{files: patients, key: patient_id, columns: sex}]
"""


def packed(write):
    write(pl.read_csv(NATIVE["diagnoses.csv"].encode()), buffer := io.BytesIO())
    return buffer.getvalue()


def mutate(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), b"", data[other : other + 12]])
        data = data[:at] + piece + data[at + rng.choice([0, 1, len(piece), 6]) :]
    return data


def ends_well(action):
    try:
        tables = action()
    except InputError:
        return False
    for model in TABLES:
        if (table := tables[model.table_name()]).height:
            model.validate(table.select(pl.lit("north").alias("site"), pl.all()))
    return True


@pytest.mark.parametrize("kind", ["native", "omop", "fhir", "parquet", "xlsx"])
def test_damaged_files(read, kind):
    files = {"native": NATIVE, "omop": OMOP, "fhir": FHIR}.get(kind) or {
        "patients.csv": NATIVE["patients.csv"],
        f"diagnoses.{kind}": packed(pl.DataFrame.write_parquet if kind == "parquet" else pl.DataFrame.write_excel),
    }
    files = {name: data if isinstance(data, bytes) else data.encode() for name, data in files.items()}
    assert ends_well(lambda: read(files, is_whole=True))
    rng = random.Random(0)
    for _ in range(ROUNDS):
        name = rng.choice([name for name in files if len(files) > 2 or "diagnoses" in name])
        damaged = files | {name: mutate(files[name], rng)}
        ends_well(lambda damaged=damaged: read(damaged, is_whole=True, max_rejected_share=1, max_orphan_share=1))


def test_damaged_settings(read, tmp_path):
    def run(text):
        (tmp_path / "study.yaml").write_bytes(text)
        return ends_well(lambda: read(dict([*NATIVE.items()][:2]), **dict(load_settings(tmp_path).extracts)))

    assert run(SETTINGS)
    rng = random.Random(0)
    for _ in range(ROUNDS * 6):
        run(mutate(SETTINGS, rng))
