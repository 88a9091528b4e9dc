"""The cohort and categorical features of the four-method comparison."""

import polars as pl

from adrd_assets.schemas.base import PatientTable, column

ROLES = ("train", "test", "unspecified")


class FeatureCohort(PatientTable):
    """Patients with Alzheimer's disease alone, and those with unspecified dementia as a second test set."""

    diagnosis: str = column("AD or unspecified", isin=("AD", "unspecified"))
    sex: str = column("female or male")
    age_of_onset: float = column("Age at the first diagnosis")
    diagnosis_date: pl.Date = column("The first dementia diagnosis")
    n_codes: int = column("Diagnosis records, as a measure of record size", ge=0)


class FeatureMatrix(PatientTable):
    """All sites' clinical features, one row per patient and feature, with the split into training and test sets."""

    role: str = column("train, test (held-out practices or sites) or unspecified", isin=ROLES)
    feature: str = column("The feature's name")
    level: str = column("The patient's category; yes or no for a condition")
