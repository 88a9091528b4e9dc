"""The cohort whose notes are read for symptoms (Cheng et al. 2025): the subtype cohort's criteria, and a few more."""

from pathlib import Path

import polars as pl

from adrd_assets.cohorts.criteria import Selection, apply_criteria
from adrd_assets.cohorts.records import find_diagnosed
from adrd_assets.cohorts.subtype import select_cohort
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.symptoms import HAS_NOTE
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.vocabulary.dementia import Definitions
from adrd_assets.vocabulary.lists import read_code_list

_PARKINSONS = Path(__file__).parent / "data" / "parkinsons_codes.csv"
_PAPER_NAMES = {"LBD": "DLB", "PDD": "PD", "PPA": "PPA"}


def select_symptom_cohort(
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    code_maps: pl.DataFrame,
    *,
    definitions: Definitions,
    cohort: CohortSettings,
    settings: SymptomSettings,
    site: str,
) -> Selection:
    """One site's cohort, the count at each criterion, and who was left out."""
    if settings.parkinsons_without_dementia:
        added = read_code_list(_PARKINSONS, labels=["PDD"]).with_columns(priority=pl.lit(-1))
        definitions = definitions._replace(codes=pl.concat([added, definitions.codes]))
    first = select_cohort(
        patients, diagnoses, encounters, notes, code_maps, definitions=definitions, settings=cohort, site=site
    )
    found = find_diagnosed(diagnoses, encounters, code_maps, definitions)
    # The subtype cohort puts PD with LBD, and PPA with other dementias. The latest record of the category says which.
    kinds = found.sort("date", "kind").group_by(*PATIENT, "diagnosis").agg(pl.col("kind").last())
    candidates = (
        first.members.join(kinds, on=[*PATIENT, "diagnosis"], how="left")
        .join(found.filter(kind="mixed").select(*PATIENT, is_mixed=True).unique(), on=PATIENT, how="left")
        .with_columns(diagnosis=pl.col("kind").replace_strict(_PAPER_NAMES, default=pl.col("diagnosis")))
    )
    criteria = {HAS_NOTE: pl.col("note_id").is_not_null()}
    if settings.exclude_mixed:
        criteria["Never a diagnosis of mixed dementia"] = pl.col("is_mixed").is_null()
    if settings.diagnoses:
        criteria[f"A diagnosis of {', '.join(settings.diagnoses)}"] = pl.col("diagnosis").is_in(settings.diagnoses)
    second = apply_criteria(candidates, criteria, site=site)
    later_flow = second.flow[1:].with_columns(pl.col("position") + first.flow.height - 1)
    return Selection(
        second.members.select(*PATIENT, "diagnosis", "note_id"),
        pl.concat([first.flow, later_flow]),
        pl.concat([first.exclusions, second.exclusions]).sort(PATIENT),
    )
