"""Places every dementia patient of a new extract in a frozen model's clusters."""

from collections.abc import Callable, Mapping

import polars as pl

from adrd_assets.cohorts.records import find_dementia
from adrd_assets.features.derivation import derive_features
from adrd_assets.notes.embedding import Encode
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.clusters import CLUSTERING, VIEWS
from adrd_assets.subtypes.placement.frozen import Frozen
from adrd_assets.subtypes.placement.records import choose_notes, place_by_codes, place_by_notes
from adrd_assets.vocabulary.dementia import load_definitions


def place_newcomers(
    frozen: Frozen, tables: Mapping[str, pl.LazyFrame], open_encoder: Callable[[], Encode]
) -> pl.DataFrame:
    """A row per patient and clustering, from one site's canonical `tables`.

    The cohort's limits on age and visits do not apply. Notes need a note that is long enough, and the clinical
    features, which were fitted to Alzheimer's disease, need that or unspecified dementia.
    """
    model, settings = frozen.model, frozen.settings
    patients, code_maps, diagnoses = tables["patients"].collect(), tables["code_maps"].collect(), tables["diagnoses"]
    dementia = find_dementia(diagnoses, tables["encounters"], code_maps, load_definitions(settings.vocabulary))
    people = patients.select(PATIENT).join(dementia, on=PATIENT, how="semi")

    placed = [place_by_codes(model, people, diagnoses, code_maps, settings.vocabulary)]
    if model.has("notes"):
        chosen = choose_notes(people, tables["notes"], settings.cohort)
        placed.append(place_by_notes(model, chosen, tables["notes"], open_encoder, settings.notes))
    if model.has("features") and people.height:
        months = settings.outcomes.landmark_months
        whole, _ = derive_features(
            patients, dementia, diagnoses, code_maps, settings=settings.features, landmark_months=months
        )
        eligible = whole.filter(pl.col("diagnosis") != "other", pl.col("age_of_onset").is_not_null())
        placed.append(model.place_features(model.code_features(eligible)))
    return (
        pl.concat(placed)
        .join(frozen.clusters, on=[*CLUSTERING, "cluster"], how="left")
        .with_columns(pl.col("confidence").round(3))
        .sort(*PATIENT, pl.col("view").cast(pl.Enum(VIEWS)), ~pl.col("is_headline"), "method")
    )
