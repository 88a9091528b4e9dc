"""The tables `code_vectors` and `icd_embeddings`."""

import numpy as np
import polars as pl

from adrd_assets.codes.conditions import merge_codes, name_conditions
from adrd_assets.codes.hierarchy import find_terms
from adrd_assets.codes.histories import Histories, collect_histories
from adrd_assets.codes.vectors import Pooling, embed_patients, fit_vectors
from adrd_assets.codes.word2vec import read_word2vec
from adrd_assets.errors import InputError
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix, with_vectors
from adrd_assets.settings.codes import CodeSettings


def read_given(codes: list[str], settings: CodeSettings) -> np.ndarray | None:
    """These codes' vectors in the user's file, if one is named. A code that it lacks takes its group's mean."""
    if settings.vectors is None:
        return None
    book = read_word2vec(settings.vectors)
    if (find_terms(codes, book.terms) < 0).all():
        raise InputError(
            f"codes.vectors: {settings.vectors.name} has none of the cohort's codes. "
            "Name a file for the same code system, or remove the key to learn vectors from the study."
        )
    return book.look_up(codes)


def fit_code_vectors(patient_codes: pl.DataFrame, settings: CodeSettings) -> pl.DataFrame:
    recorded = collect_histories(patient_codes)
    conditions = name_conditions(recorded) if settings.pooling == "profile" else recorded.codes
    histories = merge_codes(recorded, conditions)
    vectors = fit_vectors(histories, pooling=settings.pooling, given=read_given(histories.codes, settings))
    keys = pl.DataFrame({"code": recorded.codes, "condition": conditions})
    return with_vectors(keys, vectors[find_terms(conditions, histories.codes)])


def collect_conditions(patient_codes: pl.DataFrame, code_vectors: pl.DataFrame, patients: pl.DataFrame) -> Histories:
    """These patients' histories, with each code counted as its condition."""
    renamed = patient_codes.join(code_vectors.select("code", "condition"), on="code").with_columns(code="condition")
    return collect_histories(renamed, patients)


def embed_cohort(
    cohort: pl.DataFrame, patient_codes: pl.DataFrame, code_vectors: pl.DataFrame, pooling: Pooling
) -> pl.DataFrame:
    histories = collect_conditions(patient_codes, code_vectors, cohort.sort(PATIENT))
    vectors = to_matrix(code_vectors)[find_terms(histories.codes, code_vectors["code"].to_list())]
    return with_vectors(histories.patients, embed_patients(histories, vectors, pooling=pooling))
