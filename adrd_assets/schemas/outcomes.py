"""What became of each cluster's patients."""

from adrd_assets.schemas.base import column, optional
from adrd_assets.schemas.clusters import CLUSTERING, ClusteringTable

OUTCOMES = {
    "mortality": "death",
    "care_home": "entering a care home",
    "inhibitor_stop": "stopping a cholinesterase inhibitor",
    "mmse_decline": "MMSE decline",
    "consultations": "consultations",
    "missed_appointments": "missed appointments",
}
"""Each outcome, and its name in a sentence."""
COX, LOG_RANK = "Cox likelihood ratio", "log-rank"


class OutcomeTable(ClusteringTable):
    is_headline: bool = column("Whether this is the view's leading method")
    outcome: str = column("What was compared", isin=tuple(OUTCOMES))


class Outcomes(OutcomeTable):
    """Whether the clusters of each view and method differ in each outcome, from the landmark on."""

    n_patients: int = column("Patients who could be followed for it", ge=0)
    n_events: int = optional("Those of them who had the event; null for a slope or a rate", ge=0)
    test: str = optional("The test behind p_value; log-rank only where Cox's model could not be fitted")
    p_value: float = optional("Of any difference between the clusters, adjusted for age, sex and site", ge=0, le=1)
    p_adjusted: float = optional("p_value with Bonferroni's correction for the clustering's outcomes", ge=0, le=1)
    p_log_rank: float = optional("The unadjusted log-rank test", ge=0, le=1)
    p_proportional: float = optional("Schoenfeld's test; small where a hazard ratio changes with time", ge=0, le=1)

    class Config:
        unique = (*CLUSTERING, "outcome")


class OutcomeEffects(OutcomeTable):
    """Each cluster's outcome against the reference cluster's, adjusted for age, sex and site."""

    cluster: int = column("Numbered as in `clusters`", ge=1)
    n_patients: int = column("Patients who could be followed for it", ge=0)
    n_events: int = optional("Those of them who had the event; null for a slope or a rate", ge=0)
    per_year: float = column("Unadjusted events, visits or MMSE points lost, per patient and year")
    measure: str = column("What the estimate is", isin=("hazard ratio", "rate ratio", "difference"))
    is_reference: bool = column("Whether the others are compared with this cluster")
    estimate: float = optional("Null where it cannot be estimated")
    ci_low: float = optional("The 95% interval's lower end")
    ci_high: float = optional("Its upper end")
    p_value: float = optional("Against the reference", ge=0, le=1)


class OutcomeCurves(OutcomeTable):
    """By cluster: the share alive (Kaplan-Meier), or the share who have had another event, with death competing."""

    cluster: int = column("Numbered as in `clusters`", ge=1)
    time: float = column("Years since follow-up began", ge=0)
    estimate: float = optional("From 0 to 1")
    ci_low: float = optional("The 95% interval's lower end")
    ci_high: float = optional("Its upper end")
    n_at_risk: int = column("Patients followed beyond this time", ge=0)
    n_events: int = column("Events so far", ge=0)
    n_competing: int = column("Deaths so far, where death is not the event", ge=0)


class ClinicalUtility(OutcomeTable):
    """Whether the clusters predict an outcome better than the best single clinical feature, in the same patients."""

    n_patients: int = column("Patients with a cluster, features and the outcome", ge=0)
    cluster_r2: float = optional("The share of variation that the clusters explain, less what chance would")
    best_feature: str = optional("The feature that explains most")
    feature_r2: float = optional("The share that it explains")
    is_better: bool = optional("Whether the clusters explain something, and more than that feature")
