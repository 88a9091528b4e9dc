"""A text as words, and the phrases of `data/lexicon.yaml` among them."""

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import yaml

DATA = Path(__file__).parent / "data"
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+(?:['’][^\W\d_]+)?|[.,;:/?+()%]|(?<=\()-(?=\))|(?<=[,:] )-(?=[^\W\d])")


class Phrase(NamedTuple):
    kind: str
    start: int
    stop: int
    """Word positions, as in a slice."""


class Words:
    """Lower-case words and punctuation marks, with numbers as digits and slips in key words put right."""

    def __init__(self, text: str) -> None:
        self.text = text
        slips = _list_slips()
        written = (word.lower().replace("'", "").replace("’", "") for word in _WORD.findall(text))
        self.words = [slips.get(word, word) for word in written]
        self._joined = f" {' '.join(self.words)} "

    def list_spans(self) -> list[tuple[int, int]]:
        """Where each word stands in the text."""
        return [match.span() for match in _WORD.finditer(self.text)]

    def find(self, pattern: re.Pattern[str]) -> list[tuple[re.Match[str], int, int]]:
        """Each match of a pattern from `compile_phrases`, with its first word and the one after its last."""
        matches = list(pattern.finditer(self._joined))
        if not matches:
            return []
        spaces = list(accumulate((len(word) + 1 for word in self.words), initial=0))
        return [
            (match, bisect_right(spaces, match.start()) - 1, bisect_right(spaces, match.end()) - 1) for match in matches
        ]

    def tag(self, group: str) -> list[Phrase]:
        """The phrases of the lexicon's `cues` or `context`, in order."""
        return [Phrase(match.lastgroup or "", start, stop) for match, start, stop in self.find(_compile_group(group))]


def compile_phrases(pattern: str) -> re.Pattern[str]:
    return re.compile(f" (?:{pattern})(?= )")


@cache
def _load() -> dict[str, Any]:
    return yaml.safe_load((DATA / "lexicon.yaml").read_text(encoding="utf-8"))


@cache
def _compile_group(group: str) -> re.Pattern[str]:
    return compile_phrases("|".join(f"(?P<{kind}>{'|'.join(lines)})" for kind, lines in _load()[group].items()))


@cache
def _list_slips() -> dict[str, str]:
    """Each key word with one letter dropped, added, changed or swapped, other than its first; and number words."""
    lexicon, slips = _load(), dict[str, str]()
    for word in lexicon["spellings"]:
        for cut in range(1, len(word)):
            head, tail = word[:cut], word[cut:]
            changed = [head + letter + rest for letter in ["", *ascii_lowercase] for rest in (tail, tail[1:])]
            slips |= dict.fromkeys([*changed, head + tail[1:2] + tail[0] + tail[2:]], word)
    slips |= {word: str(number) for word, number in lexicon["numbers"].items()}
    return {slip: word for slip, word in slips.items() if slip not in lexicon["spellings"] + lexicon["not_slips"]}
