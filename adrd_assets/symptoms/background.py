"""Sentences about the rest of medicine. Without them the model takes "No rubs or gallops" for an intact domain."""

from functools import cache
from pathlib import Path
from random import Random

import polars as pl
import yaml

from adrd_assets.vocabulary.descriptions import read_descriptions

_NEAR_A_DOMAIN = r"^([FGRVWXYZ]|E\d{3}|I6|H5|M62|29|3[0-5]|43|7[89]|728|719)"
_OPENINGS = (
    *("", "", "no ", "no ", "without ", "negative for ", "denies ", "there is no ", "there is ", "positive for "),
    *("she has had ", "he reports ", "the patient denies any ", "mild ", "significant for ", "exam shows no "),
    *("he was admitted with ", "she may also have ", "no evidence of ", "the patient complains of ", "symptomatic "),
)


def write_unrelated(rng: Random) -> str:
    headers, findings, descriptions = rng.choice(_read_parts())
    clauses = []
    for _ in range(rng.choices((1, 2, 3), (6, 3, 1))[0]):
        if (lot := rng.random()) < 0.4:
            clauses.append(", ".join(rng.sample(descriptions, rng.choice((1, 1, 2, 3)))))
        else:
            *others, last = rng.sample(findings if lot < 0.8 else _list_diseases(), rng.choice((1, 1, 2, 3)))
            joint = rng.choice((" or ", ", ", " and ", ", no ")) if others else ""
            clauses.append(rng.choice(_OPENINGS) + ", ".join(others) + joint + last)
    text = rng.choice((", ", "; ", " and ")).join(clauses)
    header = rng.choice((str.upper, str))(rng.choice(headers)) + ": " if rng.random() < 0.55 else ""
    return f"{header}{text[0].upper()}{text[1:]}."


@cache
def _read_parts() -> list[list[list[str]]]:
    parts = yaml.safe_load((Path(__file__).parent / "data" / "background.yaml").read_bytes())
    return [[terms.split(", ") for terms in part] for part in parts.values()]


@cache
def _list_diseases() -> list[str]:
    """ICD's short names, for the breadth of their words."""
    far = read_descriptions().filter(~pl.col("clean_code").str.contains(_NEAR_A_DOMAIN))
    names = far["description"].str.to_lowercase().str.extract(r"^(?:other |unspecified )*([^,(\[]+)").str.strip_chars()
    return names.filter(names.str.count_matches(" ") < 4).unique().sort().to_list()
