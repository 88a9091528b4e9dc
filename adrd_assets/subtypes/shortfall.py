"""What to tell a user whose cohort is too small to cluster."""

import polars as pl

# By a word of the criterion; the first that matches is used.
_SETTINGS = {
    "Older": "cohort.min_age",
    "A note": "cohort.min_note_chars, cohort.note_types or cohort.require_note",
    "latest visit": "cohort.at_latest_visit",
    "visit": "cohort.min_visits, cohort.departments, cohort.visit_types or the cohort's dates",
    "other than": "cohort.require_other_code",
}
_OTHERWISE = "the diagnoses' codes, or vocabulary.dementia_codes"


def explain_shortfall(cohort_flow: pl.DataFrame, *, needed: int) -> str:
    """Names the criterion to look at. It gives no count, since any might be a small one."""
    totals = cohort_flow.group_by("position", "criterion").agg(pl.sum("n_excluded", "n_remaining")).sort("position")
    is_empty = totals.is_empty() or not totals["n_remaining"][-1]
    lead = "The cohort is empty." if is_empty else f"There are too few patients to cluster: it takes {needed}."
    if not is_empty and totals["n_remaining"][-1] >= needed:
        return (
            "The cohort cannot be clustered: too few of its patients differ in their other diagnoses, notes or "
            "features. Check that the extract holds whole histories, or lower clustering.k or privacy.min_cell."
        )
    short = totals.filter(pl.col("n_remaining") < (1 if is_empty else needed), pl.col("position") > 0)
    if short.is_empty() or (not is_empty and totals["n_remaining"][0] < needed):
        return f"{lead} Add more patients to the inbox."
    criterion = short["criterion"][0]
    setting = next((keys for word, keys in _SETTINGS.items() if word in criterion), _OTHERWISE)
    return (
        f"{lead} {'Nobody is' if is_empty else 'Too few are'} left at the criterion '{criterion}'. "
        f"Look at {setting} in study.yaml; the asset cohort_flow has the counts."
    )
