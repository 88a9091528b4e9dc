"""Clusters of every view and method."""

import polars as pl

from adrd_assets.schemas.base import PATIENT, PatientTable, Table, Weights, column

VIEWS = ("icd", "notes", "features")
VIEW_NAMES = {"icd": "diagnosis codes", "notes": "notes", "features": "clinical features"}
CLUSTERING = ["view", "method"]


class ClusteringTable(Table):
    view: str = column("What was clustered: icd, notes or features", isin=VIEWS)
    method: str = column("How it was clustered")


class Clusters(PatientTable, ClusteringTable):
    """Each patient's cluster under every view and method."""

    cluster: int = column("Numbered by size; 1 is the largest", ge=1)
    is_headline: bool = column("Whether this is the view's leading method")

    class Config:
        unique = PATIENT + CLUSTERING


class LandmarkClusters(PatientTable, ClusteringTable):
    """Each patient's cluster judged only on what was recorded by a landmark date. Outcomes are timed from that date."""

    cluster: int = column("Numbered as in `clusters`", ge=1)
    is_headline: bool = column("Whether this is the view's leading method")
    landmark_date: pl.Date = column("Nothing recorded after this day was used")

    class Config:
        unique = PATIENT + CLUSTERING


class ClusterNames(ClusteringTable):
    """A descriptive name for each cluster, made only of features that enough patients share."""

    cluster: int = column("Numbered as in `clusters`", ge=1)
    name: str = column("What sets the cluster apart, in a few words")


class ClusterCriteria(ClusteringTable):
    """Each criterion at each number of clusters that a method tried."""

    criterion: str = column("silhouette, inertia, bic, log_likelihood or net_similarity")
    k: int = column("The number of clusters", ge=1)
    value: float = column("The criterion's value")
    is_chosen: bool = column("Whether the method ended with this many clusters")


class ClusterModel(Weights):
    """The rules that place a patient in each view's clusters without a refit. It holds no patient's data."""
