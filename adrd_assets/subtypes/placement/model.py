"""Every view's placers together, as JSON and safetensors."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

import numpy as np
import polars as pl
from safetensors.numpy import load, save

from adrd_assets.codes.histories import collect_histories
from adrd_assets.features.matrix import code_features
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.features import FeatureLevels
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.subtypes.placement.designs import design_codes, design_features
from adrd_assets.subtypes.placement.placer import Design, Placer

DESCRIPTION, ARRAYS = "model.json", "weights.safetensors"
PLACED = {
    "site": pl.String,
    "patient_id": pl.String,
    "view": pl.String,
    "method": pl.String,
    "cluster": pl.Int64,
    "confidence": pl.Float64,
    "fits_none": pl.Boolean,
    "is_headline": pl.Boolean,
}


@dataclass
class Model:
    placers: dict[tuple[str, str], Placer] = field(default_factory=dict)
    """By view and method."""
    headlines: dict[str, str] = field(default_factory=dict)
    terms: dict[str, list[str]] = field(default_factory=dict)
    """By view, for codes and features."""
    every_record: bool = False
    """Whether a code counts each time it is recorded."""
    levels: list[dict[str, Any]] = field(default_factory=list)
    """Rows of `feature_levels`, with ranks for counts."""
    note_centre: np.ndarray = field(default_factory=lambda: np.empty(0))
    templates: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    """Hashes of template phrases that many notes hold."""

    def has(self, view: str) -> bool:
        return view in self.terms or (view == "notes" and bool(self.note_centre.size))

    def place_codes(self, patients: pl.DataFrame, patient_codes: pl.DataFrame) -> pl.DataFrame:
        histories = collect_histories(patient_codes, patients.sort(PATIENT))
        design = design_codes(histories, self.terms["icd"], every_record=self.every_record)
        return self._place("icd", histories.patients, design)

    def place_notes(self, note_vectors: pl.DataFrame) -> pl.DataFrame:
        return self._place("notes", note_vectors, to_matrix(note_vectors) - self.note_centre)

    def place_features(self, matrix: pl.DataFrame) -> pl.DataFrame:
        patients = matrix.select(PATIENT).unique().sort(PATIENT)
        return self._place("features", patients, design_features(matrix, patients, self.terms["features"]))

    def code_features(self, clinical_features: pl.DataFrame) -> pl.DataFrame:
        return code_features(clinical_features, pl.DataFrame(self.levels, schema=FeatureLevels.polars_schema()))

    def _place(self, view: str, patients: pl.DataFrame, design: Design) -> pl.DataFrame:
        tables = [pl.DataFrame(schema=PLACED)]
        for (own, method), placer in self.placers.items():
            if own == view and patients.height:
                placed = patients.select(PATIENT).with_columns(
                    **placer.place(design)._asdict(),
                    view=pl.lit(view),
                    method=pl.lit(method),
                    is_headline=self.headlines.get(view) == method,
                )
                tables.append(placed.select(*PLACED))
        return pl.concat(tables)

    def to_files(self) -> dict[str, bytes]:
        arrays = {"note_centre": self.note_centre, "templates": self.templates}
        for (view, method), placer in self.placers.items():
            arrays |= {f"{view}.{method}.{name}": array for name, array in asdict(placer).items()}
        plain = {name: getattr(self, name) for name in ("headlines", "terms", "every_record", "levels")}
        return {
            DESCRIPTION: json.dumps({"clusterings": list(self.placers)} | plain, indent=1).encode(),
            ARRAYS: save({name: np.ascontiguousarray(array) for name, array in arrays.items()}),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        plain, arrays = json.loads(files[DESCRIPTION]), load(files[ARRAYS])
        placers = {
            (view, method): Placer(*(arrays[f"{view}.{method}.{part.name}"] for part in fields(Placer)))
            for view, method in plain.pop("clusterings")
        }
        return cls(placers, **plain, note_centre=arrays["note_centre"], templates=arrays["templates"])
