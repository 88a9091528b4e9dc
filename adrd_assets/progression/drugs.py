"""Drugs as ATC level 3 classes or ingredients."""

from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from adrd_assets.errors import InputError
from adrd_assets.vocabulary.lists import read_list_file, refuse_rows

ATC, INGREDIENTS = "ATC level 3", "drug ingredients"
DRUG = ["system", "code", "name"]
DATA = Path(__file__).parent / "data"

_ATC_CODE = r"^[A-Z]\d\d[A-Z]"
_STRENGTH = r"\b\d[\d.,/-]*\s*(%|(mg|mcg|micrograms?|g|ml|meq|units?|unt|iu|hr|day|actuat)\b)"


@cache
def _lists() -> dict[str, Any]:
    return yaml.safe_load((DATA / "drugs.yaml").read_text(encoding="utf-8"))


def name_ingredient(name: pl.Expr) -> pl.Expr:
    """'24 HR Metformin hydrochloride 500 MG Oral Tablet' is metformin. A brand name stays as it is."""
    text = name.str.to_lowercase().str.replace_all(r"\(.*?\)|\[.*?\]", " ").str.strip_chars()
    text = text.str.replace(f"^{_STRENGTH}", "").str.replace(rf"{_STRENGTH}.*|\s[\d.]+\s+(\S+\s+)*(tab|cap).*", "")
    # The first word stays, since potassium chloride is no salt of something else.
    text = text.str.strip_chars().str.replace_all(rf"\s({'|'.join(_lists()['other_words'])})\b", "")
    return text.str.replace_all(r"\s+", " ").str.strip_chars(" ,-").replace("", None)


def read_atc_map(path: Path) -> pl.DataFrame:
    """`key` (a code or an ingredient), `atc` and `atc_name`."""
    table = read_list_file(path, ["atc"]).with_columns(pl.col("atc").str.to_uppercase())
    refuse_rows(path, table, "atc", ~pl.col("atc").str.contains(_ATC_CODE), "Give level 3 or finer, such as C10A")
    keys = [_bare(pl.col(name)) for name in ("code", "rxcui", "rxnorm", "ndc") if name in table.columns]
    keys += [name_ingredient(pl.col(name)) for name in ("name", "ingredient") if name in table.columns]
    if not keys:
        raise InputError(f"{path}: column 'code' is missing. An ATC map needs atc, and code or name.")
    title = pl.col("atc_name") if "atc_name" in table.columns else pl.lit(None, pl.String)
    return pl.concat(table.select("atc", key=key, atc_name=title) for key in keys).drop_nulls("key")


def _bare(code: pl.Expr) -> pl.Expr:
    return code.str.replace_all(r"[\s.-]", "").str.to_uppercase()


def group_drugs(drugs: pl.DataFrame, code_maps: pl.DataFrame, *, atc_map: pl.DataFrame | None) -> pl.DataFrame:
    """Each distinct drug's `feature`, `description`, `vocabulary`, and whether it `announces` dementia.

    `announces` is null for a bare code that nothing identifies.
    """
    drugs = drugs.select(DRUG).with_row_index("drug").with_columns(key=_bare(pl.col("code")))
    known = drugs.select("drug", "system", "key").join(
        code_maps.with_columns(key=_bare(pl.col("code"))), on=["system", "key"]
    )
    names = pl.concat([drugs.select("drug", "name"), known.select("drug", "name")]).drop_nulls()
    ingredients = _prefer(
        known.filter(target_system="INGREDIENT").select("drug", ingredient=name_ingredient(pl.col("target_name"))),
        names.select("drug", ingredient=name_ingredient(pl.col("name"))),
    )
    no_title = pl.lit(None, pl.String).alias("atc_name")
    sources = [
        known.filter(target_system="ATC").select("drug", atc="target_code", atc_name="target_name"),
        drugs.filter(pl.col("system").fill_null("ATC") == "ATC").select("drug", pl.col("key").alias("atc"), no_title),
    ]
    if atc_map is not None:
        keys = (drugs.select("drug", "key"), ingredients.select("drug", key="ingredient"))
        sources = [*(each.join(atc_map, on="key").select("drug", "atc", "atc_name") for each in keys), *sources]
    classes = _prefer(*(source.filter(pl.col("atc").str.contains(_ATC_CODE)) for source in sources))

    level3, ingredient = pl.col("atc").str.head(4), pl.col("ingredient")
    title = pl.when(pl.col("atc") == level3).then(" " + pl.col("atc_name")).otherwise(pl.lit("")).fill_null("")
    code = pl.concat_str(pl.col("system").fill_null("Drug code"), "key", separator=":")
    features = _prefer(
        classes.select("drug", feature="ATC:" + level3, description="ATC " + level3 + title, vocabulary=pl.lit(ATC)),
        ingredients.select(
            "drug", feature="Drug:" + ingredient, description=ingredient, vocabulary=pl.lit(INGREDIENTS)
        ),
        drugs.select("drug", feature=code, description=code, vocabulary=pl.lit(INGREDIENTS)),
    )
    listed = _lists()["announcing"]
    words = pl.concat([names, ingredients.rename({"ingredient": "name"})])
    signs = [
        words.select("drug", announces=pl.col("name").str.contains_any(listed["names"], ascii_case_insensitive=True)),
        classes.select("drug", announces=pl.col("atc").str.starts_with(listed["atc"])),
        drugs.filter(pl.col("key").is_in(listed["rxnorm"])).select("drug", announces=True),
    ]
    verdicts = pl.concat(signs).group_by("drug").agg(pl.col("announces").any())
    return drugs.join(features, on="drug").join(verdicts, on="drug", how="left").drop("drug", "key")


def _prefer(*answers: pl.DataFrame) -> pl.DataFrame:
    """For each drug, the rows of the first table that has an answer."""
    ranked = pl.concat(table.drop_nulls(table.columns[1]).with_columns(rank=i) for i, table in enumerate(answers))
    return ranked.filter(pl.col("rank") == pl.col("rank").min().over("drug")).drop("rank").unique()
