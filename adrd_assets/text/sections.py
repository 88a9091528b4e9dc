"""A note's sections, found by their headers."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

UNTITLED, OTHER = "untitled", "other"
FINDING, TOPIC = "finding", "topic"
"""Sub-headers. Both take the kind of the section they stand in, but a finding such as GAIT ends a list."""
NARRATIVE = ("history", "review", "examination", "impression", "plan")
LISTS = ("past_history", "family_history", "social_history", "medications", "allergies")
_ASIDES = ("medications", "allergies", "instructions")
"""`Medications: forgets doses.` may be one line among others, so the next topic takes up the section before it."""

_ROWS = (Path(__file__).parent / "data" / "headers.tsv").read_text(encoding="utf-8").splitlines()[1:]
_KNOWN = re.compile("|".join("(?P<{}>{})".format(*row.split("\t")) for row in _ROWS))

_WORD = r"[^\W\d_][\w'’/&()-]{0,29}"
_PHRASE = rf"{_WORD}(?:[ ,&/]{{1,4}}{_WORD}){{0,6}}"
_CAPITALS = r"[A-Z][A-Z/&-]{1,29}(?: [A-Z/&-]{1,29}){0,5}"
_MARGIN = r"^[ \t•*#=_>\[-]{0,12}(?:\d{1,2}[.)] +)?"
_LEADING = re.compile(rf"{_MARGIN}(?P<leading>{_CAPITALS})(?: [-–—])?(?= +[A-Z0-9][^A-Z])", re.MULTILINE)
_TAIL = re.compile(rf" [a-z]+ ({_CAPITALS})$")
_CANDIDATE = re.compile(
    r"(?:^|(?=[A-Z]))(?:"  # one quick test spares most places the five slow ones
    rf"{_MARGIN}(?P<labelled>{_PHRASE})[ *]{{0,3}}:(?!\d\d|//)\**"
    rf"|{_MARGIN}(?P<alone>{_PHRASE})[ \t*#=_\].-]{{0,80}}\r?$"
    rf"|{_LEADING.pattern}"
    rf"|(?:(?<=[.;!?][ ,])|(?<=  )|(?<=\t)|(?<=: )|(?<=\.))(?=[A-Z])(?P<inline>{_PHRASE}) ?:(?!\d\d|//)"
    rf"|(?<=[a-z0-9,] )(?P<run_on>{_CAPITALS}):)",
    re.MULTILINE,
)
_NEW_PARAGRAPH = re.compile(r"\n[ \t\r]*\n\s*(?=[A-Z][^\n]{60})")
_NOT_LETTERS = re.compile(r"(?:\band\b|[\W_])+")
_VERBS = re.compile(r"\b(is|are|was|were|has|have|had|shows?|showed|reveal(s|ed)|includes?|denie[sd]|no|not|as|s?he)\b")
_STATES = re.compile(
    r"\b(normal|abnormal|unremarkable|negative|positive|strong|stable|nonfocal|limited|continue|stop|start|poor)\b"
)


class NoteSection(NamedTuple):
    start: int
    """Where its header begins. `text[start:end]` is the whole section."""
    body_start: int
    end: int
    kind: str
    """One of `settings.sections.SectionKind`."""
    header: str
    """As written, without its colon; empty for text under no header."""
    parent: str | None
    """For a sub-section, the header that it stands under; None for a main section."""


def split_sections(text: str, *, headers: Mapping[str, str] | None = None, nested: bool = True) -> list[NoteSection]:
    """The sections in order, with no overlap. `headers` gives further headers their kinds, and wins over ours.

    A sub-header such as `GAIT:` starts a section of its parent's kind, unless `nested` is off.
    """
    own = {normalise_header(header): kind for header, kind in (headers or {}).items()}
    opened = [NoteSection(0, 0, 0, UNTITLED, "", None)]
    main = interrupted = opened[0]
    for start, body_start, header, kind, starts_line in _find_headers(text, own):
        resumed = _find_prose_after_list(text, opened[-1], start)
        if resumed:
            opened.append(main := resumed)
        if (
            kind == TOPIC
            and starts_line
            and main.kind in _ASIDES
            and text[main.body_start : start].split("\n")[0].strip()
        ):
            main = interrupted
        if main.kind not in _ASIDES:
            interrupted = main if main.kind in NARRATIVE else opened[0]
        if kind == FINDING and main.kind not in NARRATIVE:
            kind = "examination"
        elif kind is None and starts_line and header.isupper() >= main.header.isupper() and _ends(main, header):
            kind = OTHER
        if kind not in (None, FINDING, TOPIC):
            opened.append(main := NoteSection(start, body_start, 0, str(kind), header, None))
        elif nested:
            opened.append(NoteSection(start, body_start, 0, main.kind, header, main.header))
    if resumed := _find_prose_after_list(text, opened[-1], len(text)):
        opened.append(resumed)
    closed = []
    for section, stop in zip(opened, [*(each.start for each in opened[1:]), len(text)], strict=True):
        body = text[section.body_start : stop]
        if body.strip() or section.header:
            closed.append(section._replace(end=section.body_start + len(body.rstrip())))
    return closed


@lru_cache(maxsize=8192)
def normalise_header(header: str) -> str:
    return _NOT_LETTERS.sub(" ", header.lower()).strip()


def is_known_header(header: str) -> bool:
    return _look_up(normalise_header(header)) is not None


@lru_cache(maxsize=8192)
def _look_up(name: str) -> str | None:
    known = None if _VERBS.search(name) else _KNOWN.fullmatch(name)
    return known.lastgroup if known else None


def _find_headers(text: str, own: Mapping[str, str]) -> Iterator[tuple[int, int, str, str | None, bool]]:
    """Each header's start, end, words, kind if it is a known one, and whether it starts a line."""
    position = 0
    while candidate := _CANDIDATE.search(text, position):
        position = candidate.start() + 1
        for found in filter(None, (candidate, _LEADING.match(text, candidate.start()))):
            form = str(found.lastgroup)
            name = normalise_header(found[form])
            kind = own.get(name) or _look_up(name)
            if name in own or _is_header(found, form, name, kind):
                yield found.start(), found.end(), found[form], kind, form not in ("inline", "run_on")
                position = found.end()
                break


