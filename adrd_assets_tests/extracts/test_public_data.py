"""The public extracts, against the counts that their README gives."""

import re
import shutil
from pathlib import Path

import polars as pl
import pytest
import yaml

from adrd_assets.extracts import damage

DEMENTIA = r"^(290|294[12]|331[012]|33182|F0[123]|G30|G31[01]|G3183)"


def count_dementia(diagnoses):
    code, is_icd = pl.col("clean_code"), pl.col("system").str.starts_with("ICD")
    is_dementia = (is_icd & code.str.contains(DEMENTIA)) | code.is_in(["26929004", "230265002"])
    return tuple(
        diagnoses.filter(rule)["patient_id"].n_unique() for rule in (is_dementia, is_dementia | (code == "2948"))
    )


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("nhds2010/south", (1347, 3382)),
        ("nhds2010/midwest", (989, 2174)),
        ("omop_gibleed", (136, 136)),
        ("omop_synpuf50", (14, 16)),
        ("omop_synthea27nj", (1, 1)),
        ("fhir_bulk_synthea10", (0, 0)),
    ],
)
def test_dementia_counts(read_folder, shared_data, name, counts):
    tables = read_folder(shared_data / name)
    assert tables["diagnoses"].height > 400
    assert count_dementia(tables["diagnoses"]) == counts
    assert tables["extract_profile"].filter(measure="damaged").is_empty()


def test_the_manuals_worked_example(read_folder, shared_data):
    page = (Path(__file__).parents[2] / "docs" / "mappings.md").read_text(encoding="utf-8")
    example = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    tables = read_folder(shared_data / "synpuf_claims", **example["extracts"])
    assert tables["patients"].height == 90_000
    assert count_dementia(tables["diagnoses"]) == (3533, 5549)


def test_mimic_and_meds_agree(read_folder, shared_data):
    mimic, meds = (read_folder(shared_data / name) for name in ("mimic4_demo", "meds_mimic4_demo"))
    assert mimic["diagnoses"].equals(meds["diagnoses"])
    assert count_dementia(mimic["diagnoses"])[0] == 7
    same = ["patient_id", "birth_year", "sex", "death_date"]
    assert mimic["patients"].select(same).equals(meds["patients"].select(same))


def test_a_spreadsheets_damage_is_found_and_undone(read_folder, shared_data, tmp_path):
    demo = shared_data / "mimic4_demo"
    for name in ("hosp/patients.csv.gz", "hosp/admissions.csv.gz", "spreadsheet_damaged/diagnoses_icd.csv"):
        shutil.copy(demo / name, tmp_path)
    damaged, intact = read_folder(tmp_path), read_folder(demo)
    assert damaged["extract_profile"].filter(measure="damaged")["detail"].to_list() == [damage.LEADING]
    mended = damaged["diagnoses"].filter(pl.col("code") != pl.col("clean_code"))
    assert mended.height > 40
    assert mended.join(intact["diagnoses"], ["patient_id", "date", "clean_code"], "anti").is_empty()


def test_freesurfer_and_synthseg_tables_are_known_by_their_headers(read, shared_data):
    files = {path.name: path.read_bytes() for path in (shared_data / "mri_freesurfer").iterdir()}
    for name in ("vol_v2_parc", "qc_v2"):
        header = (shared_data / "mri_synthseg" / f"header_{name}.csv").read_text().strip()
        files[f"{name}.csv"] = f"{header}\ns" + ",0.5" * header.count(",")
    tables = read(files | {"mri_scans.csv": "scan_id,patient_id,date\nbert,8,2020-01-31\ns,8,2021-01-31\n"})
    volumes = dict(tables["mri_volumes"].filter(subject="bert").select("structure", "volume_mm3").rows())
    assert (volumes["Left-Hippocampus"], volumes["rh_entorhinal_volume"]) == (4308.9, 1735)
    assert "rh_entorhinal_area" not in volumes
    assert (tables["mri_volumes"].filter(subject="s").height, tables["mri_qc"].height) == (101, 8)
