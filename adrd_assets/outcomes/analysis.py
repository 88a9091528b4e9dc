"""Every outcome, for every view and method."""

from typing import Any, NamedTuple

import polars as pl

from adrd_assets.outcomes import utility
from adrd_assets.outcomes.compare import compare_outcome, keep_comparable
from adrd_assets.outcomes.follow_up import START, Records, follow_outcomes, open_follow_up
from adrd_assets.schemas.base import PATIENT, Table
from adrd_assets.schemas.clusters import CLUSTERING
from adrd_assets.schemas.outcomes import LOG_RANK, OUTCOMES, ClinicalUtility, OutcomeCurves, OutcomeEffects, Outcomes
from adrd_assets.settings.outcomes import OutcomeSettings

_KEYS = [*CLUSTERING, "is_headline"]


class Analysis(NamedTuple):
    outcomes: pl.DataFrame
    effects: pl.DataFrame
    curves: pl.DataFrame
    utility: pl.DataFrame
    remarks: list[str]


def analyse_outcomes(
    landmark_clusters: pl.DataFrame, landmark_matrix: pl.DataFrame, records: Records, settings: OutcomeSettings
) -> Analysis:
    people = open_follow_up(landmark_clusters, records, settings)
    by_outcome = follow_outcomes(people, records, settings)
    features = landmark_matrix.select(*PATIENT, "feature", "level")
    summaries, effects, curves, utilities = [], [], [], []
    for values, members in landmark_clusters.sort(_KEYS).group_by(_KEYS, maintain_order=True):
        for outcome, everyone in by_outcome.items():
            keys = dict(zip(_KEYS, values, strict=True)) | {"outcome": outcome}
            followed = keep_comparable(everyone.join(members, on=START).sort(PATIENT), settings)
            if followed is None:
                continue
            compared = compare_outcome(outcome, followed, settings)
            summaries.append(pl.DataFrame([keys | compared.summary]))
            effects.append(_label(compared.effects, keys))
            if compared.curves is not None:
                curves.append(_label(compared.curves, keys))
            if outcome in utility.OUTCOMES:
                both = keep_comparable(followed.join(features, on=PATIENT, how="semi").sort(PATIENT), settings)
                if both is not None:
                    utilities.append(pl.DataFrame([keys | utility.measure_utility(both, features)]))

    p_value = pl.col("p_value")
    outcomes = _gather(summaries, Outcomes).with_columns(
        p_adjusted=(p_value * p_value.count().over(CLUSTERING)).clip(upper_bound=1)
    )
    tables = _gather(effects, OutcomeEffects), _gather(curves, OutcomeCurves), _gather(utilities, ClinicalUtility)
    remarks = _explain_follow_up(people, by_outcome, outcomes, settings) + _explain_failures(outcomes, tables[0])
    return Analysis(outcomes, *tables, remarks)


def _label(table: pl.DataFrame, keys: dict[str, Any]) -> pl.DataFrame:
    return table.with_columns(pl.lit(value).alias(name) for name, value in keys.items())


def _gather(parts: list[pl.DataFrame], schema: type[Table]) -> pl.DataFrame:
    return pl.concat([schema.blank(), *parts], how="diagonal_relaxed")


def _explain_follow_up(
    people: pl.DataFrame, by_outcome: dict[str, pl.DataFrame], outcomes: pl.DataFrame, settings: OutcomeSettings
) -> list[str]:
    compared = set(outcomes["outcome"])
    remarks = []
    if skipped := [words for outcome, words in OUTCOMES.items() if outcome not in compared]:
        remarks.append(f"Too little is recorded after the landmark to compare the clusters on: {'; '.join(skipped)}.")
    for outcome, followed in by_outcome.items():
        if outcome in compared and (absent := sorted(set(people["site"]) - set(followed["site"]))):
            remarks.append(f"No patient of {', '.join(absent)} could be followed for {OUTCOMES[outcome]}.")
    dead = people.filter(pl.col("death_date") > pl.col("landmark_date"))
    if not settings.deaths_are_linked and (~dead["has_died"]).sum() > 0.1 * dead.height:
        remarks.append(
            f"Over a tenth of deaths came more than {settings.death_window_days} days after the patient's last record "
            "and were not counted. If deaths come from a registry, set outcomes.deaths_are_linked to true."
        )
    return remarks


def _explain_failures(outcomes: pl.DataFrame, effects: pl.DataFrame) -> list[str]:
    failed = outcomes.filter(pl.col("test").is_null() | (pl.col("test") == LOG_RANK))
    gaps = effects.filter(pl.col("estimate").is_null()).join(failed, on=[*CLUSTERING, "outcome"], how="anti")
    reasons = (
        (failed, "the adjusted model did not converge, or the clusters coincide with sex or site: it has no estimates"),
        (gaps, "a cluster without events has no estimate"),
    )
    return [
        f"Outcomes of the {view} view by {method} ({'; '.join(OUTCOMES[name] for name in names)}): {reason}."
        for table, reason in reasons
        for view, method, names in table.group_by(CLUSTERING, maintain_order=True)
        .agg(pl.col("outcome").unique(maintain_order=True))
        .iter_rows()
    ]
