"""One verdict for a clustering, and the reason in a plain sentence."""

from collections.abc import Mapping
from dataclasses import dataclass

from adrd_assets.schemas.validation import MIN_JACCARD
from adrd_assets.subtypes.validation.no_structure import ALPHA

WEAK_ALPHA = 0.05
MIN_GAP = 1.5
MIN_REPLICATION = 0.3
MIN_BREADTH = 0.4
MAX_EXPLAINED = {"record size": 0.5, "note length": 0.5, "sex": 0.5, "provider": 0.75, "site": 0.75}
"""Providers' and sites' case mix really does differ, so they must all but decide the cluster to count against it."""


@dataclass(frozen=True)
class Evidence:
    view: str
    p_value: float
    gap: float
    jaccard: float
    replication: float | None
    """The adjusted Rand index in held-out patients, where there are enough to tell."""
    explained: Mapping[str, float]
    breadth: float | None = None
    """For notes, how well the clusters show beyond each note's most telling sentence."""
    is_unmatched: bool = False
    """Whether no null cohort had as clear a gap."""


def reach_verdict(evidence: Evidence) -> tuple[str, str]:
    """supported, weak or none, and why."""
    # Sex is one of the clinical features, so there it is a finding and not an artefact.
    suspects = {
        name: share for name, share in evidence.explained.items() if (evidence.view, name) != ("features", "sex")
    }
    worst = max(suspects, key=lambda name: suspects[name] / MAX_EXPLAINED[name], default=None)
    share = suspects[worst] if worst else 0.0
    if worst and share >= MAX_EXPLAINED[worst]:
        return "none", f"The clusters mostly follow {worst}, which explains {share:.0%} of the split between them."
    aside = ""
    if worst and share >= MAX_EXPLAINED[worst] / 2:
        aside = f" They partly follow {worst}, which explains {share:.0%} of the split."

    p = f"P = {evidence.p_value:.2g}"
    if evidence.p_value > WEAK_ALPHA and evidence.is_unmatched:
        return "none", f"Too few cohorts were simulated to tell ({p}). Set validation.null_cohorts to 99.{aside}"
    if evidence.p_value > WEAK_ALPHA:
        return "none", f"The clusters stand no further apart than in simulated cohorts with no subtypes ({p}).{aside}"
    doubts = []
    if evidence.p_value > ALPHA:
        doubts.append("chance is not firmly ruled out")
    if evidence.gap < MIN_GAP:
        doubts.append("the gap is faint, so they may be slices of a gradient")
    if evidence.jaccard < MIN_JACCARD:
        doubts.append(f"they change when patients are resampled (mean overlap {evidence.jaccard:.2f})")
    if evidence.replication is not None and evidence.replication < MIN_REPLICATION:
        doubts.append("they were not found again in held-out patients")
    if evidence.breadth is not None and evidence.breadth < MIN_BREADTH:
        doubts.append("they rest on a single sentence of each note, which may be stock wording")
    lead = f"The clusters have a clearer gap between them than in simulated cohorts with no subtypes ({p})"
    if doubts:
        return "weak", f"{lead}, but {', and '.join(doubts)}.{aside}"
    return (
        "supported",
        f"{lead}, and come back when patients are resampled (mean overlap {evidence.jaccard:.2f}).{aside}",
    )
