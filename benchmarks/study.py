"""Whole studies through the CLI, stage by stage, beside the published recipe.

python -m benchmarks.study [PATIENTS...] [--notes | --real-notes] [--paper] [--daemon] [--ehrapy PYTHON] [--keep FOLDER]
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.command import Timing, call_apart, time_adrd
from benchmarks.daemon import time_daemon
from benchmarks.public_data import read_real_notes
from benchmarks.recipe import time_recipe

STAND_IN = "google-bert/bert-base-cased"
PATIENTS_AT_ONCE = 50_000
RECIPE_PATIENTS = 20_000
"""The recipe's Ward takes memory in the square of the patients: 3 GB here, and 75 GB at 100,000."""
STAGES = {
    "reading and cohort": ("extract", "cohort", "patient_codes", "feature_cohort"),
    "code vectors": ("code_vectors", "icd_embeddings", "feature_matrix"),
    "note vectors": ("note_embeddings", "note_model", "aligned_embeddings"),
    "clusters": ("clusters",),
    "description": ("enrichment", "characterisation", "concordance", "topics", "cluster_names", "patient_maps"),
    "validation": ("cluster_validation",),
    "report": ("report",),
}
METHOD_A = ("cluster_validation", "cluster_traits", "cluster_names", "concordance", "patient_maps")


def draw_real_notes(count: int, seed: int) -> list[str]:
    """Each has its sentences shuffled, so that a note drawn twice is not found in the cache."""
    texts, rng = [text for text in read_real_notes() if len(text) >= 512], random.Random(seed)
    return [". ".join(rng.sample(parts := text.split(". "), len(parts))) for text in rng.choices(texts, k=count)]


def write_study(study: Path, patients: int, has_notes: bool, are_notes_real: bool) -> None:
    """Everyone has dementia, and one of three planted subtypes."""
    import polars as pl

    from adrd_assets.simulate.hospital import simulate

    for part, start in enumerate(range(0, patients, PATIENTS_AT_ONCE)):
        size = min(PATIENTS_AT_ONCE, patients - start)
        site = simulate(patients=size, seed=900 + part, notes=has_notes, mci_share=0, uncoded_share=0, flawed_share=0)
        if are_notes_real:
            notes = site.tables["notes"]
            site.tables["notes"] = notes.with_columns(text=pl.Series(draw_real_notes(notes.height, part)))
        names = ("patients", "diagnoses", *(("notes", "encounters") if has_notes else ()))
        tables = {study / "inbox/site/1" / name: site.tables[name] for name in names} | {study / "truth": site.truth}
        for folder, table in tables.items():
            folder.mkdir(parents=True, exist_ok=True)
            table.with_columns(patient_id=f"{part}-" + pl.col("patient_id")).write_parquet(folder / f"{part}.parquet")


def score_study(study: Path) -> tuple[int, float]:
    """The cohort's size, and its code clusters' adjusted Rand index."""
    import polars as pl
    from sklearn.metrics import adjusted_rand_score

    from adrd_assets.api import load

    found = load(study, "clusters").filter(view="icd").join(pl.read_parquet(study / "truth"), on="patient_id")
    return found.height, adjusted_rand_score(found["subtype"], found["cluster"])


def time_afresh(study: Path, *assets: str) -> Timing:
    for earlier in ("private", "results", "watched"):
        shutil.rmtree(study / earlier, ignore_errors=True)
    return time_adrd("run", study, *assets)


def time_ehrapy(study: Path, python: str) -> tuple[str, float, None]:
    started = time.perf_counter()
    ari = float(subprocess.check_output([python, Path(__file__).with_name("peer.py"), study]).split()[-1])
    return f"ehrapy, from codes to clusters of ARI {ari:.2f}", time.perf_counter() - started, None


def measure(study: Path, patients: int, options: argparse.Namespace) -> None:
    has_notes = options.notes or options.real_notes
    if not (study / "truth").exists():
        call_apart(write_study, study, patients, has_notes, options.real_notes)
    (study / "study.yaml").write_text(f"preset: paper\nnotes: {{encoder: {STAND_IN}}}\n" if options.paper else "")
    # With notes, a whole run would add four more methods that the recipe has no part in.
    run = time_afresh(study, *(METHOD_A if has_notes else ()))
    steps = Counter(run.steps)
    ours = {stage: sum(steps[name] for name in names) for stage, names in STAGES.items()}
    ours = {"start-up": run.seconds - steps.total()} | ours | {"other analyses": steps.total() - sum(ours.values())}
    theirs, peak = {}, 0.0
    if patients <= RECIPE_PATIENTS:
        theirs, peak = call_apart(time_recipe, study / "inbox/site/1", STAND_IN)
    n_cohort, ari = call_apart(score_study, study)
    rows = [(stage, seconds, theirs.get(stage)) for stage, seconds in ours.items() if round(seconds, 1)]
    rows += [("all", run.seconds, sum(theirs.values()))]
    if options.ehrapy:
        rows += [("`adrd run STUDY clusters` alone", time_afresh(study, "clusters").seconds, None)]
        rows += [time_ehrapy(study, options.ehrapy)]
    if options.daemon:
        seconds = call_apart(time_daemon, study / "inbox", study / "watched")
        rows += [("through `adrd ui`, from the files' arrival to the report", seconds, None)]
    rows += [("peak GiB", run.gibibytes, peak)]
    print(f"\n| {patients:,} patients, {n_cohort:,} in the cohort, ARI {ari:.2f} | adrd, seconds | recipe |")
    print("|---|---:|---:|")
    for name, own, other in rows:
        print(f"| {name} | {own:,.1f} | {f'{other:,.1f}' if other else ''} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patients", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--notes", action="store_true", help="add notes, and run method A with its validation")
    parser.add_argument("--real-notes", action="store_true", help="the same, with the text of real notes")
    parser.add_argument("--paper", action="store_true", help="use the paper preset")
    parser.add_argument("--daemon", action="store_true", help="time a whole default run through Dagster's daemon too")
    parser.add_argument("--ehrapy", metavar="PYTHON", help="time ehrapy too, with the Python that has it and leidenalg")
    parser.add_argument(
        "--keep", type=Path, help="make the studies in this folder, and leave them there; an inbox is reused"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.patients:
            measure(Path(options.keep or scratch, str(size)), size, options)
