"""Every cohort's step copes with a site of one patient who has only the required tables and columns."""

from datetime import date

import polars as pl
import pytest

from adrd_assets.graph import catalog
from adrd_assets.graph.step import Run
from adrd_assets.graph.validation import write_validated
from adrd_assets.schemas.extracts import TABLES
from adrd_assets.settings.study import Settings
from resources.study_folder import StudyFolder

SETTINGS = Settings.model_validate({"cohort": {"min_visits": 1}})
SECTIONS = {kind: getattr(SETTINGS, name) for name, kind in Settings.sections().items()}


@pytest.mark.parametrize("code", ["I10", "G309", "G3184"], ids=["no dementia", "dementia alone", "MCI alone"])
def test_each_cohort_meets_its_schema(tmp_path, code):
    tables = {schema.table_name(): schema.blank() for schema in TABLES}
    rows = {
        "patients": {"birth_year": 1940, "sex": "female"},
        "diagnoses": {"date": date(2020, 1, 1), "code": code, "system": "ICD10CM", "clean_code": code},
    }
    for name, row in rows.items():
        tables[name] = pl.DataFrame([{"site": "north", "patient_id": "1"} | row], tables[name].schema)
    others = {"site": "north", "run": Run(StudyFolder(tmp_path), tmp_path, None)}
    for asset in ("cohort", "patient_codes", "feature_cohort", "progression_cohort", "decline_cohort"):
        step = catalog.producer(asset)
        frames = step(
            **{name: tables[name].lazy() if is_lazy else tables[name] for name, is_lazy in step.needs.tables.items()},
            **{name: SECTIONS[kind] for name, kind in step.needs.sections.items()},
            **{name: others[name] for name in step.needs.others},
        )
        for (name, schema), frame in zip(step.outputs.items(), frames, strict=True):
            write_validated(frame, schema, tmp_path / name)
            tables[name] = pl.read_parquet(tmp_path / name)
    assert tables["cohort"].height == (code == "G309")
