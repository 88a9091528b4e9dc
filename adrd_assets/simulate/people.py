"""Who the patients are and what befalls them. Every table is drawn from this one frame."""

import numpy as np
import polars as pl

from adrd_assets.simulate.plan import HORIZON_DAYS, YEAR, Plan, choose, day_of, load_yaml

FLAWS = {
    "dementia": ["young", "single_visit", "short_note", "no_other_codes", "unknown_sex", "mixed", "short_history"],
    "mci": ["young", "short_history", "before_2012", "earlier_ad", "quick_conversion"],
}
EXTRACT_END = day_of(2025)
DEATHS_PER_YEAR = {"dementia": 0.07, "other": 0.025}


def draw_people(plan: Plan) -> pl.DataFrame:
    """One row per patient. `anchor` is the day of the first dementia or MCI code, and `last` that of the last visit."""
    people = _draw_identities(plan)
    people = people.hstack(_draw_presentation(plan, people)).hstack(_draw_course(plan, people))
    is_converter = pl.col("conversion").is_not_null()
    return people.with_columns(
        diagnosis=pl.when(pl.col("group") == "dementia").then("diagnosis").when(is_converter).then(pl.lit("AD")),
        provider_id=_draw_providers(plan, people),
    )


def _draw_identities(plan: Plan) -> pl.DataFrame:
    rng, n = plan.rng("identities"), plan.patients
    rank = (rng.permutation(n) + 0.5) / n
    group = np.select(
        [rank < plan.mci_share, rank < plan.mci_share + plan.uncoded_share], ["mci", "uncoded"], "dementia"
    )
    flaw = np.full(n, "", dtype="U20")
    for name, flaws in FLAWS.items():
        members = rng.permutation(np.flatnonzero(group == name))
        flawed = members[: round(plan.flawed_share * len(members))]
        flaw[flawed] = np.resize(flaws, len(flawed))
    profile = choose(rng, np.tile([each["share"] for each in plan.profiles], (n, 1)))
    sickness = rng.normal(size=n)
    size_rank = (0.5 * sickness + rng.normal(size=n)).argsort().argsort() / max(n - 1, 1)
    return pl.DataFrame(
        {
            "patient_id": [f"P{i + 1:06d}" for i in range(n)],
            "group": group,
            "flaw": flaw,
            "profile": profile,
            "subtype": profile + 1 if plan.subtypes else np.zeros(n, dtype=int),
            "sickness": sickness,
            "size": plan.size_ratio**size_rank,
            "practice": rng.integers(plan.practices, size=n),
        }
    )


