"""The four methods of the feature view: the cost of their refits, their recovery of planted classes."""

import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.metrics import adjusted_rand_score
from stepmix import StepMix

from adrd_assets.features.mca import fit_mca
from adrd_assets.subtypes.methods.affinity import affinity
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.methods.kernel_kmeans import kernel_kmeans
from adrd_assets.subtypes.methods.kmeans import kmeans
from adrd_assets.subtypes.methods.latent_classes import latent_classes
from adrd_assets.subtypes.methods.lloyd import fit_kmeans

METHODS = (kmeans, kernel_kmeans, affinity, latent_classes)
KS = range(2, 9)
STARTS = 5


def simulate(n: int, classes: int, seed: int) -> tuple[Points, np.ndarray]:
    """Twenty conditions, of which each class has four at 80%, and three features that are noise."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=n)
    chance = np.tile(rng.uniform(0.04, 0.2, 20), (classes, 1))
    for own in range(classes if classes > 1 else 0):
        chance[own, 4 * own : 4 * own + 4] = 0.8
    categories = np.column_stack([rng.random((n, 20)) < chance[truth], rng.integers([2, 3, 5], size=(n, 3))])
    weights = np.ones(n)
    return Points(fit_mca(categories, weights, axes=5).transform(categories), weights, categories), truth


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def print_refits() -> None:
    print("| method | patients | CPU s: 100 fits at k = 3 and 99 with the choice of k |\n|---|---|---|")
    for n in (400, 10_000):
        cohorts = [(simulate(n, 3, seed)[0], simulate(n, 1, seed)[0]) for seed in range(2)]
        for method in METHODS:
            fit = partial(method, seed=0, starts=STARTS)
            costs = [
                100 * cpu_seconds(partial(fit, real, ks=[3])) + 99 * cpu_seconds(partial(fit, null, ks=KS))
                for real, null in cohorts
            ]
            print(f"| {method.__name__} | {n:,} | {np.mean(costs):.1f} |")


def print_recovery() -> None:
    print("\n| method | planted classes | right k, of 10 | median ARI |\n|---|---|---|---|")
    for method in METHODS:
        for classes in (2, 3, 5):
            cohorts = [simulate(600, classes, seed) for seed in range(10)]
            found = [(method(points, ks=KS, seed=0).labels, truth) for points, truth in cohorts]
            right = sum(labels.max() + 1 == classes for labels, _ in found)
            ari = np.median([adjusted_rand_score(*pair) for pair in found])
            print(f"| {method.__name__} | {classes} | {right} | {ari:.2f} |")


def print_libraries() -> None:
    points, _ = simulate(400, 3, 0)
    rows, rng = points.coordinates, np.random.default_rng(0)
    mixture = StepMix(n_components=3, measurement="categorical", n_init=STARTS, progress_bar=0, random_state=0)
    pairs = {
        "k-means": (
            partial(fit_kmeans, rows, points.weights, k=3, starts=STARTS, rng=rng),
            partial(KMeans(3, n_init=STARTS, random_state=0).fit, rows),
        ),
        "affinity propagation": (
            partial(affinity, points, ks=[3], seed=0),
            partial(AffinityPropagation(damping=0.9, preference=-10, random_state=0).fit, rows),
        ),
        "latent classes": (
            partial(latent_classes, points, ks=[3], seed=0, starts=STARTS),
            partial(mixture.fit, points.categories),
        ),
    }
    print("\n| one fit, 400 patients | CPU ms here | CPU ms in scikit-learn or StepMix |\n|---|---|---|")
    for name, pair in pairs.items():
        ours, theirs = (min(cpu_seconds(work) for _ in range(3)) * 1000 for work in pair)
        print(f"| {name} | {ours:.1f} | {theirs:.1f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_refits()
    print_recovery()
    print_libraries()
