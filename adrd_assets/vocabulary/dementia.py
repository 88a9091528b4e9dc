"""Which records say dementia or mild cognitive impairment, and of which kind."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from adrd_assets.errors import InputError
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.canonical import CodeMaps
from adrd_assets.schemas.cohort import DIAGNOSES
from adrd_assets.settings.vocabulary import VocabularySettings
from adrd_assets.vocabulary.codes import CODE
from adrd_assets.vocabulary.crosswalk import site_targets
from adrd_assets.vocabulary.descriptions import site_names
from adrd_assets.vocabulary.lists import DATA, label_codes, read_code_list, read_list_file

MCI, UNSPECIFIED, NONE, IGNORE = "MCI", "unspecified", "none", "ignore"
CATEGORIES = {
    **{name: name for name in DIAGNOSES},
    "PDD": "LBD",
    **dict.fromkeys(("PPA", "PCA", "PSP", "CBD", "mixed"), "other"),
}
"""Each kind of dementia that the lists tell apart, and its category in `cohort`."""


class Definitions(NamedTuple):
    codes: pl.DataFrame
    names: list[tuple[str, str]]
    """Label and regular expression, in the order in which they are tried."""


def _read_names(path: Path) -> list[tuple[str, str]]:
    table = read_list_file(path, ["label", "pattern"], labels=[*CATEGORIES, MCI, NONE, IGNORE])
    for row, pattern in table.select("row", "pattern").iter_rows():
        try:
            pl.Series([""]).str.contains(pattern)
        except pl.exceptions.PolarsError:
            raise InputError(f"{path}: column 'pattern', row {row} is no regular expression. Correct it.") from None
    return [(label, f"(?i){pattern}") for label, pattern in table.select("label", "pattern").iter_rows()]


def load_definitions(settings: VocabularySettings) -> Definitions:
    """The shipped lists, overridden by the user's."""
    code_files, name_files = [DATA / "dementia_codes.csv"], [DATA / "dementia_names.csv"]
    if settings.dementia_codes:
        code_files = [*([] if settings.replace_lists else code_files), settings.dementia_codes]
    codes = pl.concat(
        read_code_list(path, labels=[*CATEGORIES, MCI, NONE]).with_columns(priority=pl.lit(priority))
        for priority, path in enumerate(code_files)
    )
    names = _read_names(*name_files)
    if settings.dementia_names:
        # The user's names come after the cues, so that "family history of" still voids them.
        cues = [rule for rule in names if rule[0] == IGNORE]
        rest = [] if settings.replace_lists else [rule for rule in names if rule[0] != IGNORE]
        names = cues + _read_names(settings.dementia_names) + rest
    return Definitions(codes, names)


def label_names(names: pl.Series, definitions: Definitions) -> pl.Series:
    """The kind that each diagnosis name states; null where it states none."""
    text = pl.col("name").str.replace_all(r"[’`]", "'").str.replace_all(r"\s+", " ").str.strip_chars()
    table = pl.DataFrame({"name": names.cast(pl.String)}).select(text=text, kind=pl.lit(None, pl.String))
    for label, pattern in definitions.names:
        if label == IGNORE:
            table = table.with_columns(pl.col("text").str.replace_all(pattern, "; ").str.strip_chars(" ;,("))
        else:
            found = pl.when(pl.col("text").str.contains(pattern)).then(pl.lit(label))
            table = table.with_columns(kind=pl.coalesce("kind", found))
    return table["kind"].replace(NONE, None)


def label_listed_codes(codes: pl.DataFrame, definitions: Definitions) -> pl.DataFrame:
    """`label` and `before` for each distinct code on the list. The user's entry wins, then the longest."""
    return (
        pl.concat(
            label_codes(codes, part) for part in definitions.codes.partition_by("priority") or [definitions.codes]
        )
        .sort(*CODE, "priority", "prefix_length", "label")
        .unique(CODE, keep="last", maintain_order=True)
        .select(*CODE, "label", "before")
    )


def _label_site_codes(code_maps: pl.DataFrame, definitions: Definitions) -> pl.DataFrame:
    """`by_site`: the kind that a code's name in the site's vocabulary states, else the one all its ICD codes share."""
    named = site_names(code_maps)
    named = named.select(*CODE, by_site=label_names(named["name"], definitions))
    targets = site_targets(code_maps).select(source=pl.struct(CODE), system="target_system", clean_code="target_code")
    mapped = (
        targets.join(label_listed_codes(targets, definitions).filter(pl.col("before").is_null()), on=CODE, how="left")
        .group_by("source")
        .agg(by_site=pl.when(pl.col("label").n_unique() == 1).then(pl.col("label").first()))
        .unnest("source")
    )
    return pl.concat([named, mapped]).filter(pl.col("by_site") != NONE).unique(CODE, keep="first")


def label_records(
    diagnoses: pl.LazyFrame, definitions: Definitions, *, code_maps: pl.DataFrame | None = None
) -> pl.LazyFrame:
    """Every row of `diagnoses`, with its `kind`: a key of CATEGORIES, MCI, or null.

    A specific dementia beats an unspecified one, which beats MCI. Between two specific ones the name beats the code,
    since G31.09 is also how primary progressive aphasia is billed.
    """
    codes, names = pl.collect_all(
        [diagnoses.select(CODE).unique(), diagnoses.select("name").drop_nulls().unique()], engine="streaming"
    )
    names = names.with_columns(by_name=label_names(names["name"], definitions)).drop_nulls("by_name")
    by_site = _label_site_codes(CodeMaps.blank() if code_maps is None else code_maps, definitions)
    codes = label_listed_codes(codes, definitions).join(by_site, on=CODE, how="full", coalesce=True)

    in_force = pl.col("before").is_null() | (pl.col("date") < pl.col("before"))
    by_code = pl.coalesce(pl.when(in_force).then("label"), "by_site")
    tiers = ([kind for kind in CATEGORIES if kind != UNSPECIFIED], [UNSPECIFIED], [MCI])
    kind = pl.coalesce(pl.when(said.is_in(tier)).then(said) for tier in tiers for said in (pl.col("by_name"), by_code))
    return (
        diagnoses.join(codes.lazy(), on=CODE, how="left")
        .join(names.lazy(), on="name", how="left")
        .with_columns(kind=pl.when(by_code.ne_missing(NONE)).then(kind))
        .drop("label", "before", "by_site", "by_name")
    )


def gather_diagnoses(diagnoses: pl.LazyFrame, encounters: pl.LazyFrame | None = None) -> pl.LazyFrame:
    """The diagnoses, and the visits' diagnosis names as rows without a code."""
    records = diagnoses.select(*PATIENT, "date", *CODE, "name")
    if encounters is None:
        return records
    named = encounters.select(*PATIENT, "date", name="diagnosis_name").drop_nulls("name")
    return pl.concat([records, named], how="diagonal")


def find_cognitive_diagnoses(
    diagnoses: pl.LazyFrame,
    definitions: Definitions,
    *,
    encounters: pl.LazyFrame | None = None,
    code_maps: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """One row per patient, `date` and `kind` of dementia or MCI. `diagnosis` is the kind's category; null for MCI."""
    records = gather_diagnoses(diagnoses, encounters)
    found = label_records(records, definitions, code_maps=code_maps).select(*PATIENT, "date", "kind")
    table = found.drop_nulls("kind").unique().collect(engine="streaming").sort(pl.all())
    return table.with_columns(diagnosis=pl.col("kind").replace_strict(CATEGORIES, default=None, return_dtype=pl.String))
