"""Diagnosis codes that a spreadsheet has read as numbers."""

import re
from collections.abc import Collection
from functools import cache

import polars as pl

from adrd_assets.vocabulary.descriptions import read_descriptions

LEADING = "lost leading zeros"
TRAILING = "lost trailing zeros"
NUMBER = "written as a number"
EXPLAINED_SHARE = 0.75


@cache
def _icd9_codes() -> frozenset[str]:
    return frozenset(read_descriptions().filter(pl.col("system") == "ICD9CM")["clean_code"])


def find_damage(codes: Collection[str]) -> dict[str, tuple[str, str]]:
    """For one extract's distinct ICD-9 and SNOMED codes: each damaged one's mended form, and the kind of damage.

    A short code may be a category that is meant as written, so zeros are put back only where the whole extract has
    none left, and only where that makes a billable code of one that is not.
    """
    numbers = {code: _plain(code) for code in codes if re.fullmatch(r"[\d.,]+", code)}
    is_dotted = any(re.fullmatch(r"\d{1,3}\.\d?[1-9]", code) for code in numbers.values())
    if not is_dotted and any(re.fullmatch(r"\d{4,}\.0", code) for code in numbers):
        numbers = {code: plain.removesuffix(".0") for code, plain in numbers.items()}
    mended = {code: (plain, NUMBER) for code, plain in numbers.items() if plain != code}
    if is_dotted:
        has_zeros = any(re.search(r"\.\d?0$", plain) for plain in numbers.values())
        has_leading = any(plain.startswith("0") for plain in numbers.values())
        for code, plain in numbers.items():
            whole, _, decimals = plain.partition(".")
            if len(whole) < 3 and (decimals or not has_leading):
                mended[code] = f"{whole.zfill(3)}.{decimals}".rstrip("."), LEADING
            fuller = [decimals.ljust(length, "0") for length in range(len(decimals), 3)]
            if len(whole) <= 3 and not has_zeros:
                full = next((each for each in fuller if whole.zfill(3) + each in _icd9_codes()), decimals)
                mended |= {code: (f"{whole.zfill(3)}.{full}", TRAILING)} if full != decimals else {}
    elif not any(plain.startswith("0") for plain in numbers.values()):
        odd = {code: plain for code, plain in numbers.items() if len(plain) < 5 and plain not in _icd9_codes()}
        padded = {code: longer for code, plain in odd.items() if (longer := _with_leading_zeros(plain))}
        if len(padded) >= EXPLAINED_SHARE * len(odd):
            mended |= {code: (full, LEADING) for code, full in padded.items()}
    return mended


def _plain(code: str) -> str:
    """Without thousands separators, a decimal comma, or a float's last digits."""
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:\.\d{3}){2,}", code):
        return re.sub(r"\D", "", code)
    if re.fullmatch(r"\d{1,3},\d\d?", code):
        return code.replace(",", ".")
    if re.fullmatch(r"\d{1,3}\.\d{6,20}", code):
        return f"{float(code):.2f}".rstrip("0").rstrip(".")
    return code


def _with_leading_zeros(code: str) -> str | None:
    """845 may have been 084.5 or 008.45, and so stays as it is."""
    options = [full for full in ("0" + code, "00" + code) if full in _icd9_codes()]
    return None if not options else options[0] if len(options) == 1 else code
