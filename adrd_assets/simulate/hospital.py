"""One simulated site: its native extract and the truth planted in it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.simulate.care import draw_markers, draw_medications, draw_scores
from adrd_assets.simulate.diagnoses import draw_diagnoses
from adrd_assets.simulate.notes import draw_notes
from adrd_assets.simulate.people import draw_people
from adrd_assets.simulate.plan import YEAR, Plan, load_yaml, pick
from adrd_assets.simulate.scans import draw_scans
from adrd_assets.simulate.visits import draw_encounters, draw_visits

MARKER = "SIMULATED.txt"

DEMO: dict[str, dict[str, Any]] = {
    "north": {"patients": 640, "seed": 1, "site": "north", "mci_share": 0.48, "uncoded_share": 0.08},
    "south": {"patients": 520, "seed": 2, "site": "south", "mci_share": 0.52, "uncoded_share": 0.08, "providers": 4},
}
"""`simulate`'s arguments for each site of the demo."""


@dataclass(frozen=True)
class Simulation:
    plan: Plan
    tables: dict[str, pl.DataFrame]
    truth: pl.DataFrame

    def write(self, folder: Path | str) -> None:
        """Write the extract and `truth.csv` into a folder that is new, empty, or holds an earlier simulation."""
        folder = Path(folder)
        check_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        settings = "".join(f"{key}: {value}\n" for key, value in asdict(self.plan).items())
        (folder / MARKER).write_text(f"These data are simulated. No real patient is in them.\n\n{settings}", "utf-8")
        if "notes" not in self.tables:
            (folder / "notes.csv").unlink(missing_ok=True)
        for name, table in (self.tables | {"truth": self.truth}).items():
            table.write_csv(folder / f"{name}.csv")


def check_folder(folder: Path) -> None:
    """Refuse a place where writing could replace someone's own files."""
    if any(parent.is_file() for parent in folder.parents):
        raise InputError(f"{folder} lies under a file. Name a new or empty folder.")
    if folder.exists() and not (folder / MARKER).is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and was not written by the simulator. Name a new or empty folder.")


def simulate(
    *, patients: int, seed: int, subtypes: int = 3, site: str = "simulated", notes: bool = True, **options: Any
) -> Simulation:
    """Simulate one site; `options` are the other fields of `Plan`. Subtype i means the same at every seed and site."""
    plan = Plan(patients=patients, seed=seed, subtypes=subtypes, site=site, notes=notes, **options)
    people = draw_people(plan)
    visits = draw_visits(plan, people)
    markers = draw_markers(plan, people)
    care_homes = people.select(row=pl.int_range(pl.len()), day="care_home", event=pl.lit("care_home")).drop_nulls()
    tables = {
        "patients": _list_patients(plan, people),
        "diagnoses": draw_diagnoses(plan, people, visits, markers),
        "encounters": draw_encounters(plan, people, visits),
        "medications": draw_medications(plan, people, markers),
        "scores": draw_scores(plan, people, visits),
        "events": care_homes,
        **draw_scans(plan, people),
        **({"notes": draw_notes(plan, people)} if notes else {}),
    }
    finished = {name: _finish(table, people) if "row" in table.columns else table for name, table in tables.items()}
    return Simulation(plan, finished, _tell_truth(plan, people))


def _finish(table: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Turn row numbers into ids and day numbers into dates."""
    table = table.sort("row", "day", *(["code"] if "code" in table.columns else []), maintain_order=True)
    return table.select(
        people["patient_id"].gather(table["row"]), pl.col("day").alias("date"), pl.exclude("row", "day")
    ).with_columns(pl.col("^(end_)?date$").cast(pl.Date))


def _list_patients(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    rng, n = plan.rng("patients"), plan.patients
    has_onset = (pl.col("group") == "dementia") & pl.Series(rng.random(n) < 0.8)
    return people.select(
        "patient_id",
        birth_date=(pl.col("anchor") - pl.col("age") * YEAR).cast(pl.Int64).cast(pl.Date),
        sex="sex",
        race=pick(rng, ["White"] * 7 + ["Black", "Black", "Asian"], n),
        ethnicity=pick(rng, ["Not Hispanic"] * 7 + ["Hispanic"], n),
        death_date=pl.col("death").cast(pl.Date),
        age_of_onset=pl.when(has_onset).then(pl.col("age") - pl.Series(rng.uniform(0, 3, n))).round(1),
        smoking=pick(rng, ["never"] * 5 + ["former"] * 3 + ["current", ""], n).replace("", None),
        drinking=pick(rng, ["none"] * 3 + ["moderate"] * 4 + ["heavy", "", ""], n).replace("", None),
        practice_id=pl.format("{}-G{}", pl.lit(plan.site), pl.col("practice") + 1),
    )


def _tell_truth(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    names = dict(enumerate((each["name"] for each in plan.profiles), start=1))
    dates = {"index": "anchor", "last": "last", "death": "death", "care_home": "care_home"}
    dates |= {"conversion": "conversion", "first_evidence": "evidence"}
    return people.select(
        pl.lit(plan.site).alias("site"),
        "patient_id",
        "group",
        "subtype",
        pl.col("subtype").replace_strict(names, default="none").alias("subtype_name"),
        "diagnosis",
        pl.col("flaw").replace("", None),
        "provider_id",
        "sickness",
        "pathway",
        *load_yaml("clinic")["domains"],
        pl.when(pl.col("group") == "dementia").then("mmse_slope"),
        *(pl.col(source).cast(pl.Date).alias(f"{name}_date") for name, source in dates.items()),
        lead_days=pl.when(pl.col("group") == "mci").then(pl.col("anchor") - pl.col("evidence")),
    )
