"""How well the code view recovers planted subtypes, with k chosen by the product, under both presets."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import adjusted_rand_score

from adrd_assets.settings.study import Settings
from benchmarks.planted_codes import PLANTED, SHARES, plant_codes
from benchmarks.planted_views import DEFAULT, cluster_trial, try_codes

PAPER = Settings.model_validate({"preset": "paper"})


def main() -> None:
    print("| Cohort | 2 subtypes | 3 | 4 | 85:15 | 60:30:10 | 50:25:15:10 | Right k | Paper preset, mean |")
    print("|---" * 9 + "|")
    for row, (name, design) in enumerate(PLANTED.items()):
        ours, published, right = [], [], 0
        for column, shares in enumerate(SHARES):
            codes, truth = plant_codes(replace(design, shares=shares), seed=1000 + 10 * row + column)
            found, summed = (cluster_trial(try_codes(codes, each), each)["cluster"] for each in (DEFAULT, PAPER))
            ours.append(adjusted_rand_score(truth, found))
            published.append(adjusted_rand_score(truth, summed))
            right += found.max() == len(shares)
        scores = " | ".join(f"{score:.2f}" for score in ours)
        print(f"| {name} | {scores} | {right} of {len(SHARES)} | {np.mean(published):z.2f} |", flush=True)


if __name__ == "__main__":
    main()
