"""Time and memory to load gzipped diagnoses, through the whole command: `python -m benchmarks.loading [ROWS...]`."""

import argparse
import gzip
import tempfile
from pathlib import Path

from benchmarks.command import call_apart, time_adrd

ROWS_PER_PATIENT = 100
ROWS_AT_ONCE = 1_000_000


def write_extract(folder: Path, n_rows: int) -> None:
    """Patients, dates and real ICD codes in random order, which is the worst case for sorting."""
    import numpy as np
    import polars as pl

    from adrd_assets.vocabulary.descriptions import read_descriptions

    rng = np.random.default_rng(0)
    n_patients = max(1, n_rows // ROWS_PER_PATIENT)
    ids = pl.Series(rng.permutation(n_patients * 10)[:n_patients]).cast(pl.String).str.zfill(10)
    sexes = rng.choice(["F", "M"], n_patients)
    folder.mkdir(parents=True)
    patients = pl.DataFrame({"patient_id": ids, "birth_year": rng.integers(1920, 1960, n_patients), "sex": sexes})
    patients.write_csv(folder / "patients.csv")
    codes = read_descriptions().sample(20_000, seed=0)
    weights = 1 / np.arange(10, codes.height + 10)
    with gzip.open(folder / "diagnoses.csv.gz", "wb", compresslevel=1) as file:
        for start in range(0, n_rows, ROWS_AT_ONCE):
            n = min(ROWS_AT_ONCE, n_rows - start)
            drawn = codes[rng.choice(codes.height, n, p=weights / weights.sum())]
            rows = {
                "patient_id": ids.gather(rng.integers(0, n_patients, n)),
                "date": pl.Series(rng.integers(11_000, 20_000, n)).cast(pl.Date),
                "code": drawn["clean_code"],
                "system": drawn["system"],
            }
            file.write(pl.DataFrame(rows).write_csv(include_header=start == 0).encode())


def measure(n_rows: int) -> str:
    with tempfile.TemporaryDirectory() as study:
        call_apart(write_extract, Path(study, "inbox/site/2026-01"), n_rows)
        run = time_adrd("run", study, "diagnoses")
    return f"| {n_rows:,} | {run.seconds:.1f} | {run.cpu_seconds:.1f} | {run.gibibytes:.2f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[5_000_000, 50_000_000])
    sizes = parser.parse_args().rows
    print("| diagnosis rows | wall seconds | CPU seconds | peak GiB |\n|---:|---:|---:|---:|")
    for size in sizes:
        print(measure(size), flush=True)
