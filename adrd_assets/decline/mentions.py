"""Each place where a text speaks of cognition, described by what stands around it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from adrd_assets.decline.lexicon import Phrase, Words, compile_phrases
from adrd_assets.text.sections import LISTS, split_sections
from adrd_assets.text.sentences import find_sentences

NEAR, CLOSE, CLAUSE, SURROUNDINGS = 3, 8, 50, 150
"""Words on each side of a cue that are beside it, in its phrase, at most in its sentence, and its setting."""

_NAMED = ("disease", "drug")
_COMPLAINTS = {"poor", "progressive", "unable"}
_POLARITY = _COMPLAINTS | {"denied", "dismissed", "asserted", "normal", "does_not", "resolved", "hypothetical"}
_OF_THE_CUE = _COMPLAINTS | {"normal", "severe", "does_not", "known", "recent_memory", "detail"}
"""Further off, these describe something else."""
_PERSON = {"patient", "relative", "spouse", "companion", "informant", "carer", "family_history"}
_OTHERS = {"relative", "spouse", "companion"}
_CAUSES = {"drug_effect", "substance", "injury", "stroke", "illness", "spell", "lifelong", "child"}
_SETTING = _CAUSES | {"acute", "psychiatric", "resolved", "progressive", "lasting", "elderly", "informant"}

_AGE = compile_phrases(r"(\d\d?\d?) (?:(?:years?|yrs?|y) (?:old|of age)|y / o|y \. o|yo[mf]?)")
_OUT_OF = compile_phrases(r"(20 \d|\d\d?) (?:/|out of|of)(?: a possible| the)? (3|4|5|10|15|30|38|100)(?! /)")
_BARE_SCORE = compile_phrases(r"(20 \d|\d\d?)(?! /| out| of| years?| months?| weeks?| minutes?)")
_OUT_OF_30 = re.compile("mmse|folstein|mental$|moca|montreal|slums|rudas")


class Mention(NamedTuple):
    start: int
    stop: int
    """The place in the text of the cue, with any word or score close by that makes it a complaint."""
    features: list[str]


def find_mentions(text: str, headers: Mapping[str, str] | None = None) -> list[Mention]:
    """Every cue in a text of any length. `headers` is as in `split_sections`."""
    words = Words(text)
    cues = [cue for cue in words.tag("cues") if cue.kind != "lookalike"]
    return list(map(_Reading(words, cues, headers).describe, cues)) if cues else []


def _between(phrases: list[Phrase], start: int, stop: int) -> list[Phrase]:
    first, last = (bisect_left(phrases, place, key=lambda phrase: phrase.start) for place in (start, stop))
    return phrases[first:last]


class _Reading:
    def __init__(self, words: Words, cues: list[Phrase], headers: Mapping[str, str] | None) -> None:
        self.words, self.cues, self.spans = words.words, cues, words.list_spans()
        inside_cues = {place for cue in cues for place in range(cue.start, cue.stop)}
        self.context = [each for each in words.tag("context") if each.start not in inside_cues]
        sections = split_sections(words.text, headers=headers)
        # A list's header is known by its kind alone, so that a site's own wording of it counts the same.
        opens = [each.body_start if each.kind in LISTS and not each.parent else each.start for each in sections]
        self.headers = [
            Phrase(each.kind, self._place(start), self._place(each.body_start))
            for each, start in zip(sections, opens, strict=True)
        ]
        # Any other header belongs to its first sentence, as in "Memory: poor".
        starts = {0, len(self.words), *(header.start for header in self.headers)}
        for each in sections:
            sentences = list(find_sentences(words.text, each.body_start, each.end))
            starts.update(self._place(start) for start, _ in sentences[1:])
        self.starts = sorted(starts | {place + 1 for place, word in enumerate(self.words) if word == ";"})
        self.ages = [Phrase(_band_age(int(match[1])), start, stop) for match, start, stop in words.find(_AGE)]
        self.scores = [
            Phrase(_band_score(_add_up(match[1]), int(match[2])), start, stop)
            for match, start, stop in words.find(_OUT_OF)
            if _add_up(match[1]) <= int(match[2]) and self.words[start - 1 : start] not in (["/"], ["on"])
        ]
        self.numbers = [Phrase(match[1], start, stop) for match, start, stop in words.find(_BARE_SCORE)]

    def describe(self, cue: Phrase) -> Mention:
        start = max(self.starts[bisect_right(self.starts, cue.start) - 1], cue.start - CLAUSE)
        stop = min(self.starts[bisect_left(self.starts, cue.stop)], cue.stop + CLAUSE)
        shown = [cue]
        if cue.kind not in (*_NAMED, "deficit"):
            shown += _between(self.scores, cue.stop, stop)[:1] or self._find_complaints(cue, start, stop)[:1]
        first, last = min(each.start for each in shown), max(each.stop for each in shown) - 1
        return Mention(self.spans[first][0], self.spans[last][1], sorted(set(self._list_features(cue, start, stop))))

    def _list_features(self, cue: Phrase, start: int, stop: int) -> Iterator[str]:
        family = "named" if cue.kind in _NAMED else "finding"
        yield from (f"is {cue.kind}", f"words {' '.join(self.words[cue.start : cue.stop])}")
        for fact in self._describe_clause(cue, start, stop):
            yield from (fact, f"{fact} | {family}", f"{fact} | {cue.kind}")
        for fact in self._describe_setting(cue):
            yield f"{fact} | {family}"
        before, after = self.words[start : cue.start][-5:], self.words[cue.stop : stop][:5]
        yield from (f"word before {word}" for word in before)
        yield from (f"word after {word}" for word in after)
        yield from (f"word left {''.join(before[-1:])} | {cue.kind}", f"word right {''.join(after[:1])} | {cue.kind}")

    def _describe_clause(self, cue: Phrase, start: int, stop: int) -> Iterator[str]:
        left, right = _between(self.context, start, cue.start)[::-1], _between(self.context, cue.stop, stop)
        for side, phrases in (("left", left), ("right", right)):
            for phrase in phrases:
                gap = self.words[phrase.stop : cue.start] if side == "left" else self.words[cue.stop : phrase.start]
                if len(gap) < CLOSE or phrase.kind not in _OF_THE_CUE:
                    yield f"{side} {phrase.kind}"
                if len(gap) < NEAR and "," not in gap:
                    yield f"near {side} {phrase.kind}"
            for name, kinds in (("polarity", _POLARITY), ("person", _PERSON)):
                nearest = [phrase.kind for phrase in phrases if phrase.kind in kinds]
                if nearest:
                    yield f"first {side} {nearest[0]}"
                if name == "polarity" and len(nearest) > 1:
                    yield f"pair {side} {nearest[0]} {nearest[1]}"
        for later, earlier in pairwise(left):
            # "Her husband has ..." gives him the condition, unless the patient or a report comes between.
            if later.kind in ("patient", "informant", "owner"):
                break
            if earlier.kind in _OTHERS and later.kind in ("has", "who") and later.start - earlier.stop < 2:
                yield "someone else has it"
        # A denial runs on through a list, until a word such as "but".
        turns = [phrase.kind for phrase in left if phrase.kind in ("denied", "asserted")]
        if turns[:1] == ["denied"]:
            yield "under denial"
        elif self._find_complaints(cue, start, stop):
            yield "affirmed poor"
        yield from (f"with {other.kind}" for other in _between(self.cues, start, stop) if other != cue)
        yield from self._describe_score(cue, start, stop)

    def _describe_score(self, cue: Phrase, start: int, stop: int) -> Iterator[str]:
        reach = max(stop, cue.stop + 12) if cue.kind == "test" else stop
        scores = _between(self.scores, cue.stop, reach) or _between(self.scores, start, cue.start)[::-1]
        if scores:
            yield f"score {scores[0].kind}"
        elif "/" not in self.words[cue.stop : stop] and _OUT_OF_30.search(" ".join(self.words[cue.start : cue.stop])):
            after = _between(self.numbers, cue.stop, min(stop, cue.stop + 8))
            for number in (after or _between(self.numbers, max(start, cue.start - 4), cue.start))[:1]:
                yield f"score {_band_score(_add_up(number.kind), 30)}"

    def _describe_setting(self, cue: Phrase) -> Iterator[str]:
        start, stop = cue.start - SURROUNDINGS, cue.stop + SURROUNDINGS
        above = bisect_right(self.headers, cue.start, key=lambda header: header.start)
        for header in self.headers[max(above - 1, 0) : above]:
            yield f"section {header.kind}"
            yield from (f"header {phrase.kind}" for phrase in _between(self.context, header.start, header.stop))
            yield from (f"word in header {word}" for word in self.words[header.start : header.stop])
        for phrase in _between(self.context, start, stop):
            if phrase.kind in _SETTING and not self._is_denied(phrase):
                yield f"setting {phrase.kind}"
                if phrase.kind in _CAUSES:
                    yield "setting any cause"
        if len(_between(self.cues, start, stop)) == 1 and min(stop, len(self.words)) - max(start, 0) > 40:
            yield "setting on other matters"
        yield from (f"setting age {age.kind}" for age in _between(self.ages, start, stop)[:1])

    def _find_complaints(self, cue: Phrase, start: int, stop: int) -> list[Phrase]:
        """Words such as "poor" close to the cue, the nearest first."""
        close = _between(self.context, max(start, cue.start - CLOSE), min(stop, cue.stop + CLOSE))
        complaints = [each for each in close if each.kind in _COMPLAINTS]
        return sorted(complaints, key=lambda each: max(cue.start - each.stop, each.start - cue.stop))

    def _is_denied(self, phrase: Phrase) -> bool:
        start = max(self.starts[bisect_right(self.starts, phrase.start) - 1], phrase.start - 12)
        return any(other.kind == "denied" for other in _between(self.context, start, phrase.start))

    def _place(self, offset: int) -> int:
        return bisect_left(self.spans, (offset, 0))


def _add_up(number: str) -> int:
    """Twenty-nine comes as "20 9"."""
    return sum(map(int, number.split()))


def _band_age(years: int) -> str:
    return "child" if years < 20 else "young" if years < 45 else "middle" if years < 65 else "old"


def _band_score(points: int, out_of: int) -> str:
    share = points / out_of
    if out_of <= 5:
        return "items full" if share == 1 else "items most" if share >= 0.6 else "items few"
    return "full" if share >= 0.9 else "borderline" if share >= 0.83 else "low"
