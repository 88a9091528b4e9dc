"""Clinical utility: do the clusters predict an outcome better than the best single feature?"""

from typing import Any

import numpy as np
import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.stats.regression import explain_variance
from adrd_assets.stats.survival import EVENT, fit_cox, log_rank

OUTCOMES = ("mmse_decline", "care_home")
_FINALISTS = 2


def measure_utility(followed: pl.DataFrame, features: pl.DataFrame) -> dict[str, Any]:
    """Neither side is adjusted, since age and sex are among the features. `features` is `landmark_matrix`."""
    rows = followed.select(*PATIENT, "^(time|status|value)$").join(features, on=PATIENT).sort(PATIENT)
    candidates = {str(name): part for (name,), part in sorted(rows.partition_by("feature", as_dict=True).items())}
    names = list(candidates)
    if "status" in followed.columns:
        # The log-rank test is the score test of the same Cox model, at a hundredth of the cost.
        names = sorted(names, key=lambda name: -_screen(candidates[name]))[:_FINALISTS]
    scores = {name: score for name in names if (score := _explain(candidates[name], "level")) is not None}
    best = max(scores, key=scores.__getitem__, default=None)
    own = _explain(followed, "cluster")
    return {
        "n_patients": followed.height,
        "cluster_r2": own,
        "best_feature": best,
        "feature_r2": None if best is None else scores[best],
        "is_better": None if own is None or best is None else own > max(scores[best], 0) + 1e-9,
    }


def _screen(rows: pl.DataFrame) -> float:
    chi2, _ = log_rank(rows, by="level") or (-np.inf, None)
    return chi2 - rows["level"].n_unique()


def _explain(rows: pl.DataFrame, by: str) -> float | None:
    """Adjusted R²; for a time to an event, 1 − exp(−(χ² − df) / events) from Cox's model."""
    if "status" not in rows.columns:
        return explain_variance(rows, by=by)
    chi2 = fit_cox(rows, by=by, check=False).chi2
    if chi2 is None:
        return None
    return float(-np.expm1(-(chi2 - rows[by].n_unique() + 1) / rows.filter(status=EVENT).height))
