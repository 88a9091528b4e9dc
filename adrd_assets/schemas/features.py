"""The cohort and categorical features of the four-method comparison."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, Table, column, optional
from adrd_assets.schemas.criteria import Exclusions, Flow

ROLES = ("train", "test", "unspecified")
CONDITION = r"^has_.+$"


class FeatureCohort(PatientTable):
    """Patients with Alzheimer's disease alone, and those with unspecified dementia as a second test set."""

    diagnosis: str = column("AD or unspecified", isin=("AD", "unspecified"))
    sex: str = column("female or male")
    age_of_onset: float = column("Age at the first diagnosis")
    diagnosis_date: pl.Date = column("The first dementia diagnosis")
    n_codes: int = column("Diagnosis records, as a measure of record size", ge=0)

    class Config:
        unique = PATIENT


class FeatureCohortFlow(Flow):
    """How many patients each criterion of the feature cohort excluded."""


class FeatureCohortExclusions(Exclusions):
    """Who was left out of the feature cohort, and by which criterion."""


class ClinicalFeatures(PatientTable):
    """One row per patient: comorbidities before the diagnosis, symptoms after it, age, sex and habits."""

    diagnosis: str = column("AD or unspecified", isin=("AD", "unspecified"))
    practice_id: str = optional("The practice or care site")
    sex: str = column("female or male")
    age_of_onset: float = column("Age at the first diagnosis")
    smoking: str = optional("non-smoker, ex-smoker, smoker or other; null where not recorded")
    drinking: str = optional("non-drinker, ex-drinker, drinker, heavy drinker or other; null where not recorded")
    condition: bool = column("One comorbidity or group of symptoms", alias=CONDITION, regex=True, required=False)

    class Config:
        unique = PATIENT


class LandmarkFeatures(ClinicalFeatures):
    """The clinical features as they stood at the landmark, of the patients who had any by then."""

    landmark_date: pl.Date = column("No diagnosis recorded after this day was used")


class FeatureMatrix(PatientTable):
    """All sites' clinical features, one row per patient and feature, with the split into training and test sets."""

    role: str = column("train, test (held-out practices or sites) or unspecified", isin=ROLES)
    feature: str = column("The feature's name")
    level: str = column("The patient's category; yes or no for a condition")


class LandmarkMatrix(FeatureMatrix):
    """The feature matrix as it stood at the landmark."""

    landmark_date: pl.Date = column("No diagnosis recorded after this day was used")


class FeatureLevels(Table):
    """Each feature's categories in the training set. Any new patient's features are coded by these."""

    feature: str = column("The feature's name")
    level: str = column("The category")
    counts_as: str = column("The category in the feature matrix: this one, or the commonest if this one is rare")
    from_age: float = optional("For age of onset, the category's lower bound in whole years")
    n_patients: int = column("Training patients in the category", ge=0)
    is_kept: bool = column("Whether the feature is in the feature matrix")


class FeatureSplit(Table):
    """How the feature cohort was divided."""

    role: str = column("train, test or unspecified", isin=ROLES)
    held_out: str = column("What the test set is made of", isin=("practices", "sites", "patients"))
    n_patients: int = column("Patients", ge=0)


class FeatureAxes(Table):
    """The axes of the training set's multiple correspondence analysis."""

    axis: int = column("From 1", ge=1)
    eigenvalue: float = column("Uncorrected")
    percent: float = column("Of the total inertia")
    is_kept: bool = column("Whether it is clustered")
