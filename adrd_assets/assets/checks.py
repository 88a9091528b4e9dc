"""Asset checks beyond the schemas. A failed one is a warning in Dagster's UI; it stops nothing."""

import polars as pl

from adrd_assets.graph.checks import Outcome, Tables, check
from adrd_assets.graph.validation import count_rows
from adrd_assets.schemas.validation import MIN_JACCARD

_MOST_UNMAPPED = 0.05
_MOST_LOST = 0.5
_MOST_SHRINKAGE = 0.05
_MOST_DRIFT = 0.2


@check("code_coverage")
def unmapped_codes(new: Tables, _old: Tables) -> Outcome:
    """At most 5% of the cohort's diagnosis records are left unmapped."""
    unmapped = pl.col("n_records").filter(pl.col("route").str.starts_with("unmapped")).sum()
    is_passed = new["code_coverage"].select(unmapped <= _MOST_UNMAPPED * pl.sum("n_records")).collect().item()
    return Outcome(is_passed, "" if is_passed else "Many codes are unmapped. `adrd check` shows their systems.")


@check("cohort_flow")
def attrition(new: Tables, _old: Tables) -> Outcome:
    """Apart from asking for dementia, no criterion excludes more than half of the patients who reach it."""
    is_steep = pl.col("n_excluded") > _MOST_LOST * (pl.col("n_excluded") + pl.col("n_remaining"))
    steep = new["cohort_flow"].filter(is_steep, pl.col("position") > 1).collect()["criterion"]
    return Outcome(steep.is_empty(), " ".join(f"Most patients fail '{criterion}'." for criterion in steep))


@check("diagnoses")
def drift(new: Tables, old: Tables) -> Outcome:
    """Since the last extract no table lost over 5% of its rows, and the mix of codes moved by at most 20%."""
    if not old:
        return Outcome(True, "There is no earlier extract to compare with.")
    faults = [
        f"{table} has shrunk."
        for table in ("patients", "diagnoses", "encounters", "notes", "medications", "scores")
        if count_rows(new[table]) < (1 - _MOST_SHRINKAGE) * count_rows(old[table])
    ]
    mixes = _mix(new["diagnoses"]).join(_mix(old["diagnoses"]), ["system", "chapter"], "full", nulls_equal=True)
    distance = (pl.col("share").fill_null(0) - pl.col("share_right").fill_null(0)).abs().sum() / 2
    if mixes.select(distance).collect(engine="streaming").item() > _MOST_DRIFT:
        faults.append("The mix of diagnosis codes has changed.")
    return Outcome(not faults, " ".join(faults))


@check("cluster_validation")
def stability(new: Tables, _old: Tables) -> Outcome:
    """Each headline clustering comes back in bootstrap samples, at a mean Jaccard of 0.75 or more."""
    unstable = new["cluster_validation"].filter("is_headline", pl.col("jaccard") < MIN_JACCARD).collect()["view"]
    return Outcome(unstable.is_empty(), " ".join(f"The {view} clusters are unstable." for view in unstable))


def _mix(diagnoses: pl.LazyFrame) -> pl.LazyFrame:
    counts = diagnoses.group_by("system", chapter=pl.col("clean_code").str.head(1)).len()
    return counts.select("system", "chapter", share=pl.col("len") / pl.sum("len"))
