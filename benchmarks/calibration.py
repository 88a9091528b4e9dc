"""How often the verdict is "supported", on cohorts with and without subtypes. Name views to run only those."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from adrd_assets.settings.study import Settings
from benchmarks.planted_codes import PLANTED, SHARES, UNPLANTED, Design, plant_codes
from benchmarks.planted_views import judge_trial, plant_features, plant_vectors, try_codes, try_features, try_notes

SETTINGS = Settings.model_validate({"validation": {"bootstraps": 20}})
SIZES = (300, 500, 800, 400)
GRADIENTS = {
    "no gradient": (),
    "a normal gradient": ("normal",),
    "a skewed gradient": ("skewed",),
    "a flat gradient": ("flat",),
    "three gradients": ("skewed", "normal", "flat"),
}
Judge = Callable[[int, int], pl.DataFrame]
"""From a number of patients and a seed to the verdicts."""


def judge_codes(design: Design, n: int, seed: int) -> pl.DataFrame:
    codes, truth = plant_codes(replace(design, patients=min(n, design.patients)), seed)
    return judge_trial(try_codes(codes), truth, SETTINGS)


def judge_other(view: str, n: int, seed: int, **options: tuple) -> pl.DataFrame:
    plant, set_up = (plant_features, try_features) if view == "features" else (plant_vectors, try_notes)
    data, truth = plant(n, seed, **options)
    return judge_trial(set_up(data), truth, SETTINGS)


def list_kinds() -> Iterator[tuple[str, str, list[Judge]]]:
    for name, design in UNPLANTED.items():
        yield "icd", f"None: {name}", [partial(judge_codes, design)] * 4
    designs = [replace(design, shares=SHARES[i % 6]) for i, design in enumerate([*PLANTED.values()] * 2)][:20]
    yield "icd", "Planted", [partial(judge_codes, design) for design in designs]
    for view in ("notes", "features"):
        for name, gradients in GRADIENTS.items():
            yield view, f"None: {name}", [partial(judge_other, view, gradients=gradients)] * 4
        yield view, "Planted", [partial(judge_other, view, shares=shares) for shares in SHARES * 2]
    blends = [Design(shares=(1,) * k, conditions=(8, most), blended=True) for k in (2, 3) for most in (20, 20, 60, 60)]
    yield "icd", "None: an even blend of two or three profiles", [partial(judge_codes, design) for design in blends]


def main(views: list[str]) -> None:
    print("| View | Subtypes | Cohorts | Supported | Weak | None | Other methods supported |")
    print("|---" * 7 + "|")
    for row, (view, name, judges) in enumerate(list_kinds()):
        if views and view not in views:
            continue
        results = pl.concat(judge(SIZES[i % 4], 7000 + 100 * row + i) for i, judge in enumerate(judges))
        counts = Counter(results.filter("is_headline")["verdict"])
        others = results.filter(~pl.col("is_headline"))["verdict"]
        rest = f"{(others == 'supported').sum()} of {len(others)}" if len(others) else ""
        cells = [view, name, len(judges), counts["supported"], counts["weak"], counts["none"], rest]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