def _is_header(found: re.Match[str], form: str, name: str, kind: str | None) -> bool:
    header = found[form]
    if form in ("alone", "leading"):
        # With no colon, "Normal exam." and "POOR MEMORY" must stay text.
        is_title = header.isupper() or ("." not in found[0][-2:] and header[0].isupper())
        is_plain = len(name) > 1 if form == "alone" else len(name) > 3 and kind not in (FINDING, TOPIC)
        return bool(kind) and is_title and is_plain and not _STATES.search(name)
    if (tail := _TAIL.search(header)) and _look_up(normalise_header(tail[1])):
        return False
    return bool(kind) or (header[0].isupper() and name.count(" ") < 4 and not _VERBS.search(name))


def _ends(main: NoteSection, header: str) -> bool:
    """Whether an unknown header ends `main`. If in doubt it does, so that a list cannot hide the rest of a note."""
    return main.kind not in NARRATIVE and (header.isupper() or main.kind != "family_history")


def _find_prose_after_list(text: str, last: NoteSection, stop: int) -> NoteSection | None:
    """Dictated letters go on after `ALLERGIES: None.` with no header. Such a paragraph is not part of the list."""
    if last.kind in LISTS:
        first_line = text[last.body_start : stop].partition("\n")[0]
        if first_line.strip() and (paragraph := _NEW_PARAGRAPH.search(text, last.body_start, stop)):
            return NoteSection(paragraph.end(), paragraph.end(), 0, UNTITLED, "", None)
    return None
