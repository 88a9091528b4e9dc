"""Which system a diagnosis code belongs to, and its form for matching."""

from datetime import date as Date

import polars as pl

CODE = ["system", "clean_code"]
ICD = ["ICD9CM", "ICD10CM"]
OTHER = "OTHER"  # the system, in a key, of a code that belongs to none of ours
ICD10_START = Date(2015, 10, 1)  # when the United States changed over

# Matched against the system's name in capitals, without punctuation. The long numbers are HL7's identifiers.
_SPELLINGS = {
    "ICD9CM": r"ICD0?9|^(0?9|90|9CM|I9|I9CDX|DX0?9)$|21684011138836(103|2|42)$",
    "ICD10CM": r"ICD10|^(0|10|100|10CM|I10|I10C|DX10)$|21684011138836(90|3)$",
    "SNOMED": r"SNOMED|^(SCT|SCTID|SM|SNM)$|2168401113883696$",
    "READ2": r"READ(CODES?)?(V?2|$)|^(RCV2|RC2)$|2168401113883629$",
}
_PROCEDURES = r"PROC|PCS"
_UNSTATED = ["", "ICD", "ICDCM", "DX", "DIAGNOSIS", "NA", "NAN", "NI", "NONE", "NULL", "UN", "UNK", "UNKNOWN"]

# A Read code has five characters, padded with dots, and may carry a two-digit term. G30.. is a heart attack.
_READ = (
    r"^([0-9A-Za-z]\.{4}|[0-9A-Za-z]{2}\.{3}|[0-9A-Za-z]{3}\.\.|[0-9A-Za-z]{4}\.)(\d\d)?$"
    r"|^([A-Z][a-z][0-9A-Za-z]{3}|[A-Z][0-9A-Z]{1,3}[a-z][0-9A-Za-z]{0,2}|\d[0-9A-Za-z]*[A-Za-z][0-9A-Za-z]*)$"
)
_ICD9 = r"^(\d{3}\.?\d{0,2}|V\d\d\.?\d{0,2}|E([89]\d\d|0[0-2]\d|030)\.?\d?)$"
_ICD10 = r"^([A-DF-Z]\d[0-9A-Z]|E[0-8]\d|QA\d)\.?[0-9A-Z]{0,4}$"
_PADDING = r"[\s*†+-]"


def infer_system(code: pl.Expr, system: pl.Expr, date: pl.Expr) -> pl.Expr:
    """ICD9CM, ICD10CM, SNOMED or READ2: as `system` says, else by the code's shape, else by the date.

    A stated system that is none of these gives null, since the procedure code 29040 is not vascular dementia.
    """
    stated = system.cast(pl.String).fill_null("").str.to_uppercase().str.replace_all(r"[^A-Z0-9]", "")
    named = pl.coalesce(pl.when(stated.str.contains(text)).then(pl.lit(name)) for name, text in _SPELLINGS.items())

    bare = code.cast(pl.String).str.replace_all(_PADDING, "")
    is_icd9, is_icd10 = (bare.str.to_uppercase().str.contains(shape) for shape in (_ICD9, _ICD10))
    shaped = (
        pl.when(bare.str.contains(_READ) & bare.str.len_bytes().is_in([5, 7]))
        .then(pl.lit("READ2"))
        .when(is_icd9 & (~is_icd10 | (date < ICD10_START)))
        .then(pl.lit("ICD9CM"))
        .when(is_icd10 & (~is_icd9 | (date >= ICD10_START)))
        .then(pl.lit("ICD10CM"))
        .when(bare.str.contains(r"^[1-9]\d{5,17}(\.0)?$"))
        .then(pl.lit("SNOMED"))
    )
    return pl.when(stated.is_in(_UNSTATED)).then(shaped).when(~stated.str.contains(_PROCEDURES)).then(named)


def clean_code(code: pl.Expr, system: pl.Expr) -> pl.Expr:
    """The code without dots or padding; null if nothing is left. `system` is what `infer_system` returns."""
    bare = code.cast(pl.String).str.replace_all(_PADDING, "")
    # A spreadsheet turns 038.9 into 38.9, which without its dot would be hearing loss.
    with_zeros = bare.str.replace(r"^(\d\.)", "0${1}").str.replace(r"^(\d\d\.)", "0${1}")
    cleaned = (
        pl.when(system == "ICD9CM")
        .then(with_zeros.str.to_uppercase())
        .when(system == "ICD10CM")
        .then(bare.str.to_uppercase())
        .when(system == "READ2")
        .then(bare.str.head(5))
        .when(system == "SNOMED")
        .then(bare.str.strip_suffix(".0"))
        .otherwise(bare)
        .str.replace_all(".", "", literal=True)
    )
    return pl.when(cleaned != "").then(cleaned)


def code_key(code: pl.Expr, system: pl.Expr) -> pl.Expr:
    """The one spelling used in every output, from a clean code: 'ICD9CM:250.00', 'SNOMED:38341003'."""
    dotted = (
        pl.when((system == "ICD9CM") & code.str.starts_with("E"))
        .then(code.str.replace(r"^(.{4})(.)", "${1}.${2}"))
        .when(system.is_in(ICD))
        .then(code.str.replace(r"^(.{3})(.)", "${1}.${2}"))
        .otherwise(code)
    )
    return pl.concat_str(system.fill_null(OTHER), dotted, separator=":")


def split_key(key: pl.Expr) -> list[pl.Expr]:
    """The columns `system` and `clean_code` of a `code_key`."""
    return [
        key.str.extract(r"^([^:]*):").alias("system"),
        key.str.extract(r":(.*)$").str.replace_all(".", "", literal=True).alias("clean_code"),
    ]


def with_prefixes(codes: pl.DataFrame, *, shortest: int = 1) -> pl.DataFrame:
    """One row for each `prefix` of each `clean_code`. Only ICD and Read codes spell out their parents."""
    length = pl.col("clean_code").str.len_chars().cast(pl.Int64)
    start = pl.when(pl.col("system").is_in([*ICD, "READ2"])).then(length.clip(upper_bound=shortest)).otherwise(length)
    return (
        codes.drop_nulls("clean_code")
        .with_columns(prefix_length=pl.int_ranges(start, length + 1))
        .explode("prefix_length")
        .with_columns(prefix=pl.col("clean_code").str.head(pl.col("prefix_length")))
    )
