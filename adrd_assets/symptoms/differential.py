"""Can a note's symptom counts tell the diagnoses apart, and do the model's counts beat keyword counts?"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

from adrd_assets.errors import Unavailable
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.symptoms import DOMAINS, DifferentialDiagnosis
from adrd_assets.stats.discrimination import bin_scores, measure_discrimination

DIAGNOSES = ("AD", "DLB", "FTD", "PD", "PPA", "VCI")
MEAN, DIFFERENCE = "mean", "difference"
FOLDS = 5
FEWEST_PATIENTS = 10
INVERSE_PENALTIES = (0.03, 0.1, 0.5, 5)


class Differential(NamedTuple):
    areas: pl.DataFrame
    curves: pl.DataFrame
    weights: pl.DataFrame


def tell_apart(cohort: pl.DataFrame, counts: Mapping[str, pl.DataFrame], *, min_cell: int, seed: int) -> Differential:
    """An L1 multinomial regression for each of two sets of counts, on the same folds.

    The penalty is chosen inside each training fold, so no patient's score has seen their diagnosis.
    """
    members = cohort.filter(pl.col("diagnosis").is_in(DIAGNOSES))
    members = members.filter(pl.len().over("diagnosis") >= max(FEWEST_PATIENTS, min_cell)).sort(PATIENT)
    names, truth = np.unique(members["diagnosis"].to_numpy().astype(str), return_inverse=True)
    if len(names) < 2:
        raise Unavailable("Telling diagnoses apart needs two specific ones that each have enough patients with a note.")
    rows, curves, weights, means = [], [], [], {}
    for source, table in counts.items():
        x = members.select(PATIENT).join(table, on=PATIENT, maintain_order="left").select(DOMAINS).to_numpy()
        x = StandardScaler().fit_transform(x)
        scores = np.empty((len(truth), len(names)))
        for train, test in _split(truth, seed):
            scores[test] = _fit(x[train], truth[train], seed).predict_proba(x[test])
        slopes = _fit(x, truth, seed).coef_
        for number, name in enumerate(names.tolist()):
            labels = {"counts": pl.lit(source), "diagnosis": pl.lit(name)}
            found = measure_discrimination(truth == number, scores[:, number], resamples=1000, seed=seed)
            rows.append((source, name, found.n_positive, *found.auroc))
            curves.append(bin_scores(truth == number, scores[:, number], min_count=min_cell).with_columns(**labels))
            # With two diagnoses there is one row, for the second.
            slope = slopes[number] if len(names) > 2 else slopes[0] * (2 * number - 1)
            weights.append(pl.DataFrame({"domain": DOMAINS, "coefficient": slope}).with_columns(**labels))
        means[source] = measure_mean_auroc(truth, scores)
    (first, first_sway), (second, second_sway) = means.values()
    for source, (area, sway) in (means | {DIFFERENCE: (first - second, first_sway - second_sway)}).items():
        margin = stats.norm.isf(0.025) * np.linalg.norm(sway)
        lowest = -1 if source == DIFFERENCE else 0
        rows.append((source, MEAN, len(truth), area, max(area - margin, lowest), min(area + margin, 1)))
    areas = pl.DataFrame(rows, schema=DifferentialDiagnosis.polars_schema(), orient="row")
    return Differential(areas, pl.concat(curves), pl.concat(weights))


def measure_mean_auroc(truth: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean one-against-rest AUROC, and each patient's sway on it, whose norm is DeLong's standard error."""
    areas, sway = [], np.zeros(len(truth))
    for number, score in enumerate(scores.T):
        ranks, is_case = stats.rankdata(score), truth == number
        for side, sign in ((is_case, 1), (~is_case, -1)):
            beaten = (ranks[side] - stats.rankdata(score[side])) / (~side).sum()
            sway[side] += sign * (beaten - beaten.mean()) / np.sqrt(side.sum() * (side.sum() - 1))
            areas += [beaten.mean()] if sign > 0 else []
    return float(np.mean(areas)), sway / len(areas)


def _split(truth: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(truth, truth))


def _fit(x: np.ndarray, truth: np.ndarray, seed: int) -> LogisticRegression:
    """A grid search for the lowest log loss, each fit starting from the last."""
    losses = np.zeros(len(INVERSE_PENALTIES))
    options = {"l1_ratio": 1, "solver": "saga", "tol": 1e-3, "max_iter": 1000, "random_state": seed}
    for train, test in _split(truth, seed):
        model = LogisticRegression(**options, warm_start=True)
        for place, inverse in enumerate(INVERSE_PENALTIES):
            chances = model.set_params(C=inverse).fit(x[train], truth[train]).predict_proba(x[test])
            losses[place] -= np.log(chances[np.arange(len(test)), truth[test]] + 1e-12).sum()
    return LogisticRegression(**options, C=INVERSE_PENALTIES[losses.argmin()]).fit(x, truth)
