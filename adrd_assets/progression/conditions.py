"""Diagnosis codes as Phecodes or ICD categories."""

from pathlib import Path

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.vocabulary.codes import CODE, OTHER, clean_code, code_key, infer_system, with_prefixes
from adrd_assets.vocabulary.crosswalk import TARGET, site_targets, translate
from adrd_assets.vocabulary.descriptions import describe
from adrd_assets.vocabulary.lists import read_list_file, refuse_rows

PHECODES, CATEGORIES = "Phecodes", "ICD categories"
_CODE_COLUMNS = {"icd": None, "code": None, "icd9": "9", "icd9cm": "9", "icd10cm": "10", "icd10": "10"}


def read_phecode_map(path: Path) -> pl.DataFrame:
    """`system`, `prefix`, `feature` and `description`, from the PheWAS Catalog's files or phetk's."""
    table = read_list_file(path, ["phecode"])
    icd = next((name for name in _CODE_COLUMNS if name in table.columns), None)
    if icd is None:
        raise InputError(f"{path}: column 'ICD' is missing. A Phecode map needs ICD and phecode.")

    def first_of(*names: str) -> list[pl.Expr]:
        return [pl.col(name) for name in names if name in table.columns]

    stated = pl.coalesce(*first_of("flag", "vocabulary_id", "system"), pl.lit(_CODE_COLUMNS[icd], pl.String))
    refuse_rows(path, table, icd, pl.col(icd).is_null(), "Fill it in")
    table = table.with_columns(system=infer_system(pl.col(icd), stated, pl.lit(None, pl.Date)))
    entries = table.select(
        "system",
        prefix=clean_code(pl.col(icd), pl.col("system")),
        feature="Phecode:" + pl.col("phecode"),
        description=pl.coalesce(
            *first_of("phecode_string", "phecodestring", "phenotype"), "Phecode " + pl.col("phecode")
        ),
    ).drop_nulls()
    if entries.is_empty():
        raise InputError(f"{path}: column '{icd}' holds no ICD code. Give each code's version, 9 or 10, in 'flag'.")
    return entries.unique()


def group_conditions(
    codes: pl.DataFrame, code_maps: pl.DataFrame, *, phecodes: pl.DataFrame | None, to_icd9: bool
) -> pl.DataFrame:
    """Each distinct code's `feature`, `description` and `vocabulary`. A code with no Phecode keeps its category."""
    if phecodes is None:
        return _categorise(codes, code_maps, to_icd9)
    as_icd = codes.join(site_targets(code_maps), on=CODE, how="left").select(
        source=pl.struct(CODE),
        system=pl.coalesce("target_system", "system"),
        clean_code=pl.coalesce("target_code", "clean_code"),
    )
    # A code newer than the map takes its nearest parent's Phecodes.
    mapped = (
        with_prefixes(as_icd, shortest=3)
        .join(phecodes, on=["system", "prefix"])
        .filter(pl.col("prefix_length") == pl.col("prefix_length").max().over(CODE))
        .select(pl.col("source").struct.unnest(), "feature", "description", vocabulary=pl.lit(PHECODES))
    )
    return pl.concat([mapped, _categorise(codes.join(mapped, on=CODE, how="anti"), code_maps, to_icd9)])


def _categorise(codes: pl.DataFrame, code_maps: pl.DataFrame, to_icd9: bool) -> pl.DataFrame:
    own = codes.with_columns(target_system="system", target_code="clean_code")
    system, code = map(pl.col, TARGET)
    # ICD-9's symptom and V categories are ragbags (780 holds insomnia, fever and amnesia), so they keep a digit more.
    category = (
        pl.when(system.is_in(["SNOMED", OTHER]))
        .then(code)
        .when((system == "ICD9CM") & code.str.contains(r"^(7[89]|V|E)"))
        .then(code.str.head(4))
        .otherwise(code.str.head(3))
    )
    grouped = (translate(codes, code_maps) if to_icd9 else own).select(*CODE, feature=code_key(category, system))
    return grouped.with_columns(
        description=describe(grouped["feature"], code_maps=code_maps), vocabulary=pl.lit(CATEGORIES)
    )
