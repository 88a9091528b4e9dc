"""Time and memory of selecting a cohort and counting its codes from a large Parquet table of diagnoses.

python -m benchmarks.cohort [ROWS]
"""

import resource
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from adrd_assets.cohorts.patient_codes import count_codes
from adrd_assets.cohorts.subtype import select_cohort
from adrd_assets.schemas.canonical import CodeMaps, Encounters, Notes, Patients
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.dementia import load_definitions
from adrd_assets.vocabulary.descriptions import read_descriptions

ROWS_PER_PATIENT, ROWS_PER_FILE = 100, 1_000_000


def write_diagnoses(folder: Path, n_rows: int) -> None:
    """Real codes with their titles as names, at Zipf frequencies; a tenth of patients also have Alzheimer's disease."""
    rng = np.random.default_rng(0)
    codes = read_descriptions().filter(~pl.col("description").str.contains("(?i)dementia|alzh"))
    codes = pl.concat([read_descriptions().filter(clean_code="G309"), codes.sample(20_000, seed=0)])
    weights = 1 / np.arange(1, codes.height)
    for start in range(0, n_rows, ROWS_PER_FILE):
        rows = np.arange(start, min(start + ROWS_PER_FILE, n_rows))
        drawn = 1 + rng.choice(len(weights), len(rows), p=weights / weights.sum())
        codes[np.where(rows % (10 * ROWS_PER_PATIENT) == 0, 0, drawn)].rename({"description": "name"}).with_columns(
            site=pl.lit("a"),
            patient_id=pl.Series(rows // ROWS_PER_PATIENT).cast(pl.String),
            date=pl.lit(date(2012, 1, 1)) + pl.duration(days=pl.Series(rng.integers(0, 3000, len(rows)))),
        ).write_parquet(folder / f"{start}.parquet")


def main(n_rows: int) -> None:
    people = pl.select(site=pl.lit("a"), patient_id=pl.int_range(n_rows // ROWS_PER_PATIENT).cast(pl.String))
    patients = pl.concat([Patients.blank(), people.with_columns(sex=pl.lit("female"))], how="diagonal")
    patients, definitions = patients.with_columns(birth_year=1940), load_definitions(VocabularySettings())
    with tempfile.TemporaryDirectory() as folder:
        write_diagnoses(Path(folder), n_rows)
        diagnoses = pl.scan_parquet(folder)
        tables = (patients, diagnoses, Encounters.blank().lazy(), Notes.blank().lazy(), CodeMaps.blank())
        start = time.perf_counter()
        cohort = select_cohort(*tables, definitions=definitions, settings=CohortSettings(), site="a").members
        middle = time.perf_counter()
        count_codes(diagnoses, cohort, definitions)
        end = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    print("| diagnosis rows | cohort | cohort (s) | patient_codes (s) | peak memory (GiB) |\n|---|---|---|---|---|")
    print(f"| {n_rows:,} | {cohort.height:,} | {middle - start:.1f} | {end - middle:.1f} | {peak:.1f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000_000)
