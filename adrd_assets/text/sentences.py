"""Sentences and fragments, each with its place in the note and the header that it stands under."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from adrd_assets.text.sections import NoteSection, is_known_header, split_sections

MAX_CHARS = 600
"""Longer runs are cut at a clause, so that a model reads all of them."""

_BREAK = re.compile(
    r"(?=[.!?\n]|\s[\s•\d])(?:"  # one quick test spares most places the slow ones
    r"(?<![.!?])[.!?]+[\"'”’)\]]*(?:\s+|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))|(?<!\s)\s*?\n\s*|\s•|\s(?=\d{1,2}\) ))"
)
_TITLE = re.compile(r"(?:\b(?:Drs?|Mrs?|Ms|Prof|St|Sr|Jr|vs|[Aa]pprox|cf|e\.g|i\.e)|\b(?:Dr|Mrs?|Ms)\.? [A-Z])$")
_ABBREVIATION = re.compile(
    r"\b(?:[a-z]|pts?|mg|mcg|ml|cc|mm|cm|hrs?|min|sec|yrs?|mos?|wks?|etc|hx|dx|abd|ext|neuro|wt|lbs?|dept|inc|incl|esp"
    r"|appt|bilat|lt|rt|tabs?|bid|tid|qid|qd|prn|po|yo|jan|feb|aug|sept?|oct|nov|dec)$",
    re.IGNORECASE,
)
_MARKER = re.compile(r"(?:[\s•*·>#,:–—-]+|\(?\d{1,2}(?:\)|\.(?=\s|$)))*")
_CLAUSE_END = [re.compile(rf"(?s).{{{MAX_CHARS // 4},}}{mark}\s") for mark in (";", ",", "")]
_CONTENT = re.compile(r"[^\W\d_]|\d/\d")
_OPEN_ENDED = re.compile(r"(?:,|\b(?:and|or|of|the|a|an|with|to|in|for|no|not|his|her|by|is|was|has|denies))$")
_GENERAL = ("history", "review", "examination", "impression")
_VALUE = re.compile(r"[\W\d]{0,12}[\d+][\W\d]{0,12}|\(?[-–]\)?")
_WRAP_COLUMN = 55
_LEAD_CHARS = 60


class Sentence(NamedTuple):
    start: int
    end: int
    kind: str
    """Its section's kind."""
    header: str
    text: str
    """What a model reads: `note[start:end]` on one line, after a header or lead-in that can change its meaning."""


def split_sentences(text: str, *, headers: Mapping[str, str] | None = None) -> list[Sentence]:
    """Every sentence of a note, in order. `headers` is as in `split_sections`."""
    sentences = []
    for section in split_sections(text, headers=headers):
        context, lead, last_end = _choose_context(section), "", section.body_start
        for start, end in [*find_sentences(text, section.body_start, section.end)] or _find_terse_entry(text, section):
            words = " ".join(text[start:end].split())
            lead = lead if lead and _is_item(text[last_end:start], words) else ""
            shown = context + lead + words if start >= section.body_start else words
            sentences.append(Sentence(start, end, section.kind, section.header, shown))
            # `She denies:` holds for each item below it.
            if words.endswith(":") and len(words) <= _LEAD_CHARS:
                lead = f"{words} "
            last_end = end
    return sentences


def find_sentences(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence in `text[start:end]`, without bullets and list numbers."""
    end = len(text) if end is None else end
    for found in _BREAK.finditer(text, start, end):
        if _is_boundary(text, found):
            yield from _trim(text, start, found.start() + len(found[0].rstrip().rstrip("•")))
            start = found.end()
    yield from _trim(text, start, end)


def _find_terse_entry(text: str, section: NoteSection) -> list[tuple[int, int]]:
    """A value with no word, as in `Tremor: +`, or a problem that is written as a heading, as in `1. Insomnia:`."""
    if section.header and (value := text[section.body_start : section.end].lstrip()):
        return [(section.end - len(value), section.end)] if _VALUE.fullmatch(value) else []
    if section.parent is not None and section.kind in ("impression", "plan") and not is_known_header(section.header):
        start = text.index(section.header, section.start)
        return [(start, start + len(section.header))]
    return []


def _is_item(gap: str, words: str) -> bool:
    """Whether it has a bullet or a number, or is a short fragment on the very next line."""
    is_fragment = len(words) <= _LEAD_CHARS and words[-1] not in ".!?:"
    return "\n" in gap and bool(gap.strip() or (gap.count("\n") == 1 and is_fragment))


def _choose_context(section: NoteSection) -> str:
    """`JUDGMENT: Good.` needs its header. `HISTORY:` adds nothing, and would keep equal sentences apart."""
    is_general = section.parent is None and section.kind in _GENERAL
    return "" if is_general or not section.header else f"{section.header}: "


def _is_boundary(text: str, found: re.Match[str]) -> bool:
    mark, before = found[0], text[max(found.start() - 12, 0) : found.start()]
    following = text[found.end() : found.end() + 1]
    if mark.count("\n") > 1:
        return True
    if mark[0] == ".":
        if _TITLE.search(before):
            return False
        return following.isupper() or "\n" in mark or not _ABBREVIATION.search(before)
    if "\n" not in mark or mark[0] in "!?":
        return True
    # A line break ends a fragment, unless the line was only wrapped.
    is_full = "\n" not in text[max(found.start() - _WRAP_COLUMN, 0) : found.start()] and found.start() >= _WRAP_COLUMN
    return not (following.isalnum() and (_OPEN_ENDED.search(before) or (is_full and following.islower())))


def _trim(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        start = marker.end() if (marker := _MARKER.match(text, start, end)) else start
        stop = end
        if end - start > MAX_CHARS:
            cuts = (clause.match(text, start, start + MAX_CHARS) for clause in _CLAUSE_END)
            stop = next((cut.end() for cut in cuts if cut), start + MAX_CHARS)
        if _CONTENT.search(text, start, stop):
            yield start, start + len(text[start:stop].rstrip())
        start = stop
