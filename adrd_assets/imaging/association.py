"""Each region's volume against its symptom: odds ratio, standardised mean difference and power."""

import warnings

import numpy as np
import polars as pl
from scipy import stats
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

from adrd_assets.schemas.imaging import MriValidation
from adrd_assets.settings.imaging import ImagingSettings
from adrd_assets.stats.contingency import adjust_p
from adrd_assets.stats.design import WIDEST_LOG_SE, Z95, adjusters

_NEWTON_STEPS = 5
_CELLS_AT_ONCE = 2**20


def associate_regions(regions: pl.DataFrame, settings: ImagingSettings, *, seed: int) -> tuple[pl.DataFrame, list[str]]:
    """The table `mri_validation` from `mri_regions`, and remarks on what is not in it."""
    rows = []
    reasons: dict[str, list[str]] = {}
    for domain, own in settings.regions.items():
        for region in own:
            patients = regions.filter(domain=domain, region=region)
            n_impaired, reason = int(patients["is_impaired"].sum()), None
            if patients.is_empty():
                reason = (
                    "Not in the volume tables for both sides (cortical regions need mri_synthseg --parc, or "
                    "FreeSurfer's aparc tables)"
                )
            elif min(n_impaired, patients.height - n_impaired) < settings.min_group:
                reason = "Too few scanned patients with the symptom, or without it"
            else:
                found = _associate(patients, settings, np.random.default_rng(seed))
                reason = None if "odds_ratio" in found else "No odds ratio, since the model did not converge"
                counts = {"n_patients": patients.height, "n_impaired": n_impaired}
                rows.append(pl.DataFrame([{"domain": domain, "region": region} | counts | found]))
            if reason:
                reasons.setdefault(reason, []).append(region.replace("_", " "))
    table = pl.concat([MriValidation.blank(), *rows], how="diagonal_relaxed")
    table = table.with_columns(p_adjusted=pl.Series(adjust_p(table["p_value"].to_numpy(), "fdr_bh")).fill_nan(None))
    return table, [f"{reason}: {', '.join(names)}." for reason, names in reasons.items()]


def _associate(patients: pl.DataFrame, settings: ImagingSettings, rng: np.random.Generator) -> dict[str, float]:
    adjust, share = ["age", "sex"], pl.col("share")
    if settings.adjust_for_site:
        # A difference between scanners is no part of the standard deviation.
        adjust, share = [*adjust, "site"], share - share.mean().over("site")
    volume, is_impaired = patients.select(share).to_series().to_numpy(), patients["is_impaired"].to_numpy()
    if not volume.std() > 1e-12:
        return {}
    volume = (volume - volume.mean()) / volume.std(ddof=1)
    found = {"smd": standardise_difference(volume[is_impaired], volume[~is_impaired])}

    # Where all of a site's or a sex's patients are alike, its term is infinite and they tell nothing of the volume.
    kept = patients.with_columns(volume=volume)
    for name in adjust[1:]:
        kept = kept.filter(pl.col("is_impaired").n_unique().over(name) > 1)
    if kept.is_empty():
        return found
    design = np.column_stack([kept["volume"], *adjusters(kept, adjust).values(), np.ones(kept.height)])
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            fit = Logit(kept["is_impaired"].to_numpy().astype(float), design).fit(disp=False)
            slope, error = fit.params[0], fit.bse[0]
    except np.linalg.LinAlgError:
        return found
    if not (fit.mle_retvals["converged"] and error < WIDEST_LOG_SE):
        return found
    return found | {
        "odds_ratio": np.exp(slope),
        "ci_low": np.exp(slope - Z95 * error),
        "ci_high": np.exp(slope + Z95 * error),
        "p_value": fit.pvalues[0],
        "power": simulate_power(design, fit.params, simulations=settings.simulations, rng=rng),
        "detectable_odds_ratio": np.exp(-(Z95 + stats.norm.ppf(0.8)) * error),
    }


def standardise_difference(first: np.ndarray, second: np.ndarray) -> float:
    """Cohen's d, with the pooled standard deviation."""
    pooled = np.sqrt((first.var() * len(first) + second.var() * len(second)) / (len(first) + len(second) - 2))
    return float((first.mean() - second.mean()) / pooled) if pooled else np.nan


def simulate_power(design: np.ndarray, truth: np.ndarray, *, simulations: int, rng: np.random.Generator) -> float:
    """How often the first coefficient is significant when outcomes are drawn from the model and it is refitted."""
    chance, batch = expit(design @ truth), max(_CELLS_AT_ONCE // len(design), 1)
    sizes = [min(batch, simulations - done) for done in range(0, simulations, batch)]
    scores = [refit_logits(design, rng.random((size, len(design))) < chance, truth) for size in sizes]
    return float((np.abs(np.concatenate(scores)) > Z95).mean())


def refit_logits(design: np.ndarray, outcomes: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The first coefficient's z for each row of `outcomes`. All are fitted at once: one by one takes far too long."""
    n, width = design.shape
    products = (design[:, :, None] * design[:, None, :]).reshape(n, -1)
    coefficients = np.tile(start, (len(outcomes), 1))
    for _ in range(_NEWTON_STEPS):
        fitted = expit(coefficients @ design.T)
        # The ridge only keeps a simulated cohort that happens to be separable from being singular.
        information = ((fitted * (1 - fitted)) @ products).reshape(-1, width, width) + 1e-8 * np.eye(width)
        covariance = np.linalg.inv(information)
        coefficients += (covariance @ ((outcomes - fitted) @ design)[..., None])[..., 0]
    return coefficients[:, 0] / np.sqrt(np.abs(covariance[:, 0, 0]))
