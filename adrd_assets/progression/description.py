"""What marks each state, which pathways are common, and where each state leads."""

import numpy as np
import polars as pl
from scipy import sparse

from adrd_assets.progression.sequences import CONVERTED, STATUS, YEAR_DAYS, build_sequences
from adrd_assets.schemas.base import PATIENT
from adrd_assets.stats.contingency import adjust_p, compare_prevalence, measure_association
from adrd_assets.stats.survival import cumulative_incidence

TOP_FEATURES = 20
TOP_PATHWAYS = 12
OTHER = "other"


def rank_features(
    cohort: pl.DataFrame, windows: pl.DataFrame, states: pl.DataFrame, *, min_cell: int, seed: int
) -> pl.DataFrame:
    """Each state's most over-represented features. One moment is drawn per patient, as chi-square needs."""
    sequences = build_sequences(cohort.sort(PATIENT), windows)
    drawn = sequences.starts + np.random.default_rng(seed).integers(sequences.lengths)
    names, state = np.unique(states.sort(*PATIENT, "month")["state"].to_numpy()[drawn], return_inverse=True)
    members = sparse.csr_array((np.ones(len(drawn)), (state, np.arange(len(drawn)))))
    n_with = (members @ (sequences.count_last_year(drawn) > 0)).toarray()
    sizes = np.bincount(state)[:, None]
    found = compare_prevalence(n_with, sizes, n_with.sum(axis=0), len(drawn))
    overall = [measure_association([column, sizes[:, 0] - column]).p_value for column in n_with.T]
    columns = {
        "state": names[:, None],
        "feature": np.array(sequences.features),
        "n": n_with.astype(int),
        "n_state": sizes,
        "n_elsewhere": (n_with.sum(axis=0) - n_with).astype(int),
        "prevalence": n_with / sizes,
        "prevalence_ratio": found.prevalence_ratio,
        "chi2": found.chi2,
        "p_adjusted": adjust_p(found.p_value.ravel(), "bonferroni").reshape(n_with.shape),
        "p_between_states": adjust_p(overall, "bonferroni"),
    }
    ratio = pl.col("prevalence_ratio")
    return (
        pl.DataFrame({name: np.broadcast_to(values, n_with.shape).ravel() for name, values in columns.items()})
        .filter(ratio.fill_nan(0) > 1, pl.col("n") >= min_cell)
        .with_columns(pl.when(ratio.is_finite()).then(ratio))
        .sort("state", "chi2", "feature", descending=[False, True, False])
        .group_by("state", maintain_order=True)
        .head(TOP_FEATURES)
    )


def summarise_pathways(trajectories: pl.DataFrame, *, min_cell: int) -> pl.DataFrame:
    """The commonest pathways; the rest, and any that fewer than `min_cell` patients took, count as one."""
    sizes = trajectories["pathway"].value_counts().sort("count", "pathway", descending=[True, False])
    common = sizes.filter(pl.col("count") >= min_cell)["pathway"].head(TOP_PATHWAYS).to_list()
    follow_up = trajectories.with_columns(
        pathway=pl.when(pl.col("pathway").is_in(common)).then("pathway").otherwise(pl.lit(OTHER)),
        time=pl.col("days") / YEAR_DAYS,
        status=STATUS,
    )
    converted, by_then = pl.col("status") == CONVERTED, pl.col("n_events")
    is_safe = pl.all_horizontal(~n.is_between(1, min_cell - 1) for n in (by_then, pl.col("n_converted") - by_then))
    return (
        follow_up.group_by("pathway")
        .agg(
            n=pl.len(),
            n_converted=converted.sum(),
            n_died=(pl.col("outcome") == "died").sum(),
            n_censored=(pl.col("outcome") == "censored").sum(),
            converted_share=converted.mean(),
            usual_outcome=pl.when(converted.mean() > 0.5).then(pl.lit("AD")).otherwise(pl.lit("no AD")),
            median_days_to_ad=pl.col("days").filter(converted).median(),
        )
        .join(cumulative_incidence(follow_up, by="pathway", times=[5]), on="pathway")
        .with_columns(ad_by_5_years=pl.when(is_safe).then("estimate"))
        .sort(pl.col("pathway") == OTHER, -pl.col("n").cast(pl.Int64), "pathway")
    )


def count_transitions(states: pl.DataFrame, trajectories: pl.DataFrame) -> pl.DataFrame:
    """From each state to the next one, or to what ended follow-up within the next 6 months."""
    following = ("S" + pl.col("state").cast(pl.String)).shift(-1).over(PATIENT, order_by="month")
    ending = pl.when(pl.col("days") <= (pl.col("month") + 6) / 12 * YEAR_DAYS).then("outcome")
    moves = (
        states.join(trajectories.select(*PATIENT, "days", "outcome"), on=PATIENT)
        .with_columns(to=pl.coalesce(following, ending))
        .drop_nulls("to")
        .group_by("state", "to")
        .agg(n=pl.col("patient_id").n_unique(), share=pl.len())
    )
    return moves.with_columns(pl.col("share") / pl.col("share").sum().over("state")).sort("state", "to")
