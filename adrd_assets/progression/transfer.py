"""One site's model, applied unchanged at another."""

import polars as pl
from sklearn.metrics import adjusted_rand_score

from adrd_assets.progression.evaluation import compare_landmark_states, score_landmark
from adrd_assets.progression.model import Model, apply_model
from adrd_assets.progression.sequences import build_sequences
from adrd_assets.schemas.base import PATIENT


def try_elsewhere(
    model: Model,
    cohort: pl.DataFrame,
    windows: pl.DataFrame,
    own_states: pl.DataFrame,
    *,
    seed: int,
    device: str = "cpu",
) -> dict[str, float | None]:
    """How `model` does on one site's cohort. `own_states` is empty where that site has no model of its own."""
    sequences = build_sequences(cohort.sort(PATIENT), windows, features=model.features)
    states, risk = apply_model(model, sequences, device=device)
    auroc = score_landmark(sequences, risk, seed=seed).auroc
    own = own_states.sort(*PATIENT, "month")["state"].to_numpy()
    return {
        "shared_features": float((sequences.windows.sum(axis=0) > 0).mean()),
        "auroc": auroc.estimate,
        "ci_low": auroc.low,
        "ci_high": auroc.high,
        "p_landmark": compare_landmark_states(sequences, states),
        "state_ari": adjusted_rand_score(own, states) if len(own) else None,
    }
