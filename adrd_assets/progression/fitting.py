"""One site's networks, states and pathways. Every patient's come from a network that never saw them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.progress import track
from adrd_assets.progression import evaluation
from adrd_assets.progression.evaluation import LANDMARK_HALF_YEARS, Split
from adrd_assets.progression.landmark import follow_from_landmark, measure_calibration_error
from adrd_assets.progression.model import Model
from adrd_assets.progression.network import encode
from adrd_assets.progression.sequences import Sequences, build_sequences
from adrd_assets.progression.states import (
    CANDIDATE_STATES,
    align,
    find_alignments,
    find_centres,
    measure_stability,
    trace_dendrogram,
)
from adrd_assets.progression.training import Trained, train_network
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.trajectories import TrajectorySettings
from adrd_assets.stats.ward import average_rows, find_nearest

CLUSTERED_PREFIXES = 5000
STABILITY_PREFIXES = 1200
VALIDATION_ONE_IN = 6


class Fit(NamedTuple):
    trajectories: pl.DataFrame
    states: pl.DataFrame
    metrics: pl.DataFrame
    dendrogram: pl.DataFrame
    model: Model
    trained: list[Trained]


def split_patients(status: np.ndarray, *, folds: int, rng: np.random.Generator) -> list[Split]:
    """Deal the patients out in turn within each outcome, so that every part has its share of converters."""
    order = np.lexsort((rng.random(len(status)), status))
    splits = []
    for fold in range(folds):
        rest = np.delete(order, np.s_[fold::folds])
        validation = np.s_[fold % VALIDATION_ONE_IN :: VALIDATION_ONE_IN]
        splits.append(Split(np.delete(rest, validation), rest[validation], order[fold::folds]))
    return splits


def fit_trajectories(
    cohort: pl.DataFrame, windows: pl.DataFrame, settings: TrajectorySettings, *, seed: int, device: str = "cpu"
) -> Fit:
    cohort = cohort.sort(PATIENT)
    sequences, rng = build_sequences(cohort, windows), np.random.default_rng(seed)
    splits = split_patients(sequences.status, folds=settings.folds, rng=rng)
    sample = rng.permutation(len(sequences.owner))[:CLUSTERED_PREFIXES]

    fold, risk = np.empty(cohort.height, int), np.empty(len(sequences.owner))
    vectors = np.empty((len(risk), settings.hidden_size), np.float32)
    trained, views = [], []
    for i, split in enumerate(track(splits, "Training the pathway networks")):
        own_seed = int(rng.integers(2**31))
        trained.append(train_network(sequences, split.train, split.validation, settings, seed=own_seed, device=device))
        hidden, predicted = encode(trained[-1].network, sequences, device)
        held_out = np.isin(sequences.owner, split.test)
        fold[split.test], vectors[held_out], risk[held_out] = i, hidden[held_out], predicted[held_out]
        views.append(hidden[sample])
    alignments = find_alignments(views)
    for i, alignment in enumerate(alignments):
        held_out = fold[sequences.owner] == i
        vectors[held_out] = align(vectors[held_out], alignment)

    refine, ks = settings.refine_states, [settings.states] if settings.states else CANDIDATE_STATES
    centres = find_centres(vectors[sample], ks=ks, refine=refine, seed=seed)
    if len(centres) < 2:
        raise Unavailable("The patients' records are too much alike to be divided into states.")
    centres = centres[average_rows(risk[:, None], find_nearest(vectors, centres))[:, 0].argsort()]
    states = find_nearest(vectors, centres) + 1
    few = sample[:STABILITY_PREFIXES]
    seed_ari, resample_ari = measure_stability(
        vectors[few], [view[: len(few)] for view in views], sequences.owner[few], centres, refine=refine, seed=seed
    )
    by_month = cohort.select(PATIENT)[sequences.owner].with_columns(
        month=6 * sequences.half_years, state=states, risk=risk
    )
    trajectories = trace_pathways(by_month).hstack(cohort.select("days", "outcome", fold=fold + 1))
    metrics = _judge(sequences, splits, fold, risk, states, seed).with_columns(
        calibration_error=measure_calibration_error(follow_from_landmark(trajectories, cohort)),
        k=len(centres),
        seed_ari=seed_ari,
        resample_ari=resample_ari,
    )
    return Fit(
        trajectories,
        by_month,
        metrics,
        trace_dendrogram(vectors[sample], states[sample]),
        Model(sequences.features, [each.network for each in trained], alignments, centres),
        trained,
    )


def trace_pathways(states: pl.DataFrame) -> pl.DataFrame:
    """Each patient's run of states, returns included, and their state and risk at the landmark."""
    state, at_landmark = pl.col("state"), pl.col("month") == 6 * LANDMARK_HALF_YEARS
    return (
        states.sort(*PATIENT, "month")
        .group_by(PATIENT, maintain_order=True)
        .agg(
            pathway=("S" + state.cast(pl.String)).filter(state.ne_missing(state.shift())).str.join("→"),
            landmark_state=state.filter(at_landmark).first(),
            risk=pl.col("risk").filter(at_landmark).first(),
        )
    )


def _judge(
    sequences: Sequences, splits: list[Split], fold: np.ndarray, risk: np.ndarray, states: np.ndarray, seed: int
) -> pl.DataFrame:
    found = evaluation.score_landmark(sequences, risk, seed=seed)
    baseline = evaluation.score_landmark(
        sequences, evaluation.predict_by_lasso(sequences, splits), seed=seed, resamples=0
    )
    p_landmark = evaluation.compare_landmark_states(sequences, states, fold)
    row = {
        "auroc": found.auroc.estimate,
        "ci_low": found.auroc.low,
        "ci_high": found.auroc.high,
        "auprc": found.auprc.estimate,
        "n_patients": found.n,
        "n_converters": found.n_positive,
        "baseline_auroc": baseline.auroc.estimate,
        "pooled_auroc": evaluation.score_pooled(sequences, risk),
        "elapsed_time_auroc": evaluation.score_pooled(sequences, -sequences.half_years),
        "p_landmark": np.nan if p_landmark is None else p_landmark,
        "has_signal": bool(found.auroc.low > 0.5 and p_landmark is not None and p_landmark < 0.05),
    }
    return pl.DataFrame([row]).fill_nan(None)
