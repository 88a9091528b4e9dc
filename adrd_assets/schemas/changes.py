"""How clusters changed from one run to the next."""

from adrd_assets.schemas.base import PatientTable, column, optional
from adrd_assets.schemas.clusters import ClusteringTable


class ClusterChanges(ClusteringTable):
    """Patients by their cluster before and after the last change. Empty after a study's first run."""

    previous_cluster: int = optional("Its number in the run before; null for new patients")
    cluster: int = optional("Its number now; null for patients who have left")
    n: int = column("Patients", ge=1)
    is_successor: bool = column("Whether the previous cluster became this one")


class ClusterMemory(PatientTable, ClusteringTable):
    """The headline clusters as of the last run, kept for the next one to compare with."""

    cluster: int = column("Numbered as in `clusters`", ge=1)
