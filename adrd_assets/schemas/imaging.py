"""Symptoms from notes against brain volumes."""

from adrd_assets.schemas.base import PatientTable, Table, column, optional
from adrd_assets.schemas.criteria import Exclusions, Flow


class MriValidation(Table):
    """The odds of a symptom in the note for each standard deviation more of a brain region, by logistic regression."""

    domain: str = column("The symptom")
    region: str = column("Both sides together, as a share of the head's volume")
    n_patients: int = column("Patients with a note and this volume", ge=0)
    n_impaired: int = column("Those of them whose note reports the symptom", ge=0)
    odds_ratio: float = optional("Adjusted for age, sex and site; null where the model did not converge")
    ci_low: float = optional("The 95% interval's lower end")
    ci_high: float = optional("Its upper end")
    p_value: float = optional("Wald's test", ge=0, le=1)
    p_adjusted: float = optional("Benjamini and Hochberg's, over all rows", ge=0, le=1)
    smd: float = optional("Standardised mean difference in volume, impaired less the rest, unadjusted")
    power: float = optional("The share of cohorts simulated from the fitted model in which P is under 0.05", ge=0, le=1)
    detectable_odds_ratio: float = optional("The odds ratio that this cohort would detect four times in five")

    class Config:
        unique = ("domain", "region")


class MriRegions(PatientTable):
    """Each matched patient's brain regions, averaged over the scans that count."""

    age: float = column("The mean age at those scans")
    sex: str = column("female or male")
    n_scans: int = column("How many scans were averaged", ge=1)
    domain: str = column("The symptom that the region is tested against")
    is_impaired: bool = column("Whether the note reports it")
    region: str = column("Both sides together")
    volume_mm3: float = column("Its volume", gt=0)
    share: float = column("Its volume over the head's", gt=0)


class MriCohortFlow(Flow):
    """How many patients with a note each criterion of the MRI cohort excluded."""


class MriCohortExclusions(Exclusions):
    """Who was left out of the MRI cohort, and by which criterion."""
