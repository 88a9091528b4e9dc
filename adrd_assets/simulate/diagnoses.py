"""Conditions, and the rows that record them."""

import numpy as np
import polars as pl

from adrd_assets.simulate.plan import HORIZON_DAYS, Plan, day_of, load_csv, load_yaml, repeat_rows
from adrd_assets.simulate.visits import REVIEW_DAYS, snap_to_visits

FEWEST_CONDITIONS = 12
ICD10_FROM = day_of(2015, 10)


def draw_diagnoses(plan: Plan, people: pl.DataFrame, visits: pl.DataFrame, markers: pl.DataFrame) -> pl.DataFrame:
    """ICD-9 until October 2015 and ICD-10 from then on. Every third practice leaves out the dots."""
    conditions = load_csv("conditions")
    marked = markers.join(conditions.with_row_index("condition"), on="name", maintain_order="left")
    recorded = pl.concat(
        [_record(plan, people, draw_conditions(plan, people)), marked.select("row", "day", "condition")],
        how="vertical_relaxed",
    )
    recorded = snap_to_visits(recorded, visits).filter((people["flaw"] != "no_other_codes").gather(recorded["row"]))
    ordinary = recorded.select("row", "day").hstack(conditions.select("icd9", "icd10")[recorded["condition"]])
    rows = pl.concat([ordinary, _record_cognition(people, visits)], how="diagonal")
    is_icd10 = pl.col("day") >= ICD10_FROM
    code = pl.when(is_icd10).then("icd10").otherwise("icd9")
    is_undotted = (people["practice"] % 3 == 2).gather(rows["row"])
    return rows.select(
        "row",
        "day",
        code=pl.when(is_undotted).then(code.str.replace(".", "", literal=True)).otherwise(code),
        system=pl.when(is_icd10).then(pl.lit("ICD10CM")).otherwise(pl.lit("ICD9CM")),
        name="name",
    )


def draw_conditions(plan: Plan, people: pl.DataFrame) -> np.ndarray:
    """Which patient has which condition of `conditions.csv`."""
    rng, conditions = plan.rng("conditions"), load_csv("conditions")
    group = conditions["group"].to_numpy()
    total = np.minimum(np.round(FEWEST_CONDITIONS * people["size"].to_numpy() ** 0.35), 60).astype(int)
    is_own = np.array([group == each["name"] for each in plan.profiles])[people["profile"].to_numpy()]
    own_weight = np.where(conditions["is_signature"].to_numpy() & plan.signatures, 60, 1)
    own = _take(rng, is_own * own_weight, np.round(total * plan.subtype_share))
    if not plan.subtypes:
        # Shuffling each condition among records of one size keeps its frequency and its link to size, and no more.
        by_size = total.argsort(kind="stable")
        for has_it in own.T:
            has_it[by_size] = has_it[(total + rng.random(len(total))).argsort()]
    # General conditions are listed from common to rare; anyone may also have any subtype's conditions.
    is_general = group == "general"
    weight = np.where(is_general, 1 / (3 + is_general.cumsum()) ** 0.8, 0.008)
    tilt = np.exp(plan.sickness * np.outer(people["sickness"], conditions["follows_sickness"]))
    return own | _take(rng, weight * tilt * ~own, total - np.round(total * plan.subtype_share))


def _take(rng: np.random.Generator, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Weighted sampling without replacement of `counts[i]` columns in each row i."""
    keys = weights / rng.exponential(size=weights.shape)
    place = np.minimum(counts, weights.shape[1] - 1).astype(int)[:, None]
    return keys > np.take_along_axis(np.sort(keys)[:, ::-1], place, axis=1)


def _record(plan: Plan, people: pl.DataFrame, has: np.ndarray) -> pl.DataFrame:
    """Comorbidities first appear before the anchor and symptoms soon after it; then both recur."""
    rng = plan.rng("records")
    row, condition = np.nonzero(has)
    start, anchor, last, size = (people[name].to_numpy()[row] for name in ("start", "anchor", "last", "size"))
    first = np.where(
        load_csv("conditions")["is_symptom"].to_numpy()[condition],
        np.minimum(anchor + rng.integers(REVIEW_DAYS, 180, len(row)), last),
        rng.integers(start, np.maximum(anchor, start + 1)),
    )
    # Follow-up cuts off about a third of the repeats.
    source, _ = repeat_rows(rng.poisson(1.5 * np.maximum(FEWEST_CONDITIONS * size / has.sum(axis=1)[row] - 1, 0)))
    again = rng.integers(first[source], anchor[source] + HORIZON_DAYS)
    is_seen = again <= last[source]
    source = np.concatenate([np.arange(len(row)), source[is_seen]])
    return pl.DataFrame(
        {"row": row[source], "day": np.concatenate([first, again[is_seen]]), "condition": condition[source]}
    )


def _record_cognition(people: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """A dementia or MCI code at each memory-clinic visit."""
    clinic = load_yaml("clinic")
    kinds = pl.DataFrame(
        {"kind": key, "icd9": kind["icd9"], "icd10": kind["icd10"], "name": kind["name"]}
        for key, kind in (clinic["diagnoses"] | {"MCI": clinic["mci"]}).items()
    )
    people = people.with_columns(row=pl.int_range(pl.len()))
    is_dementia = (pl.col("group") == "dementia") | (pl.col("day") == pl.col("conversion"))
    seen = visits.filter("is_clinic").join(people.select("row", "group", "diagnosis", "conversion"), on="row")
    rows = [
        seen.select("row", "day", kind=pl.when(is_dementia).then("diagnosis").otherwise(pl.lit("MCI"))),
        people.filter(flaw="mixed").select("row", day="start", kind=pl.lit("VCI")),
        people.filter(flaw="earlier_ad").select("row", day="start", kind=pl.lit("AD")),
    ]
    return pl.concat(rows).join(kinds, on="kind").drop("kind")
