"""Each format on small files written from its specification, with the parts that the public samples lack."""

import base64
import json
from datetime import date

import polars as pl
import pytest

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons

DAY = date(2020, 1, 31)


def table(text, separator=","):
    return "\n".join(line.strip().replace(",", separator) for line in text.strip().splitlines()) + "\n"


OMOP = {
    "person.csv": table("""person_id,gender_concept_id,year_of_birth,month_of_birth,race_concept_id,care_site_id
        1,8532,1940,,8527,5"""),
    "death.csv": "person_id,death_date\n1,2021-02-03\n",
    "care_site.csv": "care_site_id,care_site_name\n5,Memory Clinic\n",
    "visit_occurrence.csv": table("""visit_occurrence_id,person_id,visit_concept_id,visit_start_date,care_site_id
        7,1,9202,2020-01-31,5
        8,1,42898160,2020-06-01,0"""),
    "condition_occurrence.csv": table(
        """person_id,condition_start_date,condition_concept_id,condition_source_value,condition_source_concept_id
        1,2020-01-01,378419,G309,11
        1,2020-01-02,20,774411,0
        1,2020-01-03,0,ICD10CM:F03.90,0
        1,2020-01-04,378419,,0
        1,2020-01-05,999,,"""
    ),
    "note.csv": "note_id,person_id,note_date,note_text,provider_id,visit_occurrence_id\n3,1,2020-01-31,Calm.,0,7\n",
    "drug_exposure.csv": "person_id,drug_concept_id,drug_exposure_start_date\n1,30,2020-01-31\n",
    "measurement.csv": table("""person_id,measurement_concept_id,measurement_date,value_as_number
        1,40,2020-01-31,21
        1,41,2020-01-31,140"""),
    "observation.csv": "person_id,observation_concept_id,observation_date,value_as_number\n1,42869860,2020-01-31,23\n",
}
VOCABULARY = {
    "vocab/CONCEPT.csv": table(
        """concept_id,concept_name,vocabulary_id,concept_class_id,concept_code
        11,Alzheimer's disease unspecified,ICD10CM,4-char billing code,G30.9
        12,"Essential hypertension,ICD10CM,3-char billing code,I10
        13,Hypertensive heart disease,ICD10CM,4-char billing code,I11.9
        20,Hypertension,SNOMED,Disorder,38341003
        30,donepezil 5 MG Oral Tablet,RxNorm,Clinical Drug,997229
        31,donepezil,RxNorm,Ingredient,135447
        32,ANTI-DEMENTIA DRUGS,ATC,ATC 3rd,N06D
        33,PSYCHOANALEPTICS,ATC,ATC 2nd,N06
        40,Total score [MoCA],LOINC,Survey,72172-0""",
        "\t",
    ),
    "vocab/CONCEPT_RELATIONSHIP.csv": table("""concept_id_1,concept_id_2,relationship_id,invalid_reason
        12,20,Maps to,
        13,20,Maps to,
        13,21,Maps to,"""),
    "vocab/CONCEPT_ANCESTOR.csv": "ancestor_concept_id,descendant_concept_id\n31,30\n32,30\n33,30\n",
}


def test_omop(read):
    tables = read({f"cdm/{name}": text for name, text in OMOP.items()} | VOCABULARY, is_whole=True)
    patient = tables["patients"].select("birth_year", "sex", "race", "death_date", "practice_id").row(0)
    assert patient == (1940, "female", "White", date(2021, 2, 3), "5")
    assert tables["diagnoses"].select("code", "system").rows() == [
        ("G309", "ICD10CM"),
        ("38341003", "SNOMED"),
        ("F03.90", "ICD10CM"),
        ("26929004", "SNOMED"),
        ("OMOP999", None),
    ]
    assert tables["encounters"].select("type", "department").row(0) == ("outpatient", "Memory Clinic")
    assert tables["events"].rows() == [("1", date(2020, 6, 1), "care_home")]
    assert tables["notes"].select("text", "provider_id", "encounter_id").rows() == [("Calm.", None, "7")]
    assert tables["scores"].select("test", "value").rows() == [("MMSE", 23), ("MoCA", 21)]
    assert tables["medications"].select("code", "system").rows() == [("997229", "RXNORM")]
    assert tables["code_maps"].drop_nulls().select("code", "target_system", "target_code").rows() == [
        ("997229", "ATC", "N06D"),
        ("997229", "INGREDIENT", "135447"),
        ("38341003", "ICD10CM", "I10"),
    ]


