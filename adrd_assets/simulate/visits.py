"""Visits, and the encounters table."""

import numpy as np
import polars as pl

from adrd_assets.simulate.plan import HORIZON_DAYS, Plan, load_yaml, pick, repeat_rows

REVIEW_DAYS = 42


def draw_visits(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    """The days on which each patient (`row`) was seen, sorted; `is_clinic` marks the memory clinic."""
    rng = plan.rng("visits")
    start, anchor, last = (people[name].to_numpy() for name in ("start", "anchor", "last"))
    everyone, has_clinic = np.arange(plan.patients), (people["group"] != "uncoded").to_numpy()
    routine, _ = repeat_rows(8 + 2 * people["size"].to_numpy())
    yearly, year = repeat_rows((last - anchor) // 365)
    parts: list[tuple[np.ndarray, np.ndarray, np.ndarray | bool]] = [
        (everyone, start, False),
        (routine, rng.integers(start[routine], anchor[routine] + HORIZON_DAYS), False),
        (everyone, anchor, has_clinic),
        (everyone, anchor + REVIEW_DAYS, has_clinic),
        (yearly, anchor[yearly] + 365 * (year + 1) + rng.integers(-30, 30, len(year)), has_clinic[yearly]),
        (everyone, last, has_clinic),
    ]
    visits = pl.concat(
        pl.DataFrame({"row": row, "day": day, "is_clinic": np.broadcast_to(is_clinic, len(row))}).filter(
            day <= last[row]
        )
        for row, day, is_clinic in parts
    )
    return visits.group_by("row", "day").agg(pl.col("is_clinic").any()).sort("row", "day")


def snap_to_visits(rows: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Move each row back to its patient's latest visit on or before its day."""
    key = pl.col("row") * 100_000 + pl.col("day")
    place = np.searchsorted(visits.select(key).to_numpy()[:, 0], rows.select(key).to_numpy()[:, 0], side="right") - 1
    return rows.with_columns(day=visits["day"].gather(place))


def draw_encounters(plan: Plan, people: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Every visit, and a missed appointment in the week before some of them."""
    rng, clinic = plan.rng("encounters"), load_yaml("clinic")
    rows = visits.hstack(people.select("provider_id", "diagnosis", "group", "start", "missed_share")[visits["row"]])
    is_clinic, n = pl.col("is_clinic"), rows.height
    names = {key: kind["name"] for key, kind in clinic["diagnoses"].items()}
    kept = rows.with_columns(
        type=pick(rng, ["Office Visit"] * 6 + ["Video Visit"], n),
        status=pl.lit("Completed"),
        department=pl.when(is_clinic).then(pl.lit("Memory Clinic")).otherwise(pick(rng, clinic["departments"], n)),
        provider_id=pl.when(is_clinic).then("provider_id"),
        diagnosis_name=pl.when(is_clinic & (pl.col("group") == "dementia")).then(pl.col("diagnosis").replace(names)),
    )
    missed = (
        kept.with_columns(day=pl.col("day") - pl.Series(rng.integers(1, 8, n)), status=pl.lit("No Show"))
        .filter(pl.Series(rng.random(n)) < pl.col("missed_share"), pl.col("day") > pl.col("start"))
        .with_columns(diagnosis_name=pl.lit(None, pl.String))
    )
    return (
        pl.concat([kept, missed])
        .sort("row", "day", "status", maintain_order=True)
        .with_columns(encounter_id=pl.format("E{}", pl.int_range(1, pl.len() + 1)))
        .select("row", "day", "encounter_id", "type", "status", "department", "provider_id", "diagnosis_name")
    )
