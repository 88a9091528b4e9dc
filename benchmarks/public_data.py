"""Where the public data sets lie that benchmarks and tests measure on. `data/README.md` lists them."""

import csv
import gzip
import os
from pathlib import Path

PUBLIC_DATA = Path(os.environ.get("ADRD_PUBLIC_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
CLINICAL_TEXT = PUBLIC_DATA / "clinical_text"
MTSAMPLES = CLINICAL_TEXT / "mtsamples.csv.gz"


def read_real_notes() -> list[str]:
    with gzip.open(MTSAMPLES, "rt", encoding="utf-8", newline="") as file:
        return [row["text"] for row in csv.DictReader(file)]
