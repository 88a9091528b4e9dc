"""MRI scans, with volume and quality tables as `mri_synthseg --parc` writes them."""

import numpy as np
import polars as pl

from adrd_assets.simulate.plan import Plan, load_csv

QC_GROUPS = (
    "general white matter",
    "general grey matter",
    "general csf",
    "cerebellum",
    "brainstem",
    "thalamus",
    "putamen+pallidum",
    "hippocampus+amygdala",
)
TYPICAL_HEAD_MM3 = 1_500_000


def draw_scans(plan: Plan, people: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Most scans fall in the year before the latest note. Some patients have two; some scans are old, or fail QC."""
    rng, brain = plan.rng("scans"), load_csv("brain")
    scanned = np.flatnonzero((people["group"] == "dementia").to_numpy() & (rng.random(plan.patients) < plan.scan_share))
    owner = np.repeat(np.arange(len(scanned)), 1 + (rng.random(len(scanned)) < 0.15))
    row, n = scanned[owner], len(owner)
    days_before = np.where(rng.random(n) < 0.08, rng.integers(400, 900, n), rng.integers(0, 330, n))
    day = np.maximum(people["last"].to_numpy()[row] - days_before, people["start"].to_numpy()[row])
    subject = pl.Series("subject", [f"scan{i + 1:06d}" for i in range(n)], dtype=pl.String)

    # Both sides of a structure share one deviation, and structures are independent of each other.
    structures, structure = np.unique(brain["structure"].to_numpy(), return_inverse=True)
    deviation = rng.normal(size=(len(scanned), len(structures)))
    is_impaired = (people["memory"] == "impaired").to_numpy()[scanned]
    deviation[:, structures == "hippocampus"] += _shift(is_impaired, plan.hippocampus_odds_ratio)[:, None]
    head = (rng.normal(1, 0.06, len(scanned)) + np.where(people["sex"] == "male", 0.05, -0.05)[scanned])[owner]
    has_failed = rng.random(n) < 0.06
    error = rng.normal(size=(n, brain.height)) * np.where(has_failed, 0.2, 0.005)[:, None]
    volumes = (
        brain["volume_mm3"].to_numpy() * head[:, None] * (1 + 0.1 * deviation[owner][:, structure]) * np.exp(error)
    )
    quality = rng.normal(np.where(has_failed, 0.45, 0.82)[:, None], 0.03, (n, len(QC_GROUPS)))
    return {
        "mri_scans": pl.DataFrame({"row": row, "day": day, "scan_id": subject}),
        "mri_volumes": pl.DataFrame({"subject": subject, "total intracranial": head * TYPICAL_HEAD_MM3})
        .hstack(pl.DataFrame(dict(zip(brain["column"], volumes.T, strict=True))))
        .with_columns(
            pl.sum_horizontal(f"^ctx-{side[0]}h-.*$").alias(f"{side} cerebral cortex") for side in ("left", "right")
        )
        .with_columns(pl.exclude("subject").round(3)),
        "mri_qc": pl.DataFrame({"subject": subject, **dict(zip(QC_GROUPS, quality.round(4).T, strict=True))}),
    }


def _shift(is_impaired: np.ndarray, odds_ratio: float) -> np.ndarray:
    """Shift unit normals by d, which gives a log odds ratio per overall SD of d·sqrt(1 + d²·var(impaired))."""
    if not is_impaired.any() or is_impaired.all():
        return np.zeros(len(is_impaired))
    spread, target = is_impaired.var(), np.log(odds_ratio)
    d = np.sign(target) * np.sqrt((np.sqrt(1 + 4 * spread * target**2) - 1) / (2 * spread))
    return d * (is_impaired - is_impaired.mean())
