"""What became of patients after 12 months, by the state and risk they had then."""

import numpy as np
import polars as pl

from adrd_assets.progression.evaluation import HORIZON_DAYS, LANDMARK_HALF_YEARS
from adrd_assets.progression.sequences import CONVERTED, PREFIX_DAYS, STATUS, YEAR_DAYS
from adrd_assets.schemas.base import PATIENT
from adrd_assets.stats.discrimination import bin_scores
from adrd_assets.stats.survival import cumulative_incidence, fit_cox

YEARS = np.arange(0, 5.5, 0.5).tolist()
RISK_BANDS = 10


def follow_from_landmark(trajectories: pl.DataFrame, cohort: pl.DataFrame) -> pl.DataFrame:
    """Those still followed and free of AD at 12 months, with `time` in years from then."""
    return (
        trajectories.drop_nulls("landmark_state")
        .join(cohort.select(*PATIENT, "age", "sex"), on=PATIENT)
        .sort(PATIENT)
        .with_columns(
            state="landmark_state", status=STATUS, time=(pl.col("days") - LANDMARK_HALF_YEARS * PREFIX_DAYS) / YEAR_DAYS
        )
    )


def compare_states(follow_up: pl.DataFrame) -> pl.DataFrame:
    """Counts, and hazard ratios against the state that most patients hold."""
    counts = follow_up.group_by("state").agg(n=pl.len(), n_converted=(pl.col("status") == CONVERTED).sum())
    counts = counts.sort("n", "state", descending=[True, False]).with_row_index("place")
    ranked = follow_up.join(counts.select("state", "place"), on="state", maintain_order="left")
    effects = fit_cox(ranked, by="place", adjust=("age", "sex"), check=False).effects
    return counts.join(effects.rename({"estimate": "hazard_ratio"}), on="place").sort("state")


def trace_incidence(follow_up: pl.DataFrame) -> pl.DataFrame:
    return cumulative_incidence(follow_up, by="state", times=YEARS)


def measure_calibration_error(follow_up: pl.DataFrame) -> float | None:
    if follow_up.is_empty():
        return None
    bands = calibrate(follow_up, min_cell=1)
    return float(np.average((bands["predicted"] - bands["observed"]).abs(), weights=bands["n"]))


def calibrate(follow_up: pl.DataFrame, *, min_cell: int) -> pl.DataFrame:
    """Censored patients stay in: leaving them out would overstate the observed risk."""
    horizon = HORIZON_DAYS / YEAR_DAYS
    ranked = follow_up.sort("risk", descending=True, maintain_order=True)
    in_time = (ranked["status"] == CONVERTED) & (ranked["time"] <= horizon)
    bands = bin_scores(in_time, ranked["risk"], bins=RISK_BANDS, min_count=min_cell)
    banded = ranked.with_columns(band=np.repeat(bands["band"], bands["n"]))
    observed = cumulative_incidence(banded, by="band", times=[horizon]).select("band", observed="estimate")
    return (
        bands.select("band", "n", n_converted="n_positive", predicted="mean_score")
        .join(observed, on="band")
        .sort("band")
    )
