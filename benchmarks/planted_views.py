"""Quick cohorts of each view, with or without subtypes, and the product's verdict on them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.metrics import adjusted_rand_score

from adrd_assets.codes.tables import collect_conditions, embed_cohort, fit_code_vectors
from adrd_assets.notes import alignment
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix, with_vectors
from adrd_assets.settings.study import Settings
from adrd_assets.subtypes.clusters import cluster_sample
from adrd_assets.subtypes.samples import sample_notes
from adrd_assets.subtypes.validation import trials
from adrd_assets.subtypes.validation.judge import Trial, judge_view
from adrd_assets.subtypes.validation.resampling import Spread
from adrd_assets.subtypes.views.base import Sample
from adrd_assets.subtypes.views.codes import CodeSource, make_points
from adrd_assets.subtypes.views.features import FeatureSource
from benchmarks.planted_codes import draw_factor

DEFAULT = Settings()


def plant_features(
    n: int, seed: int, *, shares: Sequence[float] = (1,), gradients: Sequence[str] = (), slope: float = 1.2
) -> tuple[np.ndarray, np.ndarray]:
    """Sixteen conditions, sex, five age bands and three habits. A subtype makes four conditions common."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n, p=np.divide(shares, sum(shares)))
    odds = np.tile(rng.uniform(-2.8, -1.5 if len(shares) > 1 else 0, 16), (n, 1))
    if len(shares) > 1:
        odds[truth[:, None] == np.arange(16) // 4] = 1.4
    for place, shape in enumerate(gradients):
        # The first raises every condition, as overall sickness does.
        loadings = rng.uniform(0.6, 1.4, 16) if place == 0 else rng.normal(size=16)
        odds += slope * np.outer(draw_factor(shape, n, rng), loadings)
    others = [rng.integers(levels, size=n) for levels in (2, 5, 3)]
    return np.column_stack([rng.random(odds.shape) < expit(odds), *others]), truth


def plant_vectors(
    n: int, seed: int, *, shares: Sequence[float] = (1,), gradients: Sequence[str] = (), tails: float = 30
) -> tuple[np.ndarray, np.ndarray]:
    """Note vectors of unit length: a long shared direction, noise of falling variance, and gradients or subtypes."""
    rng, width = np.random.default_rng(seed), 96
    truth = rng.choice(len(shares), n, p=np.divide(shares, sum(shares)))
    vectors = rng.normal(size=(n, width)) * np.arange(1, width + 1) ** -0.35
    vectors /= np.sqrt(rng.chisquare(tails, (n, 1)) / tails)
    vectors += rng.normal(size=(len(shares), width))[truth] * 0.4 + rng.normal(size=width)
    for shape in gradients:
        vectors += np.outer(draw_factor(shape, n, rng), rng.normal(size=width) * 0.3)
    vectors = vectors @ np.linalg.qr(rng.normal(size=(width, width)))[0]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), truth


def name_patients(n: int) -> pl.DataFrame:
    return pl.DataFrame({"site": "a", "patient_id": [f"{i:07d}" for i in range(n)]})


def hold_out(n: int) -> dict[str, np.ndarray]:
    return {"held-out patients": np.arange(0, n, 4)}


def try_codes(patient_codes: pl.DataFrame, settings: Settings = DEFAULT) -> Trial:
    sizes = patient_codes.group_by(PATIENT).agg(pl.sum("n_records"), n_codes=pl.len()).sort(PATIENT)
    vectors = fit_code_vectors(patient_codes, settings.codes)
    coordinates = to_matrix(embed_cohort(sizes, patient_codes, vectors, settings.codes.pooling))
    histories = collect_conditions(patient_codes, vectors, sizes)
    sample = Sample("icd", histories.patients, make_points(histories, coordinates), np.arange(sizes.height))
    return Trial(sample, CodeSource(histories, settings.codes.pooling), sizes, hold_out(sizes.height))


def try_features(categories: np.ndarray, settings: Settings = DEFAULT) -> Trial:
    source = FeatureSource(categories, 5, settings.clustering.drop_noise_axes)
    rows, patients = np.arange(len(categories)), name_patients(len(categories))
    return Trial(Sample("features", patients, source.reduce(rows), rows), source, patients, hold_out(len(rows)))


def try_notes(vectors: np.ndarray, settings: Settings = DEFAULT) -> Trial:
    """Six providers see the patients in turn."""
    keys = name_patients(len(vectors)).with_columns(provider=pl.Series(np.arange(len(vectors)) % 6).cast(pl.String))
    coordinates = alignment.fit(vectors, keys["provider"].to_numpy(), settings=settings.notes, seed=0).coordinates
    context = keys.with_columns(diagnosis=pl.lit("AD"), practice_id=pl.lit(None, pl.String))
    sample = sample_notes(with_vectors(keys, coordinates))
    return trials.try_notes(sample, with_vectors(keys, vectors), context, settings.notes, 0)


def cluster_trial(trial: Trial, settings: Settings = DEFAULT) -> pl.DataFrame:
    return cluster_sample(trial.sample, settings.clustering, min_cell=settings.privacy.min_cell, seed=settings.seed)[0]


def judge_trial(trial: Trial, truth: np.ndarray, settings: Settings = DEFAULT, spread: Spread = map) -> pl.DataFrame:
    """The view's `cluster_validation`, with each method's adjusted Rand index against the truth as `ari`."""
    clusters = cluster_trial(trial, settings)
    table = judge_view(
        trial,
        clusters,
        settings.clustering,
        settings.validation,
        min_cell=settings.privacy.min_cell,
        seed=settings.seed,
        spread=spread,
    )[0]
    scores = [adjusted_rand_score(truth, clusters.filter(method=method)["cluster"]) for method in table["method"]]
    return table.with_columns(ari=pl.Series(scores))
