"""Cells other than dates: blanks, numbers, and the words that have a standard spelling."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl

from adrd_assets.extracts.sources.base import squash

_BLANKS = ("null", "(null)", "<null>", "[null]", "n/a", "n.a.", "na", "<na>", "#n/a", "nan", "nat", "\\n")
BLANKS = sorted({spell(word) for word in _BLANKS for spell in (str.lower, str.upper, str.title)} | {"NaN", "NaT"})
BLANKS += ["", ".", "?", "–", "\N{EM DASH}", *("-" * length for length in range(1, 41))]
NOT_KNOWN = ("none", "nil", "unknown", "unk", "missing", "not known", "not recorded", "not done", "not available")
"""Blanks in a date, number or code, though `None` is an answer under smoking."""

PADDING = " \t\n\r\xa0\u200b\u200e\u200f\u202f\u2007\u2009\u3000\ufeff"
TOTALS = ("Total", "TOTAL", "total", "Totals", "Grand Total", "Grand total", "Sum", "SUM", "Count", "Average")
ROUNDED = r"^\d(?:[.,]\d+)?[eE]\+\d+$"

SEXES = {
    "female": "f female woman women w girl 2 8532 248152002 fem femme feminin weiblich femenino mujer vrouw",
    "male": "m male man men boy 1 8507 248153007 masc homme masculin mannlich masculino hombre",
    "unknown": "u un unk unknown o ot other x i a ni 0 3 8 9 99 8551 8521 8570 nonbinary intersex indeterminate "
    "ambiguous undifferentiated unspecified notspecified notknown notstated notrecorded notreported declined refused "
    "prefernottosay choosenottodisclose missing none diverse divers nomatchingconcept transgender",
}
_SEX_OF = {word: sex for sex, words in SEXES.items() for word in words.split()}
DRUG_SYSTEMS = {"RXNORM": r".*rxnorm|rxcui|.*2168401113883688", "NDC": r".*ndc(9|10|11)?", "ATC": r".*atc[1-5]?"}
_TOTAL = r"(total)?(score)?(total)?(observableentity)?"
TESTS = {
    "MMSE": rf"{_TOTAL}(folstein|standardi[sz]ed)?(s?mmse|minimental(stat(e|us))?(exam(ination)?)?(mmse)?){_TOTAL}"
    r"(mmse)?|721068|721076|447316007",
    "MoCA": rf"{_TOTAL}(moca|montrealcognitiveassessment(moca)?){_TOTAL}(moca)?|721720|721332|1255891005",
}
CARE_HOME = (
    r"((admi(tted|ssion)|moved?|entry|entered|lives|living|resident|discharged?)(to|into|in)?a?)?"
    r"((care|nursing|residential(care)?)home|nursingfacility|residentialcare|longtermcare(facility)?|ltc)"
    r"(admission|admit|entry|placement|resident|residence)?|institutionali[sz](ed|ation)"
)


def tidy(text: pl.Expr) -> pl.Expr:
    """Trimmed, with every spelling of an empty cell as null."""
    text = text.str.strip_chars(PADDING)
    return pl.when(~text.is_in(BLANKS)).then(text)


def plain_letters(text: pl.Series) -> pl.Series:
    """Full-width digits, no-break spaces and the like as their plain forms."""
    return text if text.str.len_bytes().sum() == text.str.len_chars().sum() else text.str.normalize("NFKC")


def unwrap(text: pl.Expr) -> pl.Expr:
    """Without the ="..." or apostrophe that keeps a spreadsheet from changing a cell."""
    return text.str.replace(r"""^(?:=?"(.*)"|'([^']*)'?)$""", "${1}${2}").replace("", None)


def per_distinct(text: pl.Series, change: Callable[[str], str | None]) -> pl.Series:
    words = text.drop_nulls().unique()
    changed = pl.Series([change(word) for word in words], dtype=pl.String)
    return text.replace_strict(words, changed, default=None, return_dtype=pl.String).cast(pl.String)


def match_name(word: str, patterns: dict[str, str]) -> str | None:
    key = squash(word[:200])
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, key)), None)


def recognise_test(text: pl.Expr) -> pl.Expr:
    """MMSE or MoCA for a name or code of that test's total score; else null."""
    key = text.str.to_lowercase().str.replace_all(r"[\W_]+", "")
    return pl.coalesce(
        pl.when(key.str.contains(f"^(?:{pattern})$")).then(pl.lit(name)) for name, pattern in TESTS.items()
    )


def name_sex(word: str) -> str | None:
    """Null for a word that we do not know. `2 - Female` is read by its word."""
    key = squash(unicodedata.normalize("NFD", word.removesuffix(".0")))
    return _SEX_OF.get(key) or _SEX_OF.get(key.lstrip("0123456789")) or _SEX_OF.get(key.lstrip("0"))


def find_decimal_mark(text: pl.Series) -> str | None:
    """The mark that the unambiguous numbers use, if they agree."""
    marks = [
        mark
        for mark, other in (".,", ",.")
        if text.str.contains(rf"[{mark}](?:\d\d?|\d{{4,}})$|(?:\d{{4}}|^0)[{mark}]|[{other}]\d{{3}}[.,]").any()
    ]
    return marks[0] if len(marks) == 1 else None


def read_number(text: pl.Expr, decimal: str | None) -> pl.Expr:
    """Null where unreadable, which 1,234 is unless the decimal mark is known."""
    text = text.str.replace_all(r"[\s'’]", "").str.replace("−", "-", literal=True)
    by_point = text.str.replace_all(",", "", literal=True)
    by_comma = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    either = {".": by_point, ",": by_comma}
    number = (
        pl.when(text.str.contains(r"^[+-]?[1-9]\d{0,2},\d{3}$"))
        .then(either.get(decimal or "", pl.lit(None, pl.String)))
        .when(text.str.contains(r"^[+-]?[1-9]\d{0,2}\.\d{3}$"))
        .then(either[decimal or "."])
        .when(text.str.contains(r"^[+-]?\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d*|(?:,\d{3})+)$"))
        .then(by_point)
        .when(text.str.contains(r"^[+-]?(?:\d*,\d+(?:[eE][+-]?\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d*|\.\d{3}))$"))
        .then(by_comma)
        .otherwise(text)
        .cast(pl.Float64, strict=False)
    )
    return pl.when(number.is_finite()).then(number)
