"""Places patients from their records, up to a day if need be. The landmark and `adrd assign` both come through here."""

from collections.abc import Callable

import polars as pl

from adrd_assets.cohorts import subtype
from adrd_assets.cohorts.patient_codes import count_codes
from adrd_assets.notes.embedding import Encode, embed_notes
from adrd_assets.schemas.base import PATIENT, VECTOR
from adrd_assets.settings.cohort import CohortSettings
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.subtypes.placement.model import PLACED, Model
from adrd_assets.vocabulary.dementia import load_definitions


def place_by_codes(
    model: Model,
    people: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    code_maps: pl.DataFrame,
    vocabulary: VocabularySettings,
    *,
    until: str | None = None,
) -> pl.DataFrame:
    """`until` names a date column of `people`; later records are left out."""
    if not model.has("icd") or people.is_empty():
        return pl.DataFrame(schema=PLACED)
    definitions = load_definitions(vocabulary)
    counted = count_codes(diagnoses, people, definitions, code_maps=code_maps, to_icd9=vocabulary.to_icd9, until=until)
    return model.place_codes(people, counted.patient_codes)


def choose_notes(
    people: pl.DataFrame, notes: pl.LazyFrame, settings: CohortSettings, *, until: str | None = None
) -> pl.DataFrame:
    """Each patient's latest note that is long enough, whichever visit it is from."""
    if until:
        days = people.lazy().select(*PATIENT, last_day=until)
        notes = notes.join(days, on=PATIENT).filter(pl.col("date") <= pl.col("last_day"))
    any_visit = settings.model_copy(update={"at_latest_visit": False})
    return subtype.choose_notes(notes, pl.LazyFrame(), people.with_columns(last_visit=None), any_visit).sort(PATIENT)


def place_by_notes(
    model: Model,
    chosen: pl.DataFrame,
    notes: pl.LazyFrame,
    open_encoder: Callable[[], Encode],
    settings: NoteSettings,
    *,
    embedded: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """`embedded` has vectors that are already known, with their `note_id`. The encoder is opened only for others."""
    if not model.has("notes") or chosen.is_empty():
        return pl.DataFrame(schema=PLACED)
    keys, vectors = [*PATIENT, "note_id"], []
    if embedded is not None and embedded.height:
        vectors.append(embedded.join(chosen, on=keys, how="semi"))
        chosen = chosen.join(embedded, on=keys, how="anti")
    if chosen.height:
        fresh = embed_notes(chosen, notes, open_encoder(), settings=settings, known_templates=model.templates.tolist())
        vectors += [fresh.table] if fresh else []
    return model.place_notes(pl.concat(table.select(*PATIENT, pl.col(VECTOR)) for table in vectors).sort(PATIENT))
