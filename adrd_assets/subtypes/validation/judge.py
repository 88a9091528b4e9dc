"""Every check on one view's clusterings, gathered into the validation tables."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import CLUSTERING
from adrd_assets.schemas.validation import (
    ClusterAgreement,
    ClusterConfounding,
    ClusterReplication,
    ClusterStability,
    ClusterValidation,
)
from adrd_assets.settings.clustering import ClusteringSettings
from adrd_assets.settings.validation import ValidationSettings
from adrd_assets.subtypes.clusterers import Clusterer
from adrd_assets.subtypes.clusters import count_needed
from adrd_assets.subtypes.silhouette import silhouette
from adrd_assets.subtypes.validation.breadth import measure_breadth
from adrd_assets.subtypes.validation.confounding import audit_confounding
from adrd_assets.subtypes.validation.gaps import measure_gap
from adrd_assets.subtypes.validation.no_structure import compare_with_nulls
from adrd_assets.subtypes.validation.resampling import Spread, measure_replication, measure_stability
from adrd_assets.subtypes.validation.verdict import Evidence, reach_verdict
from adrd_assets.subtypes.views.base import Sample, Source, sample_rows

UNSPECIFIED = "unspecified dementia"
JUDGED_PATIENTS, JUDGED_PER_CLUSTER = 200, 40
"""Replication counts towards the verdict where this many were held out, in all and of the smallest cluster."""
SCHEMAS = (ClusterValidation, ClusterStability, ClusterReplication, ClusterConfounding)


class Trial(NamedTuple):
    """A view's sample, and what is known about its patients."""

    sample: Sample
    source: Source
    context: pl.DataFrame
    """A row for each of the sample's patients, with a column for each confounder and, for notes, their `text`."""
    test_sets: Mapping[str, np.ndarray]
    """The rows of each set of patients to replicate in."""


def judge_view(
    trial: Trial,
    clusters: pl.DataFrame,
    clustering: ClusteringSettings,
    settings: ValidationSettings,
    *,
    min_cell: int,
    seed: int,
    spread: Spread = map,
) -> list[pl.DataFrame]:
    """This view's rows of each of `SCHEMAS`."""
    sample = trial.sample
    own = clusters.filter(view=sample.view)
    methods = own.select("method", "is_headline").unique().sort("is_headline", "method", descending=[True, False])
    clusterers = [Clusterer(method, clustering, min_cell) for method in methods["method"]]
    tested = sample_rows(sample.fitted, settings.null_patients, seed)
    tests = compare_with_nulls(trial.source, tested, clusterers, draws=settings.null_cohorts, seed=seed, spread=spread)
    points = sample.points.take(sample.fitted)
    resampled = sample_rows(np.arange(len(sample.fitted)), settings.resampled_patients, seed)
    few = sample_rows(np.arange(len(sample.fitted)), settings.null_patients, seed)

    rows: list[list[dict[str, Any]]] = [[] for _ in SCHEMAS]
    for clusterer, is_headline in zip(clusterers, methods["is_headline"], strict=True):
        numbered = own.filter(method=clusterer.method)
        numbers = sample.patients[sample.fitted].join(numbered, on=PATIENT, maintain_order="left")["cluster"]
        labels, k = numbers.to_numpy() - 1, numbers.n_unique()
        overlaps = measure_stability(
            points.take(resampled),
            labels[resampled],
            clusterer,
            k=k,
            bootstraps=settings.bootstraps,
            seed=seed,
            spread=spread,
        )
        replications = _replicate(trial, clusterer, k=k, size=settings.resampled_patients, seed=seed)
        enough = max(JUDGED_PATIENTS, JUDGED_PER_CLUSTER * len(labels) / np.bincount(labels).min())
        counted = (each for each in replications if each["test_set"] != UNSPECIFIED and each["n_patients"] >= enough)
        test = tests[clusterer.method]
        evidence = Evidence(
            sample.view,
            p_value=test.p_value,
            is_unmatched=not test.matches,
            gap=measure_gap(points, labels),
            jaccard=float(overlaps.mean()),
            replication=next((each["adjusted_rand"] for each in counted), None),
            explained=audit_confounding(labels, trial.context[sample.fitted], seed=seed),
        )
        if "text" in trial.context.columns:
            texts = trial.context["text"].gather(sample.fitted[few]).to_list()
            evidence = replace(evidence, breadth=measure_breadth(texts, labels[few], seed=seed))
        verdict, reason = reach_verdict(evidence)
        summary = {
            "k": k,
            "verdict": verdict,
            "reason": reason,
            "is_headline": is_headline,
            "n_patients": len(labels),
            "silhouette": silhouette(points.coordinates, labels, seed=seed),
            "tested_gap": test.observed,
            "null_gap": float(np.mean(test.scores)),
            "null_cohorts": len(test.scores),
        } | {name: getattr(evidence, name) for name in ("p_value", "gap", "jaccard", "replication", "breadth")}
        stability = [
            {"cluster": label + 1, "n_patients": int(size), "jaccard": float(overlap)}
            for label, (size, overlap) in enumerate(zip(np.bincount(labels), overlaps, strict=True))
        ]
        confounding = [{"confounder": name, "explained": share} for name, share in evidence.explained.items()]
        parts: list[list[dict[str, Any]]] = [[summary], stability, replications, confounding]
        for table, found in zip(rows, parts, strict=True):
            table += [{"view": sample.view, "method": clusterer.method} | row for row in found]
    return [pl.DataFrame(table, schema=schema.polars_schema()) for table, schema in zip(rows, SCHEMAS, strict=True)]


def _replicate(trial: Trial, clusterer: Clusterer, *, k: int, size: int, seed: int) -> list[dict[str, Any]]:
    """Each test set and the remaining patients are reduced and clustered apart, into k clusters."""

    def cluster_afresh(rows: np.ndarray) -> np.ndarray:
        return clusterer.cluster(trial.source.reduce(rows), seed=seed, k=k, quick=True).labels

    found, points = [], trial.sample.points
    needed = count_needed(clusterer.settings.model_copy(update={"k": k}), clusterer.min_cell)
    for name, rows in trial.test_sets.items():
        train, test = (sample_rows(each, size, seed) for each in (np.setdiff1d(trial.sample.fitted, rows), rows))
        if min(len(train), len(test)) >= needed:
            agreement, adjusted = measure_replication(
                points.take(train), cluster_afresh(train), points.take(test), cluster_afresh(test), seed=seed
            )
            found.append({"test_set": name, "n_patients": len(test), "agreement": agreement, "adjusted_rand": adjusted})
    return found


def compare_clusterings(clusters: pl.DataFrame) -> pl.DataFrame:
    """The table `cluster_agreement`: a view's methods with each other, and the views' headline methods."""
    parts = clusters.partition_by(*CLUSTERING, "is_headline", as_dict=True)
    rows = []
    for one, other in combinations(sorted(parts), 2):
        if one[0] == other[0] or (one[2] and other[2]):
            both = parts[one].join(parts[other], on=PATIENT)
            if both.height >= 2:
                index = adjusted_rand_score(both["cluster"].to_numpy(), both["cluster_right"].to_numpy())
                rows.append((*one[:2], *other[:2], both.height, index))
    return pl.DataFrame(rows, schema=ClusterAgreement.polars_schema(), orient="row")
