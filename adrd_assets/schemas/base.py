"""What every table's model shares."""

import re
from collections.abc import Mapping
from typing import Any

import pandera.polars as pa
import polars as pl

PATIENT = ["site", "patient_id"]
VECTOR, VECTOR_LABEL = r"^v\d+$", "v0, v1, ..."


def column(description: str, **rules: Any) -> Any:
    """A column that is never null."""
    return pa.Field(description=description, **rules)


def optional(description: str, **rules: Any) -> Any:
    """A column that may be null."""
    return pa.Field(description=description, nullable=True, **rules)


class Table(pa.DataFrameModel):
    """`IcdEmbeddings` types the asset `icd_embeddings`, and its docstring is that asset's description."""

    class Config:
        strict = True

    @classmethod
    def table_name(cls) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def specs(cls) -> dict[str, pa.Column]:
        """The columns in their stored order: the patient first, vectors last."""
        columns = cls.to_schema().columns.items()
        return dict(sorted(columns, key=lambda item: (item[1].regex, item[0] != "site", item[0] != "patient_id")))

    @classmethod
    def labelled_specs(cls) -> dict[str, pa.Column]:
        """By the names that people are shown."""
        return {VECTOR_LABEL if spec.regex else name: spec for name, spec in cls.specs().items()}

    @classmethod
    def polars_schema(cls) -> dict[str, pl.DataType]:
        """The fixed columns' types; vector columns are not among them."""
        return {name: spec.dtype.type for name, spec in cls.specs().items() if not spec.regex}

    @classmethod
    def blank(cls) -> pl.DataFrame:
        return pl.DataFrame(schema=cls.polars_schema())


class SiteTable(Table):
    site: str = column("The site's folder name in the inbox")


class PatientTable(SiteTable):
    """Rows that belong to one patient. `adrd audit --patient` searches every such table."""

    patient_id: str = column("The patient's id at that site")


class Vectors(Table):
    """Adds the columns v0, v1, ... to a model."""

    vector: pl.Float32 = column("One coordinate", alias=VECTOR, regex=True, required=False)


class Weights(Table):
    """A fitted model. It stays in the study's store; only its hash goes to MLflow."""

    part: str = column("Which piece of the model this is")
    data: pl.Binary = column("The piece, as safetensors or JSON bytes; never a pickle")

    @staticmethod
    def from_parts(parts: Mapping[str, bytes]) -> pl.DataFrame:
        return pl.DataFrame({"part": list(parts), "data": list(parts.values())})

    @staticmethod
    def to_parts(table: pl.DataFrame) -> dict[str, bytes]:
        return dict(table.select("part", "data").iter_rows())
