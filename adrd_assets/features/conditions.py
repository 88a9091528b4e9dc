"""Comorbidities before the dementia diagnosis and symptoms after it, from code lists."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from adrd_assets.cohorts.visits import add_months
from adrd_assets.errors import InputError
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.vocabulary.codes import CODE
from adrd_assets.vocabulary.crosswalk import site_targets
from adrd_assets.vocabulary.lists import match_codes, read_code_list

DATA = Path(__file__).parent / "data"
_NEUROPSYCHOLOGICAL = (
    "aggression agitation anxiety apathy delirium delusion depression hallucination sleep eating paranoia mood"
)
GROUPS = {"walking": "motor", "orientation": "motor"} | dict.fromkeys(_NEUROPSYCHOLOGICAL.split(), "neuropsychological")
"""Any other symptom is a group of its own."""
EXPLAINED_BY = {
    "anxiety": ("anxiety",),
    "depression": ("depression",),
    "mood": ("depression",),
    "walking": ("stroke", "rheumatoid_arthritis"),
}
"""A symptom does not count in a patient who already had one of these comorbidities."""


class CodeLists(NamedTuple):
    comorbidities: pl.DataFrame
    symptoms: pl.DataFrame


def load_lists(settings: FeatureSettings) -> CodeLists:
    def load(name: str, own: Path | None) -> pl.DataFrame:
        paths = [*([] if own and settings.replace_lists else [DATA / name]), *([own] if own else [])]
        # "Heart failure" in a user's list is our heart_failure.
        label = pl.col("label").str.to_lowercase().str.replace_all(r"\W+", "_")
        entries = pl.concat(read_code_list(path) for path in paths).with_columns(label)
        if taken := sorted(set(entries["label"]) & {"sex", "age_of_onset", "smoking", "drinking"}):
            raise InputError(f"{own}: column 'label' has {taken[0]}, which is a feature already. Choose another name.")
        return entries

    return CodeLists(
        load("comorbidities.csv", settings.comorbidity_codes), load("symptoms.csv", settings.symptom_codes)
    )


def find_first_dates(
    people: pl.DataFrame, diagnoses: pl.LazyFrame, code_maps: pl.DataFrame, lists: CodeLists
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """By patient and `label`: each comorbidity's first `date`, and each symptom's first from the diagnosis on."""
    records = diagnoses.select(*PATIENT, "date", *CODE).join(
        people.lazy().select(*PATIENT, "diagnosis_date"), on=PATIENT
    )
    # A SNOMED or Read code also counts as the ICD code that the site's own vocabulary gives it.
    mapped = records.join(site_targets(code_maps).lazy(), on=CODE).with_columns(
        system="target_system", clean_code="target_code"
    )
    records = pl.concat([records, mapped.drop("target_system", "target_code")])

    def first(matched: pl.LazyFrame) -> pl.DataFrame:
        return matched.group_by(*PATIENT, "label").agg(pl.col("date", "diagnosis_date").min()).collect()

    afterwards = records.filter(pl.col("date") >= pl.col("diagnosis_date"))
    return first(match_codes(records, lists.comorbidities)), first(match_codes(afterwards, lists.symptoms))


def flag_conditions(
    people: pl.DataFrame,
    first_dates: tuple[pl.DataFrame, pl.DataFrame],
    lists: CodeLists,
    settings: FeatureSettings,
    *,
    symptom_months: int | None,
) -> pl.DataFrame:
    """`people` with a `has_...` column per listed comorbidity and group of symptoms, whether or not anyone has it."""
    comorbidities, symptoms = first_dates
    date, diagnosed = pl.col("date"), pl.col("diagnosis_date")
    comorbidities = comorbidities.filter(date <= diagnosed if settings.same_day_comorbidities else date < diagnosed)
    if symptom_months is not None:
        symptoms = symptoms.filter(date <= add_months(diagnosed, symptom_months))
    pairs = [(cause, symptom) for symptom, causes in EXPLAINED_BY.items() for cause in causes]
    explained = comorbidities.join(pl.DataFrame(pairs, ["label", "symptom"], orient="row"), on="label")
    symptoms = symptoms.join(explained.select(*PATIENT, label="symptom"), on=[*PATIENT, "label"], how="anti")

    own_columns = _name_columns(lists.comorbidities, pl.format("has_{}", "label"))
    group = pl.col("label").replace(GROUPS if settings.group_symptoms else {})
    symptom_columns = _name_columns(lists.symptoms, pl.format("has_{}_symptoms", group))
    if settings.count_confusion_twice and settings.group_symptoms:
        twice = pl.DataFrame({"label": "confusion", "column": "has_neuropsychological_symptoms"})
        symptom_columns = pl.concat([symptom_columns, twice])
    found = pl.concat([comorbidities.join(own_columns, on="label"), symptoms.join(symptom_columns, on="label")])
    names = pl.concat([own_columns, symptom_columns])["column"].unique(maintain_order=True)
    flagged = people.join(found.group_by(PATIENT).agg("column"), on=PATIENT, how="left", maintain_order="left")
    flags = (pl.col("column").list.contains(pl.lit(name)).fill_null(False).alias(name) for name in names)
    return flagged.with_columns(flags).drop("column")


def _name_columns(code_list: pl.DataFrame, name: pl.Expr) -> pl.DataFrame:
    return code_list.select("label", column=name).unique(maintain_order=True)
