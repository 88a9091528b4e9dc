"""What became of each cluster's patients."""

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas.outcomes import ClinicalUtility, OutcomeCurves, OutcomeEffects, Outcomes
from adrd_assets.settings.outcomes import OutcomeSettings


@step(Outcomes, OutcomeEffects, OutcomeCurves, ClinicalUtility, group="outcomes")
def outcomes(
    landmark_clusters: pl.DataFrame,
    landmark_matrix: pl.DataFrame,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    medications: pl.LazyFrame,
    scores: pl.LazyFrame,
    events: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: OutcomeSettings,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    if landmark_clusters.is_empty():
        raise Unavailable("No patient could be placed in a cluster on what was recorded by the landmark.")

    from adrd_assets.outcomes.analysis import analyse_outcomes
    from adrd_assets.outcomes.follow_up import Records

    records = Records(patients, diagnoses, encounters, notes, medications, scores, events, code_maps)
    analysis = analyse_outcomes(landmark_clusters, landmark_matrix, records, settings)
    if analysis.outcomes.is_empty():
        raise Unavailable(
            f"Too few patients in two or more clusters have records that go on past the landmark, "
            f"{settings.landmark_months} months after diagnosis."
        )
    for remark in analysis.remarks:
        run.remark(remark)
    headlines = analysis.outcomes.filter("is_headline").select("view", "outcome", "p_value")
    run.track(metrics={f"p_{view}_{outcome}": p_value for view, outcome, p_value in headlines.iter_rows()})
    return analysis.outcomes, analysis.effects, analysis.curves, analysis.utility
