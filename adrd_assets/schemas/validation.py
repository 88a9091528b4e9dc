"""Whether the clusters are real."""

from adrd_assets.schemas.base import column, optional
from adrd_assets.schemas.clusters import CLUSTERING, VIEWS, ClusteringTable

VERDICTS = ("supported", "weak", "none")

MIN_JACCARD = 0.75
"""The mean overlap with bootstrap clusters at which a clustering counts as stable."""


class ClusterValidation(ClusteringTable):
    """The verdict on every view and method, with the evidence for it."""

    k: int = column("The number of clusters", ge=1)
    verdict: str = column("supported, weak or none", isin=VERDICTS)
    reason: str = column("Why, in a plain sentence")
    is_headline: bool = column("Whether this is the view's leading method")
    n_patients: int = column("Patients that the clusters were fitted on", ge=0)
    silhouette: float = column("The mean silhouette width, from -1 to 1")
    gap: float = column("How clearly patients thin out between clusters, in standard errors", ge=0)
    tested_gap: float = column("The same after a fresh fit, at the size of the simulated cohorts", ge=0)
    null_gap: float = column("Its mean in simulated cohorts without subtypes", ge=0)
    null_cohorts: int = column("How many of those were drawn", ge=1)
    p_value: float = column("The chance of so clear a gap without subtypes", gt=0, le=1)
    jaccard: float = column("The clusters' mean overlap with those of bootstrap samples", ge=0, le=1)
    replication: float = optional("Adjusted Rand index in held-out patients; null where they are too few to judge by")
    breadth: float = optional(
        "For notes, how well words tell the cluster without the most telling sentence; 0 is chance"
    )

    class Config:
        unique = CLUSTERING


class ClusterStability(ClusteringTable):
    """How well each cluster comes back in bootstrap samples."""

    cluster: int = column("Numbered as in `clusters`", ge=1)
    n_patients: int = column("Its size among the patients that it was fitted on", ge=0)
    jaccard: float = column("Its mean overlap with its best match; 0.75 is stable", ge=0, le=1)


class ClusterReplication(ClusteringTable):
    """Whether patients who were set aside fall into the same clusters when clustered on their own."""

    test_set: str = column("Who was set aside")
    n_patients: int = column("How many of them were clustered", ge=0)
    agreement: float = column("The share whose own cluster is the one that a decision tree predicts", ge=0, le=1)
    adjusted_rand: float = column("The same agreement corrected for chance: 0 is chance and 1 is perfect")


class ClusterConfounding(ClusteringTable):
    """How much of each clustering is explained by something other than the illness."""

    confounder: str = column("record size, note length, provider, site or sex")
    explained: float = column("The largest share that it explains of any contrast between clusters", ge=0, le=1)


class ClusterAgreement(ClusteringTable):
    """How far each pair of clusterings agree on the patients whom they share."""

    other_view: str = column("The other clustering's view", isin=VIEWS)
    other_method: str = column("The other clustering's method")
    n_patients: int = column("Patients in both", ge=0)
    adjusted_rand: float = column("0 is chance and 1 is perfect")
