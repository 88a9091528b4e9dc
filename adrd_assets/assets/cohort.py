"""The subtype cohort and its codes."""

import polars as pl

from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.cohort import CodeCoverage, Cohort, CohortExclusions, CohortFlow, PatientCodes
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.vocabulary import VocabularySettings


@step(Cohort, CohortFlow, CohortExclusions, group="cohorts", per="site")
def cohort(
    site: str,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: CohortSettings,
    vocabulary: VocabularySettings,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.cohorts.subtype import select_cohort
    from adrd_assets.vocabulary.dementia import load_definitions

    tables = (patients, diagnoses, encounters, notes, code_maps)
    selection = select_cohort(*tables, definitions=load_definitions(vocabulary), settings=settings, site=site)
    if selection.members.is_empty():
        last = selection.flow.filter(pl.col("n_remaining") == 0)["criterion"][0]
        run.remark(f"No patient is in the subtype cohort: none is left at the criterion '{last}'.")
    return tuple(selection)


@step(PatientCodes, CodeCoverage, group="cohorts", per="site")
def patient_codes(
    cohort: pl.DataFrame, diagnoses: pl.LazyFrame, code_maps: pl.DataFrame, vocabulary: VocabularySettings
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.cohorts.patient_codes import count_codes
    from adrd_assets.vocabulary.dementia import load_definitions

    definitions = load_definitions(vocabulary)
    return tuple(count_codes(diagnoses, cohort, definitions, code_maps=code_maps, to_icd9=vocabulary.to_icd9))
