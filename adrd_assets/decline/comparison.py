"""The models on a study's own labels: cross-validated by patient in set I, and tested on set II."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.model_selection import StratifiedGroupKFold

from adrd_assets.decline.baselines import Scorer, fit_baselines
from adrd_assets.decline.evidence import Reader, score_sections
from adrd_assets.decline.sampling import compile_keywords
from adrd_assets.decline.starter import fit_default_model
from adrd_assets.progress import track
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.decline import DeclineCurves, DeclineKeywords, DeclineMetrics
from adrd_assets.stats.discrimination import bin_scores, measure_discrimination

if TYPE_CHECKING:
    from adrd_assets.decline.network import Network

STARTER = "cues, no site labels"

TrainNetwork = Callable[[Sequence[str], Sequence[int]], "Network"]


def number_patients(labelled: pl.DataFrame) -> np.ndarray:
    return labelled.select(pl.struct(PATIENT).rank("dense")).to_series().to_numpy()


def split_by_patient(labelled: pl.DataFrame, *, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows that train and the rows that test, in each fold."""
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    return list(splitter.split(np.zeros(labelled.height), labelled["label"].to_numpy(), number_patients(labelled)))


def predict_with_starter(labelled: pl.DataFrame, headers: Mapping[str, str]) -> pl.DataFrame:
    """`labelled` has the patient, `set`, `text` and `label`. This adds `model` and `score`."""
    return next(_predict(labelled, {STARTER: partial(score_sections, fit_default_model(), headers=headers)}))


def predict_held_out(
    labelled: pl.DataFrame,
    network: "Network",
    train_network: TrainNetwork,
    *,
    headers: Mapping[str, str],
    folds: int,
    seed: int,
) -> pl.DataFrame:
    """Every section's score from each model that has not seen its patient. `network` is trained on all of set I."""
    first, second = labelled.filter(set="I"), labelled.filter(set="II")
    rounds = [(first[train], first[test]) for train, test in split_by_patient(first, folds=folds, seed=seed)]
    predicted: list[pl.DataFrame] = []
    for train, test in track([*rounds, (first, second)], "Comparing the decline models"):
        if test.height:
            texts, labels = train["text"].to_list(), train["label"].to_list()
            readers: dict[str, Reader] = {
                "cues": fit_default_model(zip(texts, labels, strict=True), headers=headers),
                "network": network if train is first else train_network(texts, labels),
            }
            scorers: dict[str, Scorer] = {
                name: partial(score_sections, reader, headers=headers) for name, reader in readers.items()
            }
            predicted += _predict(test, scorers | fit_baselines(texts, labels, seed=seed))
    return pl.concat(predicted)


def _predict(labelled: pl.DataFrame, scorers: Mapping[str, Scorer]) -> Iterator[pl.DataFrame]:
    for name, scorer in scorers.items():
        scores = pl.Series(scorer(labelled["text"].to_list()), dtype=pl.Float64)
        yield labelled.select(*PATIENT, "set", "label", model=pl.lit(name), score=scores)


def measure_models(
    predicted: pl.DataFrame, *, threshold: float, resamples: int, min_cell: int, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The metrics and the curves of each model, in each set that has both labels."""
    metrics, curves = [], [DeclineCurves.blank()]
    for (name, model), rows in predicted.sort("set", maintain_order=True).group_by("set", "model", maintain_order=True):
        labels, scores = rows["label"].to_numpy().astype(bool), rows["score"].to_numpy()
        if labels.all() or not labels.any():
            continue
        areas = measure_discrimination(labels, scores, groups=number_patients(rows), resamples=resamples, seed=seed)
        flagged, found = int((scores >= threshold).sum()), int((labels & (scores >= threshold)).sum())
        at_threshold = (flagged, found, found / flagged if flagged else None, found / areas.n_positive)
        metrics.append((name, model, areas.n_positive, areas.n, *areas.auroc, *areas.auprc, *at_threshold))
        bands = bin_scores(labels, scores, bins=100, min_count=min_cell)
        curves.append(bands.with_columns(set=pl.lit(name), model=pl.lit(model)).select(curves[0].columns))
    table = pl.DataFrame(metrics, schema=DeclineMetrics.polars_schema(), orient="row")
    return table.fill_nan(None), pl.concat(curves, how="vertical_relaxed")


def gather_keywords(
    network: "Network", labelled: pl.DataFrame, *, keywords: Sequence[str], threshold: float
) -> pl.DataFrame:
    """The words that drew attention, but for stop words, by the number of patients in whose sections they did."""
    holders: Counter[str] = Counter()
    for texts in labelled.group_by(PATIENT).agg("text")["text"]:
        holders.update({word for text in texts for word in network.list_attended(text, threshold=threshold)})
    keyword = compile_keywords(keywords)
    rows = [
        (word, count, bool(keyword.fullmatch(word)))
        for word, count in holders.items()
        if word not in ENGLISH_STOP_WORDS
    ]
    table = pl.DataFrame(rows, schema=DeclineKeywords.polars_schema(), orient="row")
    return table.sort(-pl.col("n_patients"), "word")
