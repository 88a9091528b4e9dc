"""Which strings are ordinary words, clinical terms or people's names. The lists and their sources are in data/."""

import gzip
import re
from functools import cache, lru_cache
from importlib.resources import files

# The dictionary lists base forms only.
INFLECTIONS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"), ("ly", ""),
)  # fmt: skip
DOUBLED_ENDING = re.compile(r"(.)\1(?:ed|ing)$")


def is_term(word: str) -> bool:
    """Whether the lower-case `word` is an eponym, abbreviation or drug, which notes may write with capitals."""
    return word in _read_list("terms.txt")


def is_listed_name(word: str) -> bool:
    """Whether people bear this name. Many such are ordinary words as well."""
    return word in _read_list("names.txt.gz")


@lru_cache(maxsize=2**17)
def is_word(word: str) -> bool:
    """Whether the lower-case `word` is in the dictionary, which leaves out common names."""
    words = _read_list("words.txt.gz")
    if word in words:
        return True
    stems = [word.removesuffix(ending) + restored for ending, restored in INFLECTIONS if word.endswith(ending)]
    # A name such as "Jones" must not pass as the plural of some rare word.
    return not is_listed_name(word) and not words.isdisjoint([*stems, DOUBLED_ENDING.sub(r"\1", word)])


@cache
def _read_list(name: str) -> frozenset[str]:
    data = (files(__package__) / "data" / name).read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    return frozenset(re.sub(r"#.*", "", text).split())
