"""A small generator of MCI histories that shares nothing with the simulator."""

import numpy as np
import polars as pl

from adrd_assets.cohorts.progression import select_progression_cohort
from adrd_assets.progression.windows import build_windows
from adrd_assets.schemas.canonical import CodeMaps, Diagnoses, Encounters, Medications, Patients
from adrd_assets.settings.trajectories import ProgressionSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.dementia import load_definitions

MARKERS = 4
CODES = [f"{number}0" for number in [*range(140, 166), *range(410, 418), *range(520, 544), *range(680, 687)]]


def make_histories(n, *, seed, signal=0.25, drugs=300, site="a"):
    """Canonical tables and each patient's `kind`. Records stop at conversion, and follow-up is uneven.

    Fast converters (1 to 3 years) and slow ones (3 to 7) each get four drugs, in `signal` more of their visits.
    """
    rng = np.random.default_rng(seed)
    ids = pl.Series("patient_id", [f"p{i:06d}" for i in range(n)])
    kind = rng.choice(["fast", "slow", "stable"], n, p=[0.25, 0.25, 0.5])
    index = rng.integers(15_800, 17_500, n)
    to_ad = np.select([kind == "fast", kind == "slow"], [rng.uniform(1, 3, n), rng.uniform(3, 7, n)], 99)
    to_death = rng.exponential(30, n)
    years = np.minimum(np.minimum(to_ad, to_death), rng.uniform(1, 10, n))
    end = index + (365 * years).astype(int)

    visitor = np.repeat(np.arange(n), rng.poisson(rng.gamma(6, 0.7, n) * (years + 1.5)))
    day = rng.integers(index[visitor] - 548, end[visitor])
    common = 1 / np.arange(5, drugs + 5)
    habits = rng.choice(drugs, (n, 8), p=common / common.sum())
    taken = [(visitor, day, habits[visitor, rng.integers(8, size=len(day))])]
    taken += [(visitor, day, rng.choice(drugs, len(day), p=common / common.sum())) for _ in range(2)]
    for marker in range(2 * MARKERS):
        is_on = (kind[visitor] == ("fast" if marker < MARKERS else "slow")) & (day > index[visitor])
        seen = rng.random(len(day)) < 0.03 + signal * is_on
        taken.append((visitor[seen], day[seen], np.full(seen.sum(), drugs + marker)))

    def table(model, who, when, **columns):
        rows = pl.DataFrame({"patient_id": ids.gather(who), "date": pl.Series(when).cast(pl.Date), **columns})
        return pl.concat([model.blank(), rows.with_columns(site=pl.lit(site))], how="diagonal_relaxed")

    def coded(who, when, code):
        codes = np.broadcast_to(code, len(who))
        return table(Diagnoses, who, when, code=codes, clean_code=codes, system="ICD9CM")

    everyone, converts = np.arange(n), years == to_ad
    diagnoses = [
        coded(everyone, index - 548, "4019"),
        coded(everyone, index, "33183"),
        coded(visitor, day, rng.choice(CODES, len(day))),
        coded(everyone, end, np.where(converts, "3310", "4019")),
    ]
    who, when, drug = map(np.concatenate, zip(*taken, strict=True))
    names = pl.Series([f"drug{i}" for i in range(drugs)] + [f"marker{i}" for i in range(2 * MARKERS)])
    patients = pl.DataFrame(
        {
            "site": site,
            "patient_id": ids,
            "birth_year": rng.integers(1925, 1955, n),
            "sex": rng.choice(["female", "male"], n),
            "death_date": pl.Series(np.where(years == to_death, end, np.nan), nan_to_null=True)
            .cast(pl.Int32)
            .cast(pl.Date),
        }
    )
    return {
        "patients": pl.concat([Patients.blank(), patients], how="diagonal_relaxed"),
        "diagnoses": pl.concat(diagnoses),
        "medications": table(Medications, who, when, name=names.gather(drug)),
        "truth": pl.DataFrame({"patient_id": ids, "kind": kind}),
    }


def make_canonical(simulation):
    """The simulator's native tables as canonical ones."""
    tables = simulation.tables
    coded = tables["diagnoses"].with_columns(clean_code=pl.col("code").str.replace(".", "", literal=True))
    given = {Patients: tables["patients"], Diagnoses: coded, Medications: tables["medications"]}
    return {
        model.table_name(): pl.concat([model.blank(), rows.with_columns(site=pl.lit("a"))], how="diagonal_relaxed")
        for model, rows in given.items()
    } | {"truth": simulation.truth.select("patient_id", kind="pathway")}


def prepare(tables, code_maps=None, **settings):
    """The selection and the windows."""
    code_maps = CodeMaps.blank() if code_maps is None else code_maps
    options = {"definitions": load_definitions(VocabularySettings()), "settings": ProgressionSettings(**settings)}
    diagnoses, medications = tables["diagnoses"].lazy(), tables["medications"].lazy()
    site = tables["patients"]["site"][0]
    selection = select_progression_cohort(
        tables["patients"], diagnoses, Encounters.blank().lazy(), medications, code_maps, site=site, **options
    )
    return selection, build_windows(selection.members, diagnoses, medications, code_maps, **options)


def measure_separation(trajectories, truth):
    """Among fast and slow converters, the share whose kind is the usual one on their pathway."""
    known = trajectories.filter(outcome="AD").join(truth, on="patient_id")
    return known.group_by("pathway", "kind").len().group_by("pathway").agg(pl.max("len"))["len"].sum() / known.height
