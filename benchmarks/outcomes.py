"""Calibration of the mortality analysis, from records with visits, deaths and drop-out to intervals and P values."""

from datetime import date

import numpy as np
import polars as pl
from scipy import stats

from adrd_assets.outcomes.compare import Compared, compare_outcome
from adrd_assets.outcomes.follow_up import START, Records, open_follow_up, time_death
from adrd_assets.schemas import canonical
from adrd_assets.settings.outcomes import OutcomeSettings
from adrd_assets.subtypes.placement.landmark import keep_observed

DIAGNOSED, LANDMARK = date(2015, 1, 1), date(2016, 1, 1)
SETTINGS = OutcomeSettings()


def build_records(**tables: pl.DataFrame) -> Records:
    """The canonical tables, with null in every column that is not given."""
    schemas = {schema.table_name(): schema for schema in vars(canonical).values() if hasattr(schema, "table_name")}
    filled = {
        name: pl.concat([schemas[name].blank(), *([tables[name]] if name in tables else [])], how="diagonal_relaxed")
        for name in Records._fields
    }
    return Records(
        **{name: table if name in ("patients", "code_maps") else table.lazy() for name, table in filled.items()}
    )


def simulate(seed: int, *, ratio: float, n: int = 400, visits: float = 4) -> tuple[pl.DataFrame, Records]:
    """Cluster 2 has `ratio` times the hazard. It has `visits` a year, and the others four."""
    rng = np.random.default_rng(seed)
    cluster, age, is_male = rng.integers(1, 4, n), rng.normal(76, 7, n), rng.random(n) < 0.45
    death = rng.exponential(365 / (0.08 * np.where(cluster == 2, ratio, 1) * np.exp(0.05 * (age - 76) + 0.3 * is_male)))
    leaving = np.minimum(rng.exponential(365 * 12, n), rng.uniform(2 * 365, 8 * 365, n))
    end = np.minimum(death, leaving)
    seen = np.repeat(np.arange(n), rng.poisson(np.where(cluster == 2, visits, 4) * end / 365))

    def day(offsets: np.ndarray) -> pl.Series:
        return pl.Series(np.datetime64(DIAGNOSED) + offsets.astype("timedelta64[D]"))

    ids = pl.DataFrame({"site": "a", "patient_id": [f"p{i:05}" for i in range(n)]})
    patients = ids.with_columns(
        birth_date=day(-age * 365.25),
        sex=pl.Series(np.where(is_male, "male", "female")),
        death_date=pl.when(pl.Series(death <= leaving)).then(day(death)),
    )
    records = build_records(
        patients=patients,
        diagnoses=ids.with_columns(date=DIAGNOSED),
        encounters=ids[seen].with_columns(date=day(rng.uniform(0, end[seen]))),
    )
    return ids.with_columns(cluster=cluster, landmark_date=LANDMARK), records


def follow(clusters: pl.DataFrame, records: Records) -> pl.DataFrame:
    observed = keep_observed(clusters, records.patients, [records.encounters], deaths_are_linked=False)
    followed = time_death(open_follow_up(observed, records, SETTINGS), SETTINGS)
    return followed.join(clusters, on=START, maintain_order="left")


def compare_mortality(clusters: pl.DataFrame, records: Records) -> Compared:
    return compare_outcome("mortality", follow(clusters, records), SETTINGS)


def main(seeds: int = 300) -> None:
    planted = pl.concat(compare_mortality(*simulate(seed, ratio=3)).effects.filter(cluster=2) for seed in range(seeds))
    null = pl.DataFrame([compare_mortality(*simulate(seeds + seed, ratio=1)).summary for seed in range(seeds)])
    print(f"| over {seeds} cohorts of 400 patients | measured | expected |\n|---|---|---|")
    print(f"| median estimate of a threefold hazard | {planted['estimate'].median():.2f} | 3 |")
    print(f"| its interval covers 3 | {((planted['ci_low'] < 3) & (planted['ci_high'] > 3)).mean():.1%} | 95% |")
    for name, column in {"log-rank": "p_log_rank", "adjusted Cox": "p_value"}.items():
        print(f"| no effect: {name} P under 0.05 | {(null[column] < 0.05).mean():.1%} | 5% |")
        uniformity = stats.kstest(null[column], "uniform").pvalue
        print(f"| no effect: {name} P is uniform (Kolmogorov-Smirnov P) | {uniformity:.2f} | over 0.05 |")
    print(f"| proportional hazards rejected at 0.05 | {(null['p_proportional'] < 0.05).mean():.1%} | 5% |")
    uneven = compare_mortality(*simulate(0, ratio=1, n=40_000, visits=1)).effects.filter(cluster=2)["estimate"].item()
    print(f"| no effect, one visit a year against four: hazard ratio in one cohort of 40,000 | {uneven:.2f} | 1 |")


if __name__ == "__main__":
    main()
