"""Drugs, test scores, and the markers of the pathways from MCI."""

import numpy as np
import polars as pl

from adrd_assets.simulate.plan import HORIZON_DAYS, YEAR, Plan, load_yaml, pick, repeat_rows

SUPPLY_DAYS = 90
LATE_DAYS = 540


def draw_markers(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    """Marker diagnoses and drugs (`name`) by quarter: 35% of quarters on the pathway, 2% off it."""
    rng = plan.rng("markers")
    anchor, last, due = (people[name].to_numpy() for name in ("anchor", "last", "due"))
    row, quarter = repeat_rows(np.where(people["group"] == "mci", (last - anchor) // SUPPLY_DAYS + 1, 0))
    pathway = people["pathway"].to_numpy()[row]
    parts = []
    for stage, marker in load_yaml("clinic")["markers"].items():
        for name in (marker["condition"], *marker["drugs"]):
            day = anchor[row] + SUPPLY_DAYS * quarter + rng.integers(SUPPLY_DAYS, size=len(row))
            is_on = day > due[row] - LATE_DAYS if stage == "late" else pathway == stage
            is_seen = (rng.random(len(row)) < np.where(is_on & plan.pathways, 0.35, 0.02)) & (day <= last[row])
            part = pl.DataFrame({"row": row[is_seen], "day": day[is_seen]})
            parts.append(part.with_columns(name=pl.lit(name), is_drug=name in marker["drugs"]))
    return pl.concat(parts)


def draw_medications(plan: Plan, people: pl.DataFrame, markers: pl.DataFrame) -> pl.DataFrame:
    rng, clinic = plan.rng("medications"), load_yaml("clinic")
    start, anchor, last = (people[name].to_numpy() for name in ("start", "anchor", "last"))

    row, _ = repeat_rows(6 + people["size"].to_numpy())
    profile = people["profile"].to_numpy()[row] if plan.subtypes else rng.integers(len(plan.profiles), size=len(row))
    own = np.array([each["drugs"] for each in plan.profiles])[profile, rng.integers(3, size=len(row))]
    name = np.where(rng.random(len(row)) < plan.subtype_share, own, rng.choice(clinic["general_drugs"], len(row)))
    usual = pl.DataFrame({"row": row, "day": rng.integers(start[row], anchor[row] + HORIZON_DAYS), "name": name})

    inhibitor = pick(rng, clinic["inhibitors"], plan.patients)
    is_treated = (people["group"] == "dementia").to_numpy() & (rng.random(plan.patients) < 0.75)
    supplies = np.ceil(np.minimum(people["inhibitor_days"].to_numpy(), HORIZON_DAYS) / SUPPLY_DAYS)
    row, refill = repeat_rows(supplies * is_treated)
    treated = pl.DataFrame({"row": row, "day": anchor[row] + SUPPLY_DAYS * refill, "name": inhibitor.gather(row)})

    is_announced = people["conversion"].is_not_null().to_numpy() & (rng.random(plan.patients) < 0.5)
    row = np.flatnonzero(is_announced & plan.announcements)
    early = pl.DataFrame({"row": row, "day": last[row] - rng.integers(1, 120, len(row)), "name": inhibitor.gather(row)})

    rows = pl.concat([usual, treated, early, markers.filter("is_drug").drop("is_drug")])
    rows = rows.filter(pl.col("day") <= people["last"].gather(rows["row"]))
    return rows.with_columns(
        end_date=pl.min_horizontal(pl.col("day") + SUPPLY_DAYS, people["death"].gather(rows["row"]))
    )


def draw_scores(plan: Plan, people: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """An MMSE at each memory-clinic visit of the first four years with dementia, before the scale's floor bends it."""
    rng = plan.rng("scores")
    baseline = pl.Series(rng.normal(24, 2, plan.patients))
    rows = visits.hstack(people.select("group", "anchor", "mmse_slope", baseline=baseline)[visits["row"]])
    years = (pl.col("day") - pl.col("anchor")) / YEAR
    rows = rows.filter("is_clinic", years < 4.2, group="dementia")
    value = pl.col("baseline") + pl.col("mmse_slope") * years + pl.Series(rng.normal(0, 1.2, rows.height))
    return rows.select("row", "day", test=pl.lit("MMSE"), value=value.round().clip(0, 30).cast(pl.Int64))
