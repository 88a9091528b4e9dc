"""`code_maps`: names and mappings of the codes that a site uses, from OMOP's vocabulary tables."""

from collections.abc import Sequence

import polars as pl

from adrd_assets.extracts.formats.omop import DIAGNOSIS_VOCABULARIES, DRUG_VOCABULARIES
from adrd_assets.extracts.sources.base import Sheet
from adrd_assets.extracts.values import tidy
from adrd_assets.schemas.canonical import CodeMaps
from adrd_assets.vocabulary.codes import ICD, clean_code

COLUMNS = {
    "concept": ("concept_id", "concept_name", "vocabulary_id", "concept_class_id", "concept_code"),
    "concept_relationship": ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason"),
    "concept_ancestor": ("ancestor_concept_id", "descendant_concept_id"),
}
_SYSTEM = pl.col("vocabulary_id").replace_strict(DIAGNOSIS_VOCABULARIES | DRUG_VOCABULARIES, default=None)


def build_code_maps(sheets: dict[str, list[Sheet]], used: pl.DataFrame) -> pl.DataFrame:
    """`used` has the `system` and `code` of the site's diagnoses (clean) and drugs."""
    code = clean_code(pl.col("concept_code"), _SYSTEM)
    is_target = _SYSTEM.is_in(ICD) | pl.col("concept_class_id").is_in(["Ingredient", "ATC 3rd"])
    concepts = _select(sheets, "concept", code.is_in(used["code"].implode()) | is_target)
    concepts = concepts.select(id="concept_id", name="concept_name", kind="concept_class_id", system=_SYSTEM, code=code)
    own = concepts.join(used, ["system", "code"], "semi")
    is_valid = (pl.col("relationship_id") == "Maps to") & pl.col("invalid_reason").is_null()
    is_near = pl.col("concept_id_1").is_in(
        pl.concat([own["id"], concepts.filter(is_icd := pl.col("system").is_in(ICD))["id"]]).implode()
    )
    maps = _select(sheets, "concept_relationship", is_valid & is_near).select(
        id="concept_id_1", standard="concept_id_2"
    )
    standards = pl.concat([own.select("id", standard="id"), maps.join(own, "id", "semi")]).unique()
    targets = concepts.select(target="id", kind="kind", target_system="system", target_code="code", target_name="name")
    links = pl.concat([_to_icd(own.filter(~is_icd), standards, maps, targets), _to_classes(sheets, standards, targets)])
    return own.join(links, "id", "left").select(CodeMaps.blank().drop("site").columns).unique().sort(pl.all())


def _to_icd(own: pl.DataFrame, standards: pl.DataFrame, maps: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """Many ICD codes map to one SNOMED concept. The way back is the one that adds least to its meaning."""
    single = maps.filter(pl.col("id").is_unique()).rename({"id": "target"})
    options = (
        own.join(standards, "id")
        .join(single, "standard")
        .join(targets.filter(pl.col("target_system").is_in(ICD)), "target")
    )
    name = pl.col("target_name").str.to_lowercase()
    ranked = options.sort(
        name != pl.col("name").str.to_lowercase(),
        ~name.str.contains("unspecified"),
        name.str.len_chars(),
        "target_code",
    )
    return ranked.unique(["id", "target_system"], keep="first").select(
        "id", "target_system", "target_code", "target_name"
    )


def _to_classes(sheets: dict[str, list[Sheet]], standards: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """Each drug's ingredients and ATC level 3 classes."""
    is_used = pl.col("descendant_concept_id").is_in(standards["standard"].implode())
    above = _select(sheets, "concept_ancestor", is_used).select(
        standard="descendant_concept_id", target="ancestor_concept_id"
    )
    above = pl.concat([above, standards.select("standard", target="standard")])
    system = pl.col("kind").replace_strict({"Ingredient": "INGREDIENT", "ATC 3rd": "ATC"}, default=None)
    found = standards.join(above, "standard").join(targets, "target")
    return found.select("id", system.alias("target_system"), "target_code", "target_name").drop_nulls("target_system")


def _select(sheets: dict[str, list[Sheet]], table: str, where: pl.Expr) -> pl.DataFrame:
    """These tables have tens of millions of rows, so they are filtered as they stream by."""
    columns: Sequence[str] = COLUMNS[table]
    tidied = [tidy(pl.col(c)).str.strip_suffix(".0") if "concept_id" in c else tidy(pl.col(c)) for c in columns]
    parts = [batch.select(tidied).filter(where) for sheet in sheets[table] for batch in sheet.batches(columns)]
    return pl.concat([pl.DataFrame(schema=dict.fromkeys(columns, pl.String)), *parts]).unique()
