"""Ward beside SciPy's, and the four methods with full validation on 10,000 patients."""

import resource
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import linkage

from adrd_assets.stats.ward import ward_linkage
from benchmarks.planted_views import judge_trial, plant_features, try_features
from resources.work import one_blas_thread
from resources.workers import Workers


def report(task: str, work: Callable[[], object]) -> None:
    started = time.perf_counter()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"| {task} | {time.perf_counter() - started:.1f} | {peak:.2f} |", flush=True)


def main() -> None:
    print("| Task | Seconds | Peak GiB so far |\n|---|---|---|")
    categories, truth = plant_features(10_000, 0, shares=(5, 3, 2))
    task = "Four methods, 100 bootstraps and 99 null cohorts, 10,000 patients"
    with Workers().share() as spread:
        report(task, lambda: judge_trial(try_features(categories), truth, spread=spread))
    rng = np.random.default_rng(0)
    tables = [rng.normal(size=(20_000, width)) + 2 * rng.normal(size=(4, width)).repeat(5_000, 0) for width in (5, 300)]
    # SciPy comes last, so that its memory does not hide ours.
    for name, method in (("Ward", ward_linkage), ("SciPy's Ward", partial(linkage, method="ward"))):
        for rows in tables:
            report(f"{name}, 20,000 × {rows.shape[1]}", partial(method, rows))


if __name__ == "__main__":
    with one_blas_thread():  # as in a step
        main()
