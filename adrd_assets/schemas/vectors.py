"""Between the columns v0, v1, ... of a table and a matrix."""

import numpy as np
import polars as pl

from adrd_assets.schemas.base import VECTOR


def to_matrix(table: pl.DataFrame) -> np.ndarray:
    columns = table.select(pl.col(VECTOR))
    return columns.to_numpy(order="c") if columns.width else np.empty((table.height, 0), np.float32)


def with_vectors(keys: pl.DataFrame, matrix: np.ndarray) -> pl.DataFrame:
    return keys.hstack(pl.DataFrame({f"v{i}": values for i, values in enumerate(matrix.astype(np.float32).T)}))
