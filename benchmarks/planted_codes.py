"""Quick cohorts of diagnosis codes with a known truth, made in several unrelated ways."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Design:
    patients: int = 1000
    shares: tuple[float, ...] = (1, 1, 1)
    """The subtypes' relative sizes. One share means no subtypes."""
    conditions: tuple[int, int] = (8, 20)
    """The fewest and most conditions drawn for a patient, log-uniformly. Each is recorded 1 to 30 times."""
    subtype_codes: int = 25
    background_codes: int = 400
    zipf: float = 1.0
    """How steeply the background's frequencies fall."""
    grouped: bool = False
    """Whether a subtype's codes are neighbours in the hierarchy."""
    leak: float = 0.0
    """The share of the background that is made of the subtypes' own codes."""
    exact_third: bool = False
    """A third of every patient's conditions, or each condition with a chance of a third."""
    gradients: tuple[str, ...] = ()
    """A smooth factor of each of these shapes tilts the background: normal, skewed or flat."""
    tilt: float = 0.7
    sickness: float = 0.0
    """How strongly record size follows the first gradient, or the subtype if there is none."""
    shared: bool = False
    """Whether each subtype's codes are picked from the background's, so that subtypes overlap it and each other."""
    missed: bool = False
    """Whether short records miss some of the patient's conditions."""
    blended: bool = False
    """Whether each patient is a random blend of all the subtypes, so that there are none."""
    paired: float = 0.0
    """The share of conditions that are usually recorded with a second code."""
    recoded: float = 0.0
    """The share of codes that the second site, and separately the ICD-10 era, records under another code."""


def draw_factor(shape: str, n: int, rng: np.random.Generator) -> np.ndarray:
    """A unimodal factor with mean 0 and variance 1."""
    if shape == "skewed":
        return (rng.gamma(1.5, size=n) - 1.5) / 1.5**0.5
    return rng.uniform(-(3**0.5), 3**0.5, n) if shape == "flat" else rng.normal(size=n)


def plant_codes(design: Design, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """A `patient_codes` table, and each patient's subtype in the order of their sorted ids."""
    rng = np.random.default_rng(seed)
    n, k = design.patients, len(design.shares)
    truth = rng.choice(k, n, p=np.divide(design.shares, sum(design.shares)))
    own_codes = k * design.subtype_codes if k > 1 else 0
    total = own_codes + design.background_codes
    places = np.arange(total) if design.grouped else rng.permutation(total)
    names = np.array([f"ICD9CM:{100 + place // 5:03d}.{place % 5}" for place in places])

    background = np.zeros(total)
    background[own_codes:] = rng.permutation(1 / np.arange(1, design.background_codes + 1) ** design.zipf)
    background *= (1 - design.leak) / background.sum()
    background[:own_codes] = design.leak / max(own_codes, 1)
    factors = np.array([draw_factor(shape, n, rng) for shape in design.gradients]).reshape(-1, n).T
    loadings = rng.normal(size=(len(design.gradients), total)) * design.tilt
    driver = factors[:, 0] if design.gradients else (truth - truth.mean()) / (truth.std() or 1)
    rank = (design.sickness * driver + rng.normal(size=n)).argsort().argsort() / n
    sizes = np.rint(design.conditions[0] * (design.conditions[1] / design.conditions[0]) ** rank).astype(int)
    repeats = np.exp(rng.uniform(0, np.log(30), n))
    site, late = np.arange(n) >= n // 2, rng.random(n) < 0.5
    by_site, by_era = rng.random((2, total)) < design.recoded
    is_paired = rng.random(total) < design.paired

    own_weights = 1 / np.arange(1, design.subtype_codes + 1) ** 0.5
    pools = np.arange(k * design.subtype_codes).reshape(k, -1)
    if design.shared:
        pools = np.array([own_codes + rng.permutation(design.background_codes)[: pools.shape[1]] for _ in pools])
    rows, seen = [], set()
    for i in range(n):
        own = 0 if k == 1 else round(sizes[i] / 3) if design.exact_third else rng.binomial(sizes[i], 1 / 3)
        weights = background * np.exp(factors[i] @ loadings)
        common = np.argsort(rng.exponential(size=total) / (weights + 1e-300))[: sizes[i] - own]
        special = np.argsort(rng.exponential(size=design.subtype_codes) / own_weights)[:own]
        kinds = rng.choice(k, len(special), p=rng.dirichlet(np.ones(k))) if design.blended else truth[i]
        for code in np.union1d(common, pools[kinds, special]):
            if design.missed and rng.random() < np.exp(-repeats[i] * 0.7):
                continue
            name = names[code] + ("9" if site[i] and by_site[code] else "")
            name = name.replace("ICD9CM:", "ICD10CM:Z") if late[i] and by_era[code] else name
            when = date(2018 if late[i] else 2012, 1, 1)
            seen.add(i)
            rows.append(("ab"[int(site[i])], f"{i:07d}", name, 1 + rng.poisson(repeats[i] - 1), when))
            if is_paired[code] and rng.random() < 0.8:
                rows.append((*rows[-1][:2], f"SNOMED:{code}", *rows[-1][3:]))
    columns = ["site", "patient_id", "code", "n_records", "first_date"]
    return pl.DataFrame(rows, schema=columns, orient="row"), truth[sorted(seen)]


PLANTED = {
    "8 to 20 conditions": Design(),
    "exactly a third": Design(exact_third=True, conditions=(4, 9)),
    "300 patients": Design(patients=300),
    "5,000 patients": Design(patients=5000),
    "3 to 90 conditions": Design(conditions=(3, 90), subtype_codes=40),
    "short records miss conditions": Design(missed=True, conditions=(10, 20)),
    "many rare codes, grouped": Design(patients=400, subtype_codes=120, background_codes=2000, grouped=True),
    "many rare codes, scattered": Design(subtype_codes=120, background_codes=2000),
    "short code list": Design(subtype_codes=8, background_codes=40, zipf=0.5),
    "subtype codes in everyone": Design(leak=0.2, conditions=(12, 30)),
    "subtypes share codes": Design(shared=True, conditions=(12, 30), background_codes=300, patients=600),
    "with two gradients": Design(gradients=("skewed", "normal"), tilt=0.6, sickness=1, conditions=(8, 40)),
    "subtypes differ in size": Design(sickness=1, conditions=(8, 40)),
    "conditions with two codes": Design(paired=0.3),
    "two sites, two eras": Design(recoded=0.3),
}
SHARES = [(1, 1), (1, 1, 1), (1, 1, 1, 1), (85, 15), (6, 3, 1), (10, 5, 3, 2)]
UNPLANTED = {
    "independent codes": Design(shares=(1,), conditions=(3, 90)),
    "few, common codes": Design(shares=(1,), conditions=(2, 8), background_codes=40),
    "conditions with two codes": Design(shares=(1,), paired=0.3),
    "two sites, two eras": Design(shares=(1,), recoded=0.3),
    "a skewed gradient tied to record size": Design(shares=(1,), gradients=("skewed",), sickness=1, conditions=(3, 90)),
    "a strong, flat gradient": Design(shares=(1,), gradients=("flat",), tilt=1.2, conditions=(10, 40)),
    "three gradients": Design(shares=(1,), gradients=("normal", "skewed", "flat"), tilt=1),
}
