"""What was recorded in each 3-month window after the first MCI diagnosis."""

from typing import NamedTuple

import polars as pl

from adrd_assets.progression.conditions import group_conditions, read_phecode_map
from adrd_assets.progression.drugs import DATA, DRUG, group_drugs, read_atc_map
from adrd_assets.progression.sequences import ALWAYS, WINDOW_DAYS, count_prefixes
from adrd_assets.schemas.base import PATIENT
from adrd_assets.settings.trajectories import ProgressionSettings
from adrd_assets.vocabulary.codes import CODE, OTHER
from adrd_assets.vocabulary.dementia import MCI, Definitions, label_records
from adrd_assets.vocabulary.lists import label_codes, read_code_list

MEANING = ["feature", "vocabulary", "description"]


class Windows(NamedTuple):
    windows: pl.DataFrame
    features: pl.DataFrame
    has_unidentified_drugs: bool


def build_windows(
    cohort: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    medications: pl.LazyFrame,
    code_maps: pl.DataFrame,
    *,
    definitions: Definitions,
    settings: ProgressionSettings,
    to_icd9: bool = True,
) -> Windows:
    """One row per patient, window and feature, for one site. Nothing on or after the end of follow-up is read."""
    people = cohort.select(*PATIENT, "index_date", n_windows=2 * count_prefixes(cohort["days"].to_numpy()))
    people = people.with_row_index("patient")

    def place(records: pl.LazyFrame) -> pl.LazyFrame:
        day = (pl.col("date") - pl.col("index_date")).dt.total_days()
        return (
            records.join(people.lazy(), on=PATIENT)
            .with_columns(window=(day / WINDOW_DAYS).floor().clip(ALWAYS).cast(pl.Int32))
            .filter(day >= -settings.history_days, pl.col("window") < pl.col("n_windows"))
        )

    coded = place(diagnoses.drop_nulls("clean_code"))
    if settings.hide_announcements:
        coded = label_records(coded, definitions, code_maps=code_maps).filter(pl.col("kind").fill_null(MCI) == MCI)
    coded = coded.select("patient", "window", pl.col("system").fill_null(OTHER), "clean_code")
    prescribed = place(medications).select("patient", "window", *DRUG)
    codes, drugs = pl.collect_all([coded.select(CODE).unique(), prescribed.select(DRUG).unique()], engine="streaming")

    phecodes = read_phecode_map(settings.phecode_map) if settings.phecode_map else None
    conditions = group_conditions(codes, code_maps, phecodes=phecodes, to_icd9=to_icd9)
    drugs = group_drugs(drugs, code_maps, atc_map=read_atc_map(settings.atc_map) if settings.atc_map else None)
    has_unidentified = settings.hide_announcements and drugs["announces"].has_nulls()
    if settings.hide_announcements:
        announcing = label_codes(codes, read_code_list(DATA / "announcing_codes.csv"))
        conditions, drugs = conditions.join(announcing, on=CODE, how="anti"), drugs.filter(~pl.col("announces"))
    traits = _list_traits(cohort)

    # Features travel as numbers until the end, which keeps tens of millions of rows small.
    meanings = pl.concat(table.select(MEANING) for table in (conditions, drugs, traits))
    meanings = meanings.sort(MEANING).unique("feature", keep="last", maintain_order=True).with_row_index("number")
    numbers = meanings.lazy().select("feature", "number")
    recorded = [
        coded.join(conditions.lazy().join(numbers, on="feature"), on=CODE),
        prescribed.join(drugs.lazy().join(numbers, on="feature"), on=DRUG, nulls_equal=True),
    ]
    # What came before MCI is a feature of its own, so that it cannot blur what appears after.
    shift = pl.when(pl.col("window") == ALWAYS).then(pl.col("number") + meanings.height).otherwise("number")
    parts = [*(part.with_columns(number=shift) for part in recorded), traits.lazy().join(numbers, on="feature")]
    earlier = meanings.with_columns(
        pl.col("number") + meanings.height, pl.col("feature") + " before", pl.col("description") + " (before MCI)"
    )
    meanings = pl.concat([meanings, earlier])
    cells = pl.concat(part.select("patient", "window", "number") for part in parts).unique().collect(engine="streaming")
    cells = cells.sort(pl.all())
    held = cells.group_by("number").agg(n_patients=pl.col("patient").n_unique())
    return Windows(
        people.select(PATIENT)[cells["patient"]].with_columns(
            cells["window"], meanings["feature"].gather(cells["number"])
        ),
        meanings.join(held, on="number").sort("feature").drop("number"),
        has_unidentified,
    )


def _list_traits(cohort: pl.DataFrame) -> pl.DataFrame:
    band = (pl.col("age") // 5 * 5).cast(pl.Int64).clip(upper_bound=90)
    age = pl.when(band == 90).then(pl.lit("90 or more")).otherwise(pl.format("{} to {}", band, band + 4))
    return (
        cohort.select(Age=age, Sex="sex", Race=pl.col("race").str.to_lowercase())
        .with_row_index("patient")
        .unpivot(index="patient")
        .drop_nulls()
        .select(
            "patient",
            window=pl.lit(ALWAYS, pl.Int32),
            feature=pl.format("{}:{}", "variable", "value"),
            description=pl.format("{} {}", "variable", "value"),
            vocabulary=pl.lit("demographics"),
        )
    )
