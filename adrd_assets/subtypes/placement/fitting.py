"""Teaches a model the study's clusters, a view at a time."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from adrd_assets.codes.hierarchy import find_terms
from adrd_assets.codes.histories import collect_histories
from adrd_assets.features.matrix import ONSET
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.subtypes.placement.designs import (
    choose_code_terms,
    choose_feature_terms,
    design_codes,
    design_features,
    link_terms,
)
from adrd_assets.subtypes.placement.model import Model
from adrd_assets.subtypes.placement.placer import Design, fit_placer


class Teacher:
    """A cluster, code or category that fewer than `min_cell` patients share is left out of the model."""

    def __init__(self, clusters: pl.DataFrame, *, min_cell: int, seed: int) -> None:
        by = ["view", "method"]
        large = clusters.filter(pl.len().over(*by, "cluster") >= min_cell)
        self.clusters = large.filter(pl.col("cluster").n_unique().over(by) > 1).sort(*by, *PATIENT)
        self.min_cell, self.seed, self.model = min_cell, seed, Model()

    def teach_codes(self, patient_codes: pl.DataFrame, code_vectors: pl.DataFrame, *, every_record: bool) -> None:
        if (patients := self._list_patients("icd")).is_empty():
            return
        histories = collect_histories(patient_codes, patients)
        terms = self.model.terms["icd"] = choose_code_terms(histories, self.min_cell)
        self.model.every_record, vectors = every_record, None
        if every_record:
            own = to_matrix(code_vectors)[find_terms(histories.codes, code_vectors["code"].to_list())]
            members, records = link_terms(histories.codes, terms).T, histories.counts.sum(axis=0)
            vectors = members @ (own * records[:, None]) / np.maximum(members @ records, 1)[:, None]
            vectors[-1] = 0
        self._teach("icd", patients, design_codes(histories, terms, every_record=every_record), vectors)

    def teach_notes(self, note_embeddings: pl.DataFrame, alignment: Mapping[str, np.ndarray]) -> None:
        if (patients := self._list_patients("notes")).is_empty():
            return
        self.model.note_centre, self.model.templates = alignment["centre"], alignment["templates"]
        vectors = to_matrix(patients.join(note_embeddings, on=PATIENT, maintain_order="left"))
        self._teach("notes", patients, vectors - alignment["centre"], alignment["matrix"])

    def teach_features(self, feature_matrix: pl.DataFrame, feature_levels: pl.DataFrame) -> None:
        if (patients := self._list_patients("features")).is_empty():
            return
        matrix = feature_matrix.join(patients, on=PATIENT, how="semi")
        terms = self.model.terms["features"] = choose_feature_terms(matrix, self.min_cell)
        size, feature = pl.col("n_patients"), pl.col("feature")
        is_used = feature.is_in([term.rpartition(": ")[0] for term in terms]) & (pl.col("level") == pl.col("counts_as"))
        levels = feature_levels.filter(is_used | (feature == ONSET)).with_columns(size.rank("dense").over("feature"))
        self.model.levels = levels.to_dicts()
        self._teach("features", patients, design_features(matrix, patients, terms), None)

    def _list_patients(self, view: str) -> pl.DataFrame:
        return self.clusters.filter(view=view).select(PATIENT).unique().sort(PATIENT)

    def _teach(self, view: str, patients: pl.DataFrame, design: Design, vectors: np.ndarray | None) -> None:
        own = self.clusters.filter(view=view).join(patients.with_row_index("row"), on=PATIENT, maintain_order="left")
        for (method, is_headline), rows in own.group_by("method", "is_headline", maintain_order=True):
            taught, numbers = design[rows["row"].to_numpy()], rows["cluster"].to_numpy()
            self.model.placers[view, str(method)] = fit_placer(taught, numbers, vectors=vectors, seed=self.seed)
            if is_headline:
                self.model.headlines[view] = str(method)