def test_omop_without_its_vocabulary_still_finds_dementia(read):
    codes = read(OMOP, is_whole=True)["diagnoses"]["clean_code"].to_list()
    assert [codes[0], *codes[2:4]] == ["G309", "F0390", "26929004"]


def test_omop_history_codes_are_diagnoses_but_a_relatives_disease_is_not(read):
    files = OMOP | {
        "concept.csv": "concept_id,concept_name,vocabulary_id,concept_code\n1,Past cancer,ICD9CM,V10.3\n",
        "observation.csv": table("""person_id,observation_date,observation_source_value,observation_source_concept_id
            1,2021-01-01,V103,1
            1,2021-01-02,Z86.73,0
            1,2021-01-03,G30.9,0
            1,2021-01-04,V2020,0"""),
    }
    late = read(files, is_whole=True)["diagnoses"].filter(pl.col("date").dt.year() == 2021)
    assert late.select("code", "system").rows() == [("V103", "ICD9CM"), ("Z86.73", "ICD10CM")]
    del files["condition_occurrence.csv"]
    with pytest.raises(InputError, match="no extract has a diagnoses table"):
        read(files, is_whole=True)


@pytest.mark.parametrize("destination", ["discharge_to_concept_id", "discharged_to_concept_id"])
def test_omop_visits_by_place_of_service(read, destination):
    files = {
        "concept.csv": "concept_id,concept_name,vocabulary_id\n99,Pharmacy visit,Visit\n",
        "visit_occurrence.csv": table(f"""person_id,visit_concept_id,visit_start_date,visit_end_date,{destination}
            1,8717,2020-01-20,2020-01-31,8676
            1,99,2020-02-01,2020-02-01,0"""),
    }
    tables = read(OMOP | files, is_whole=True)
    assert tables["encounters"]["type"].to_list() == ["inpatient", "Pharmacy visit"]
    assert tables["events"].rows() == [("1", DAY, "care_home")]


def test_pcornet_contacts_care_homes_and_instrument_scores(read):
    files = {
        "ENCOUNTER.csv": table("""PATID,ADMIT_DATE,ENC_TYPE,DISCHARGE_STATUS
            8,2020-01-01,OA,
            8,2020-01-02,IP,SN
            8,2020-01-31,IP,AL"""),
        "PRO_CM.csv": table("""PATID,PRO_DATE,PRO_ITEM_LOINC,PRO_RESPONSE_NUM,PRO_MEASURE_NAME,PRO_MEASURE_SCORE
            8,2020-01-01,,3,MoCA,21
            8,2020-01-02,,3,MoCA,
            8,2020-01-03,72106-8,19,,"""),
    }
    tables = read(files)
    assert tables["encounters"]["type"][0] == "other contact"
    assert tables["events"].rows() == [("8", DAY, "care_home")]
    assert tables["scores"].select("test", "value").rows() == [("MoCA", 21), ("MMSE", 19)]


