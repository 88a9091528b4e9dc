"""From each patient's features to categories, by rules that the training set alone decides."""

from itertools import pairwise

import numpy as np
import polars as pl

from adrd_assets.features.mca import fit_mca
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.features import CONDITION
from adrd_assets.settings.features import FeatureSettings

ONSET = "age_of_onset"
WHEN_MISSING = {"smoking": "non-smoker", "drinking": "not recorded"}
_CARRIED = ("role", "landmark_date")
_SMALL_SITE = 0.02


def fit_levels(train: pl.DataFrame, settings: FeatureSettings) -> pl.DataFrame:
    """The table `feature_levels`, from the training set's rows of `clinical_features`."""
    bands = _band_ages(train[ONSET].to_numpy())
    size, level = pl.col("n_patients"), pl.col("level")
    is_common = size >= max(settings.min_prevalence * train.height, settings.min_patients)
    commonest = level.sort_by(size, level).last().over("feature")
    return (
        _unpivot(train, bands)
        .group_by("feature", "level")
        .agg(n_patients=pl.len().cast(pl.Int64))
        .join(bands.with_columns(feature=pl.lit(ONSET)), on=["feature", "level"], how="left")
        .with_columns(counts_as=pl.when(is_common).then(level).otherwise(commonest))
        .with_columns(
            is_kept=(pl.col("counts_as").n_unique().over("feature") > 1)
            & ~pl.col("feature").is_in(find_unrecorded(train) if settings.drop_unrecorded_habits else [])
        )
        .sort("feature", "from_age", "level")
    )


def find_unrecorded(train: pl.DataFrame) -> list[str]:
    """The habits that some site records and another, large enough to become a cluster, never does."""
    sites = train.group_by("site").agg(pl.col(*WHEN_MISSING).is_not_null().any(), pl.len())
    large = sites.filter(pl.col("len") >= _SMALL_SITE * train.height)
    return [habit for habit in WHEN_MISSING if sites[habit].any() and not large[habit].all()]


def code_features(features: pl.DataFrame, levels: pl.DataFrame) -> pl.DataFrame:
    """Rows of `clinical_features`, anyone's, as one row per patient and kept `feature`, with its `level`."""
    kept = levels.filter("is_kept")
    commonest = kept.group_by("feature").agg(commonest=pl.col("counts_as").sort_by("n_patients", "level").last())
    return (
        _unpivot(features, levels.filter(feature=ONSET))
        .join(commonest, on="feature")
        .join(kept.select("feature", "level", "counts_as"), on=["feature", "level"], how="left")
        .with_columns(level=pl.coalesce("counts_as", "commonest"))
        .drop("counts_as", "commonest")
        .sort(*PATIENT, "feature")
    )


def to_categories(matrix: pl.DataFrame, levels: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """The patients, sorted, and their (patients, features) integer levels; -1 where a feature is missing."""
    codes = levels.filter("is_kept").select("feature", level="counts_as").unique().sort("feature", "level")
    codes = codes.with_columns(column=pl.col("feature").rle_id(), code=pl.int_range(pl.len()).over("feature"))
    patients = matrix.drop("feature", "level").unique(PATIENT).sort(PATIENT)
    cells = matrix.join(patients.select(PATIENT).with_row_index("row"), on=PATIENT).join(codes, on=["feature", "level"])
    categories = np.full((patients.height, codes["feature"].n_unique()), -1)
    categories[cells["row"].to_numpy(), cells["column"].to_numpy()] = cells["code"].to_numpy()
    return patients, categories


def measure_axes(categories: np.ndarray, *, axes: int, drop_noise: bool) -> pl.DataFrame:
    """The table `feature_axes`."""
    mca = fit_mca(categories, np.ones(len(categories)), axes=axes)
    values, kept = mca.eigenvalues, mca.count_kept(len(categories), drop_noise=drop_noise)
    numbers = np.arange(1, len(values) + 1)
    return pl.DataFrame(
        {"axis": numbers, "eigenvalue": values, "percent": 100 * values / values.sum(), "is_kept": numbers <= kept}
    )


def _band_ages(ages: np.ndarray) -> pl.DataFrame:
    """Quintiles cut at whole years, so that no bound is one patient's exact age."""
    years = np.floor(ages).astype(int)
    cuts = [int(cut) for cut in np.unique(np.quantile(ages, [0.2, 0.4, 0.6, 0.8]).round()) if cut <= years.max()]
    # A cut with nobody between it and the one below would make an empty band.
    cuts = [cut for below, cut in zip([0, *cuts], cuts, strict=False) if ((years >= below) & (years < cut)).any()]
    middle = [f"{low} to {high - 1}" if high - low > 1 else str(low) for low, high in pairwise(cuts)]
    names = [f"under {cuts[0]}", *middle, f"{cuts[-1]} or over"] if cuts else ["any"]
    return pl.DataFrame({"level": names, "from_age": [0.0, *map(float, cuts)]})


def _unpivot(features: pl.DataFrame, bands: pl.DataFrame) -> pl.DataFrame:
    bands = bands.sort("from_age")
    band = np.searchsorted(bands["from_age"].to_numpy()[1:], features[ONSET].to_numpy(), side="right")
    keys = [*PATIENT, *(name for name in _CARRIED if name in features.columns)]
    return features.select(
        *keys,
        "sex",
        bands["level"].gather(band).alias(ONSET),
        *(pl.col(habit).fill_null(level) for habit, level in WHEN_MISSING.items()),
        pl.col(CONDITION).replace_strict({True: "yes", False: "no"}, default="no").name.map(lambda name: name[4:]),
    ).unpivot(index=keys, variable_name="feature", value_name="level")