def _draw_presentation(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    """Sex, age, diagnosis, and each symptom domain as the latest note states it."""
    rng, n, clinic = plan.rng("presentation"), plan.patients, load_yaml("clinic")
    flaw, profile = people["flaw"].to_numpy(), people["profile"].to_numpy()
    do_differ = plan.subtypes and plan.demographics

    def trait(key: str, otherwise: object) -> np.ndarray:
        return np.array([each[key] if do_differ else otherwise for each in plan.profiles])[profile]

    sex = np.where(rng.random(n) < trait("female", 0.55), "female", "male")
    age = np.clip(rng.normal(74, 7, n) + trait("onset_shift", 0), 56, 95)
    names, kinds = np.array(list(clinic["diagnoses"])), clinic["diagnoses"].values()
    diagnosis = choose(
        rng, np.array([kind["share"] for kind in kinds]) * np.where(trait("favours", "")[:, None] == names, 2, 1)
    )
    diagnosis[flaw == "mixed"] = 0
    chance = np.array([kind["impaired"] for kind in kinds])[diagnosis]
    chance += 0.5 * (1 - chance) * (trait("domain", "")[:, None] == np.array(clinic["domains"]))
    state = np.select(
        [rng.random(chance.shape) < chance, rng.random(chance.shape) < 0.5], ["impaired", "intact"], "none"
    )
    state[(people["group"] != "dementia").to_numpy() | (flaw == "short_note")] = "none"
    return pl.DataFrame(
        {
            "sex": np.where(flaw == "unknown_sex", "unknown", sex),
            "age": np.where(flaw == "young", rng.uniform(33, 39, n), age),
            "diagnosis": names[diagnosis],
            **dict(zip(clinic["domains"], state.T, strict=True)),
        }
    )


def _draw_course(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    """The days on which things happen. Hazards are constant, and dropping out is independent of everything."""
    rng, n = plan.rng("course"), plan.patients
    group, flaw, subtype = (people[name].to_numpy() for name in ("group", "flaw", "subtype"))
    has_dementia, has_mci = group == "dementia", group == "mci"

    def wait(per_year: np.ndarray | float) -> np.ndarray:
        return np.ceil(rng.exponential(size=n) * YEAR / per_year)

    def ratio(value: float, number: int) -> np.ndarray:
        return np.where(has_dementia & (subtype == number), value, 1)

    anchor = rng.integers(day_of(2012), np.where(has_mci, day_of(2019), day_of(2021)))
    anchor = np.where(flaw == "before_2012", day_of(2011) - rng.integers(365, size=n), anchor)
    history = np.where(flaw == "short_history", rng.integers(30, 300, n), rng.integers(4 * 365, 6 * 365, n))
    death = wait(np.where(has_dementia, *DEATHS_PER_YEAR.values()) * ratio(plan.death_hazard_ratio, 1))
    followed = np.minimum(wait(0.05), np.minimum(EXTRACT_END - anchor, HORIZON_DAYS))

    pathway = rng.choice(["stable", "slow", "fast"], n, p=[0.5, 0.25, 0.25])
    to_ad = np.select([pathway == "fast", pathway == "slow"], [rng.uniform(0.8, 2.8, n), rng.uniform(3, 6, n)], np.inf)
    to_ad = np.where(flaw == "quick_conversion", rng.integers(20, 170, n), np.round(to_ad * YEAR))
    converts = has_mci & (to_ad < np.minimum(death, followed))
    dies = ~converts & (death <= followed) & (flaw != "single_visit")
    last = np.select([converts, dies], [to_ad, np.maximum(death - rng.integers(1, 30, n), 0)], followed)
    history, last = (np.where(flaw == "single_visit", 0, days) for days in (history, last))

    care_home = wait(0.1 * ratio(plan.care_home_hazard_ratio, 2))
    has_evidence = rng.random(n) < plan.evidence_share * np.select([has_mci, group == "uncoded"], [1, 1 / 3], 0)
    lead = np.round(plan.lead_days * rng.uniform(0.6, 1.4, n))

    def day(offset: np.ndarray, where: np.ndarray | bool = True) -> pl.Series:
        return pl.Series(np.where(where, anchor + offset, np.nan), nan_to_null=True).cast(pl.Int64)

    return pl.DataFrame(
        {
            "start": day(-history),
            "anchor": anchor,
            "last": day(last),
            "death": day(death, dies),
            "care_home": day(care_home, has_dementia & (care_home <= np.where(dies, death - 1, last))),
            "pathway": pl.Series(np.where(has_mci, pathway, "")).replace("", None),
            "due": day(to_ad, has_mci & np.isfinite(to_ad)),
            "conversion": day(to_ad, converts),
            "evidence": day(-lead, has_evidence & (lead <= history) & plan.notes),
            "mmse_slope": -2 * ratio(plan.mmse_slope_ratio, 2) + rng.normal(0, 0.6, n),
            "missed_share": 0.06 * ratio(plan.missed_ratio, 2),
            "inhibitor_days": wait(0.35 * ratio(plan.stop_hazard_ratio, 3)),
        }
    )


def _draw_providers(plan: Plan, people: pl.DataFrame) -> pl.Series:
    """Each provider sees four times their share of one subtype; the last has one patient, and 4% have none."""
    rng, number = plan.rng("providers"), np.arange(plan.providers)
    is_favoured = people["subtype"].to_numpy()[:, None] == number % len(plan.profiles) + 1
    provider = choose(rng, np.where(is_favoured & plan.case_mix, 4, 1) / np.sqrt(number + 1)) + 1
    provider[rng.random(plan.patients) < 0.04] = 0
    provider[np.flatnonzero((people["group"] == "dementia") & (people["flaw"] == ""))[:1]] = plan.providers + 1
    return pl.Series([None, *(f"{plan.site}-DR{i + 1}" for i in range(plan.providers + 1))]).gather(provider)
