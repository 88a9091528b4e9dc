"""Accuracy, false alarms and speed of the pathways from MCI.

python -m benchmarks.trajectories [accuracy] [null] [pass] [scale]
"""

import resource
import sys
import time

import numpy as np
import polars as pl
import torch

from adrd_assets.progression import description, landmark
from adrd_assets.progression.fitting import fit_trajectories
from adrd_assets.progression.network import INTERVALS, Network, make_batch, one_thread
from adrd_assets.progression.sequences import build_sequences
from adrd_assets.progression.training import BATCH_PATIENTS
from adrd_assets.settings.trajectories import ProgressionSettings, TrajectorySettings
from adrd_assets.simulate.hospital import simulate
from adrd_assets_tests.progression.histories import make_canonical, make_histories, measure_separation, prepare

NULL_SEEDS = 10


def simulated(n, seed, **options):
    return make_canonical(simulate(patients=n, seed=seed, mci_share=1, uncoded_share=0, notes=False, **options))


def fit(tables, preset="default"):
    inputs, model = (kind.PAPER if preset == "paper" else {} for kind in (ProgressionSettings, TrajectorySettings))
    selection, found = prepare(tables, **inputs)
    return (
        selection.members,
        found.windows,
        fit_trajectories(selection.members, found.windows, TrajectorySettings(**model), seed=0),
    )


def show(*cells, is_header=False):
    print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)
    if is_header:
        print("|---" * len(cells) + "|")


def accuracy():
    titles = ("AUROC", "lasso", "pooled", "time alone", "calibration error", "ARI, networks", "ARI, resamples")
    names = (
        "auroc",
        "baseline_auroc",
        "pooled_auroc",
        "elapsed_time_auroc",
        "calibration_error",
        "seed_ari",
        "resample_ari",
    )
    show("2,000 patients", "preset", *titles, "fast or slow", is_header=True)
    cases = {
        "simulator": simulated(2000, 11),
        "second generator": make_histories(2000, seed=11),
        "second generator, weak signal": make_histories(2000, seed=11, signal=0.15),
    }
    for name, tables in cases.items():
        for preset in ("default", "paper"):
            found = fit(tables, preset)[2]
            show(
                name,
                preset,
                *found.metrics.select(names).row(0),
                measure_separation(found.trajectories, tables["truth"]),
            )


def null():
    show(
        "no signal, 2,000 patients",
        "cohorts",
        "mean AUROC",
        "highest",
        "landmark P < 0.05",
        "pathways shown",
        is_header=True,
    )
    makers = {
        "simulator": lambda seed: simulated(2000, seed, pathways=False),
        "second generator": lambda seed: make_histories(2000, seed=seed, signal=0),
    }
    for name, make in makers.items():
        found = pl.concat((fit(make(100 + seed))[2].metrics for seed in range(NULL_SEEDS)), how="vertical_relaxed")
        alarms = (found["p_landmark"] < 0.05).sum(), found["has_signal"].sum()
        show(name, found.height, found["auroc"].mean(), found["auroc"].max(), *alarms)


@one_thread()
def one_pass():
    """An epoch, forward and backward, in shuffled batches of the same number of samples."""
    selection, found = prepare(make_histories(2000, seed=0))
    sequences = build_sequences(selection.members, found.windows)
    network = Network(len(sequences.features), TrajectorySettings().hidden_size, INTERVALS)

    def epoch(patients, lengths, *, is_last_only):
        start, order = time.process_time(), np.random.default_rng(0).permutation(len(patients))
        for part in np.array_split(order, len(order) // BATCH_PATIENTS):
            hidden = network(make_batch(sequences, patients[part], "cpu", lengths[part]))
            network.log_chances(
                hidden[torch.tensor(lengths[part].cumsum() - 1)] if is_last_only else hidden
            ).sum().backward()
        return time.process_time() - start

    ours = min(epoch(np.arange(len(sequences.days)), sequences.lengths, is_last_only=False) for _ in range(3))
    apart = min(epoch(sequences.owner, sequences.half_years, is_last_only=True) for _ in range(3))
    show("epoch of 2,000 patients, one pass (CPU s)", "each subsequence apart (CPU s)", "ratio", is_header=True)
    show(ours, apart, apart / ours)


def scale():
    """From canonical tables to every summary. Peak memory includes making the data."""
    show("patients", "wall s", "CPU s", "peak GiB", "AUROC", is_header=True)
    for n in (2000, 50_000):
        tables = make_histories(n, seed=0)
        wall, cpu = time.perf_counter(), time.process_time()
        cohort, windows, found = fit(tables)
        description.rank_features(cohort, windows, found.states, min_cell=11, seed=0)
        description.summarise_pathways(found.trajectories, min_cell=11)
        description.count_transitions(found.states, found.trajectories)
        follow_up = landmark.follow_from_landmark(found.trajectories, cohort)
        landmark.compare_states(follow_up)
        landmark.trace_incidence(follow_up)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        show(n, time.perf_counter() - wall, time.process_time() - cpu, peak, found.metrics["auroc"].item())


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "null": null, "pass": one_pass, "scale": scale}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
