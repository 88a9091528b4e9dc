"""What a code means, in words."""

from functools import cache

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.vocabulary.codes import CODE, OTHER, split_key, with_prefixes
from adrd_assets.vocabulary.lists import DATA


@cache
def read_descriptions() -> pl.DataFrame:
    """`system`, `clean_code` and `description` of every ICD-9-CM and ICD-10-CM code."""
    return pl.read_csv(DATA / "descriptions.csv.gz", infer_schema=False)


def site_names(code_maps: pl.DataFrame) -> pl.DataFrame:
    """One `name` per code from the sites' vocabulary tables."""
    return code_maps.group_by("system", clean_code="code").agg(pl.col("name").min()).drop_nulls("name")


def _recorded_names(diagnoses: pl.LazyFrame, codes: pl.DataFrame, min_patients: int) -> pl.DataFrame:
    # A recorded name is free text: one that few patients share could identify them.
    return (
        diagnoses.drop_nulls("name")
        .with_columns(pl.col("system").fill_null(OTHER))
        .join(codes.lazy(), on=CODE, how="semi")
        .group_by(*CODE, "name")
        .agg(n=pl.struct(PATIENT).n_unique())
        .filter(pl.col("n") >= min_patients)
        .sort("n", "name", descending=[True, False])
        .select(*CODE, description="name")
        .collect()
    )


def _relatives_titles(codes: pl.DataFrame) -> pl.DataFrame:
    """The nearest parent's title; for an ICD-9 category, which CMS gives no title, its vaguest member's."""
    titles = read_descriptions()
    parents = with_prefixes(codes, shortest=3).join(titles.rename({"clean_code": "prefix"}), on=["system", "prefix"])
    members = with_prefixes(titles.filter(pl.col("system") == "ICD9CM"), shortest=3)
    members = members.sort(~pl.col("clean_code").str.contains(r"^.{3}9$"), "clean_code")
    return pl.concat(
        [
            parents.sort("prefix_length", descending=True).select(*CODE, "description"),
            members.select("system", clean_code="prefix", description=pl.col("description") + " (or a related code)"),
        ]
    )


def describe(
    keys: pl.Series,
    *,
    code_maps: pl.DataFrame | None = None,
    diagnoses: pl.LazyFrame | None = None,
    min_patients: int = 1,
) -> pl.Series:
    """A description for each 'SYSTEM:code', in order.

    The official title, else the name in `code_maps`, else the commonest name in `diagnoses` that `min_patients`
    share, else a relative's title, else the key itself.
    """
    table = pl.DataFrame({"key": keys.cast(pl.String)}).with_columns(split_key(pl.col("key")))
    sources = [lambda _: read_descriptions()]
    if code_maps is not None:
        sources.append(lambda _: site_names(code_maps).rename({"name": "description"}))
    if diagnoses is not None:
        sources.append(lambda codes: _recorded_names(diagnoses, codes, min_patients))

    table = table.with_columns(found=pl.lit(None, pl.String))
    for source in (*sources, _relatives_titles):
        missing = table.filter(pl.col("found").is_null()).select(CODE).unique()
        if missing.is_empty():
            break
        names = source(missing).join(missing, on=CODE, how="semi", maintain_order="left").unique(CODE, keep="first")
        table = table.join(names, on=CODE, how="left", maintain_order="left")
        table = table.with_columns(found=pl.coalesce("found", "description")).drop("description")
    return table.select(description=pl.coalesce("found", "key")).to_series()