def test_fhir_keeps_every_icd_code_and_no_withdrawn_record(read):
    about = {"subject": {"reference": "Patient/8"}, "recordedDate": "2020-01-31", "date": "2020-01-31"}
    codings = [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": code} for code in ("G20", "F02.80")]
    condition = about | {"resourceType": "Condition", "code": {"coding": codings}}
    note = about | {"resourceType": "DocumentReference", "content": [{"attachment": {"data": "Q2FsbQ=="}}]}
    resources = [
        condition,
        condition | {"verificationStatus": {"coding": [{"code": "410516002"}, {"code": "refuted"}]}},
        note | {"id": "a", "status": "superseded"},
        note | {"id": "b", "status": "current", "docStatus": "entered-in-error"},
        note | {"id": "c", "status": "current", "docStatus": "final"},
    ]
    tables = read({"all.ndjson": "\n".join(map(json.dumps, resources))})
    assert tables["diagnoses"].filter(patient_id="8", date=DAY)["code"].to_list() == ["F02.80", "G20"]
    assert tables["notes"]["note_id"].to_list() == ["c"]


def test_meds_visits_from_omop_are_named(read):
    events = "subject_id,time,code\n8,2020-01-01,Visit/OP\n8,2020-01-02,Visit/ERIP\n8,2020-01-03,Visit/ER\n"
    assert read({"data.csv": events})["encounters"]["type"].to_list() == ["outpatient", "inpatient", "emergency"]


def test_pcornet(read):
    files = {
        "DEMOGRAPHIC.csv": "PATID,BIRTH_DATE,SEX,HISPANIC,RACE\n01,03FEB1940,F,N,03\n02,1950-01-01,NI,NI,NI\n",
        "DEATH.csv": "PATID,DEATH_DATE,DEATH_SOURCE\n01,2021-02-04,L\n01,2021-02-03,N\n",
        "DIAGNOSIS.csv": table("""PATID,ADMIT_DATE,DX_DATE,DX,DX_TYPE
            01,2020-01-01,,331.0,09
            01,2020-01-01,2020-01-02,G30.9,10
            01,2020-01-03,,26929004,SM
            01,2020-01-04,,8A20,11"""),
        "CONDITION.csv": "PATID,REPORT_DATE,CONDITION,CONDITION_TYPE\n02,2020-01-31,I10,10\n",
        "ENCOUNTER.csv": table("""ENCOUNTERID,PATID,ADMIT_DATE,DISCHARGE_DATE,ENC_TYPE,PROVIDERID,DISCHARGE_STATUS
            e,01,2020-01-20,2020-01-31,IP,p,NH"""),
        "PRESCRIBING.csv": "PATID,RX_ORDER_DATE,RXNORM_CUI,RAW_RX_MED_NAME\n01,2020-01-31,997229,Aricept\n",
        "DISPENSING.csv": "PATID,DISPENSE_DATE,NDC\n02,2020-01-31,00093073856\n",
        "OBS_CLIN.csv": "PATID,OBSCLIN_START_DATE,OBSCLIN_CODE,OBSCLIN_RESULT_NUM\n01,2020-01-31,72106-8,19\n",
    }
    tables = read(files, is_whole=True)
    assert tables["patients"].select("birth_date", "sex", "race", "death_date").rows() == [
        (date(1940, 2, 3), "female", "Black or African American", date(2021, 2, 3)),
        (date(1950, 1, 1), "unknown", None, None),
    ]
    assert tables["diagnoses"]["system"].to_list() == ["ICD9CM", "ICD10CM", "SNOMED", None, "ICD10CM"]
    assert tables["diagnoses"]["date"].dt.day().to_list() == [1, 2, 3, 4, 31]
    assert tables["medications"].select("code", "system").rows() == [("997229", "RXNORM"), ("00093073856", "NDC")]
    assert tables["events"].rows() == [("01", DAY, "care_home")]
    assert tables["scores"].rows() == [("01", DAY, "MMSE", 19)]


def test_fhir(read):
    def concept(*codings):
        return {"coding": [{"system": system, "code": code} for system, code in codings]}

    def attachment(text, kind="text/plain", encoding="utf-8"):
        return {"contentType": kind, "data": base64.b64encode(text.encode(encoding)).decode()}

    about = {"subject": {"reference": "https://example.org/fhir/Patient/p/_history/2"}}
    visit = {"encounter": {"reference": "urn:uuid:e"}}
    alzheimers = concept(("http://snomed.info/sct", "26929004"), ("http://hl7.org/fhir/sid/icd-10-cm", "G30.9"))
    notes = [
        attachment("Café", "text/plain; charset=latin-1", "latin-1"),
        attachment("<head>x</head><p>A &amp; B</p>C", "text/html"),
        {"url": "Binary/b"},
        attachment("%PDF", "application/pdf"),
    ]
    resources = {
        "Patient": [
            {"id": "p", "birthDate": "1940", "gender": "female", "deceasedDateTime": "2021-02-03T23:00:00-08:00"}
        ],
        "Encounter": [about | {"id": "e", "class": {"code": "AMB"}, "period": {"start": "2020-01-31T10:00:00Z"}}],
        "Condition": [
            about | visit | {"code": alzheimers},
            about | {"code": {"text": "Lewy body dementia"}, "onsetDateTime": "2020-03"},
            about | visit | {"code": alzheimers, "verificationStatus": concept(("", "refuted"))},
        ],
        "DocumentReference": [
            about | {"id": f"n{n}", "content": [{"attachment": each}], "context": {"encounter": [visit["encounter"]]}}
            for n, each in enumerate(notes)
        ],
        "Binary": [{"id": "b", **attachment("Held apart")}],
        "Medication": [{"id": "m", "code": concept(("http://www.nlm.nih.gov/research/umls/rxnorm", "997229"))}],
        "MedicationRequest": [about | visit | {"medicationReference": {"reference": "Medication/m"}}],
        "Observation": [
            about
            | {"code": concept(("http://loinc.org", code)), "effectiveDateTime": "2020-01-31"}
            | {"valueQuantity": {"value": 22}}
            for code in ("72172-0", "8480-6")
        ],
    }
    lines = {
        kind: "".join(json.dumps({"resourceType": kind, **r}) + "\n" for r in rs) for kind, rs in resources.items()
    }
    tables = read({f"1.{kind}.ndjson": text for kind, text in lines.items()}, is_whole=True)
    assert tables["patients"].select("birth_year", "death_date").rows() == [(1940, date(2021, 2, 3))]
    assert tables["diagnoses"].select("date", "code", "name").rows() == [
        (DAY, "G30.9", None),
        (date(2020, 3, 15), None, "Lewy body dementia"),
    ]
    assert tables["notes"]["text"].to_list() == ["Café", "A & B\nC", "Held apart"]
    assert tables["medications"].select("date", "code", "system").rows() == [(DAY, "997229", "RXNORM")]
    assert tables["scores"].rows() == [("p", DAY, "MoCA", 22)]
    assert tables["rejects"]["reason"].to_list() == [reasons.RETRACTED, reasons.NOT_TEXT]
    mixed = read({"all.ndjson.gz": "".join(lines.values())}, is_whole=True)
    assert all(mixed[name].equals(tables[name]) for name in ("patients", "diagnoses", "notes", "medications"))


def test_meds(read):
    codes = [
        "Gender/F",
        "MEDS_BIRTH",
        "ICD10CM/G30.9",
        "SNOMED//26929004",
        "LOINC/72106-8",
        "RxNorm/997229",
        "MEDS_DEATH",
    ]
    times = [None, date(1940, 2, 3), *[DAY] * 5]
    events = pl.DataFrame({"subject_id": 2**60 + 1, "time": times, "code": codes, "numeric_value": 20.0})
    files = {
        "data/train/0.parquet": events.cast({"time": pl.Datetime}).write_parquet,
        "metadata/codes.parquet": events.select("code").write_parquet,
    }
    tables = read(files, is_whole=True)
    patient = tables["patients"].select("patient_id", "birth_year", "sex", "death_date").rows()
    assert patient == [(str(2**60 + 1), 1940, "female", DAY)]
    assert tables["diagnoses"].select("code", "system").rows() == [("26929004", "SNOMED"), ("G30.9", "ICD10CM")]
    assert tables["scores"].select("test", "value").rows() == [("MMSE", 20)]
    assert tables["medications"].select("code", "system").rows() == [("997229", "RXNORM")]


def test_mimic_iii(read):
    files = {
        "PATIENTS.csv.gz": "ROW_ID,SUBJECT_ID,GENDER,DOB,DOD\n1,1,F,1850-01-01 00:00:00,\n2,2,M,2080-05-06 00:00:00,\n",
        "ADMISSIONS.csv": table("""SUBJECT_ID,HADM_ID,ADMITTIME,DISCHTIME,ETHNICITY
            1,9,2150-01-01,2150-01-05 10:00,ASIAN
            1,10,2151-01-01,2151-01-05 10:00,UNKNOWN/NOT SPECIFIED"""),
        "DIAGNOSES_ICD.csv": "ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD9_CODE\n1,1,9,1,V4501\n",
        "NOTEEVENTS.csv": "ROW_ID,SUBJECT_ID,CHARTDATE,ISERROR,TEXT\n1,1,2150-01-05,,Well\n2,1,2150-01-05,1,Wrong\n",
    }
    tables = read(files, is_whole=True)
    assert tables["patients"].select("birth_year", "race").rows() == [(2150 - 91, "ASIAN"), (2080, None)]
    assert tables["diagnoses"].select("date", "system").rows() == [(date(2150, 1, 5), "ICD9CM")]
    assert tables["notes"]["text"].to_list() == ["Well"]
    with pytest.raises(InputError, match="needs the table admissions"):
        read({name: text for name, text in files.items() if name != "ADMISSIONS.csv"}, is_whole=True)


def test_synthea(read):
    files = {
        "patients.csv": "Id,BIRTHDATE,DEATHDATE,SSN,RACE,ETHNICITY,GENDER\na,1940-02-03,,999,white,hispanic,F\n",
        "conditions.csv": "START,STOP,PATIENT,ENCOUNTER,CODE,DESCRIPTION\n2020-01-31,,a,e,26929004,Alzheimer's\n",
        "encounters.csv": "Id,START,PATIENT,PROVIDER,ENCOUNTERCLASS,CODE\ne,2020-01-31T10:00:00Z,a,p,wellness,1\n",
        "medications.csv": "START,STOP,PATIENT,CODE,DESCRIPTION\n2020-01-31T10:00:00Z,,a,997229,Donepezil\n",
        "observations.csv": "DATE,PATIENT,CODE,VALUE\n2020-01-31,a,72106-8,17.2\n2020-01-31,a,72166-2,Never\n",
    }
    tables = read(files, is_whole=True)
    assert tables["diagnoses"].select("patient_id", "date", "system").rows() == [("a", DAY, "SNOMED")]
    assert tables["encounters"].select("encounter_id", "type").rows() == [("e", "outpatient wellness")]
    assert tables["medications"].select("name", "system").rows() == [("Donepezil", "RXNORM")]
    assert tables["scores"].rows() == [("a", DAY, "MMSE", 17.2)]


CLARITY = {
    "PATIENT.csv": "PAT_ID,BIRTH_DATE,SEX_C\nZ1,1940-02-03,1\n",
    "PAT_ENC_DX.csv": "PAT_ID,CONTACT_DATE,DX_ID,DELETED\nZ1,01/02/2020,5,N\nZ1,01/02/2020,6,Y\n",
    "CLARITY_EDG.csv": 'DX_ID,DX_NAME,CURRENT_ICD10_LIST\n5,Alzheimer\'s,"G30.9, F02.80"\n6,Other,I10\n',
    "HNO.csv": "PAT_ID,CONTACT_DATE,NOTE_TEXT\nZ1,2020-01-31,Forgetful\nZ1,2020-01-31,Calm\n",
}
MAPPING = {
    "patients": {"files": "PATIENT", "columns": {"patient_id": "PAT_ID", "sex": "SEX_C"}},
    "diagnoses": {
        "files": "pat_enc_dx*",
        "columns": {"patient_id": "PAT_ID", "date": "CONTACT_DATE", "code": "CURRENT_ICD10_LIST", "name": "DX_NAME"},
        "joins": [{"files": "CLARITY_EDG", "key": "DX_ID", "columns": ["DX_ID", "DX_NAME", "CURRENT_ICD10_LIST"]}],
        "where": {"DELETED": "N"},
        "date_format": "%m/%d/%Y",
    },
    "notes": {"files": "HNO", "columns": {"patient_id": "PAT_ID", "date": "CONTACT_DATE", "text": "NOTE_TEXT"}},
}


def test_a_mapping_joins_filters_and_decodes(read):
    tables = read(CLARITY, is_whole=True, tables=MAPPING)
    assert tables["patients"]["sex"].to_list() == ["female"]
    assert tables["diagnoses"].select("date", "code").rows() == [
        (date(2020, 1, 2), code) for code in ("F02.80", "G30.9")
    ]
    assert tables["notes"]["note_id"].n_unique() == 2
    with pytest.raises(InputError, match=r"HNO\.csv: the header row has no column NOTE_TEXT"):
        read(CLARITY | {"HNO.csv": "PAT_ID,CONTACT_DATE\n"}, is_whole=True, tables=MAPPING)


def test_one_wide_file_fills_several_tables(read):
    text = table("""record_id,dob,sex,visit_date,dx_1,dx_2,mmse_total
        1,1940-02-03,2,,,,
        1,,,2020-01-31,G30.9,I10,21""")
    each = {"files": "redcap*", "columns": {"patient_id": "record_id", "date": "visit_date"}}
    mapping = {
        "patients": {"files": "redcap*", "columns": {"patient_id": "record_id", "birth_date": "dob"}},
        "diagnoses": each | {"wide": "dx_*"},
        "scores": each | {"columns": each["columns"] | {"value": "mmse_total"}, "constants": {"test": "MMSE"}},
    }
    tables = read({"redcap_2026.csv": text}, is_whole=True, tables=mapping)
    assert tables["patients"]["sex"].to_list() == ["female"]
    assert tables["diagnoses"].filter(patient_id="1")["code"].to_list() == ["G30.9", "I10"]
    assert tables["scores"].row(0) == ("1", DAY, "MMSE", 21)
