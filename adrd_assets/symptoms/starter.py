"""The model-labelled starter sentences, and endless variations of them whose labels are still known."""

import re
from functools import cache
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import yaml

from adrd_assets.symptoms.background import write_unrelated
from adrd_assets.symptoms.domains import LETTERS, read_keywords

DATA = Path(__file__).parent / "data"
_OTHER = "other"
_CHOICE = re.compile(r"\[([^\]]*)\]")
_SLOT = re.compile(r"\{([a-z]+)(1?)([+-]?)\}")
_HEADER = re.compile(r"^[\w /&-]{1,40}:")
_SUBJECT = re.compile(r"^(He|She|The patient) (?=\w+(s|ed)\b|had|can|could)")
_SOMEONE_ELSE = re.compile(
    r"\b(mother|father|parent|brother|sister|sibling|wife|husband|spouse|son|daughter|aunt|uncle|cousin|grand\w+|famil\w+"
    r"|relative|people|patients|caregiver)s?\b",
    re.IGNORECASE,
)


class Example(NamedTuple):
    letters: str
    text: str


@cache
def read_starter() -> list[Example]:
    files = sorted((DATA / "starter").glob("*.tsv"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines()[1:])
    return [Example(letters.strip("-"), text) for letters, text in (line.split("\t") for line in lines)]


def vary(
    examples: list[Example], n: int, *, seed: int, composed: float = 0.1, unrelated: float = 0.06
) -> list[Example]:
    """`n` variations of `examples`. The share `composed` is made up from the lexicon instead, to teach its terms.

    The share `unrelated` is about the rest of medicine, as most of a real note is.
    """
    rng = Random(seed)
    deck = cycle(rng.sample(examples, len(examples)))

    def draw() -> Example:
        return _compose(rng.choice(_frames()["clauses"]), rng) if rng.random() < composed else next(deck)

    varied = []
    for _ in range(n):
        if rng.random() < unrelated:
            example = Example("", write_unrelated(rng))
            if rng.random() < 0.15:
                example = _join(draw(), example, rng)
        elif rng.random() < composed / 5:
            example = _compose(rng.choice(_frames()["whole"]), rng)
        else:
            example = _swap_terms(draw(), rng)
            for _ in range(rng.choices((0, 1, 2), (16, 3, 1))[0]):
                example = _join(example, draw(), rng)
            example = _frame(example, rng)
        varied.append(example._replace(text=_roughen(example.text, rng)))
    return varied


def vary_topics(examples: list[Example], n: int, *, seed: int) -> list[Example]:
    """About `n` examples for a model that sees only phrases. It is not shown a domain's word that means nothing."""
    rng, keywords = Random(seed), re.compile("|".join(read_keywords().values()), re.IGNORECASE)

    def keep_plain(some: list[Example]) -> list[Example]:
        return [e for e in some if e.letters or not (keywords.search(e.text) or _find_symptoms()[0].search(e.text))]

    mixed = keep_plain(
        vary(examples, n * 3 // 10, seed=seed, composed=0.3, unrelated=0) + rng.choices(examples, k=n * 3 // 10)
    )
    silent = rng.choices(keep_plain([each for each in examples if not each.letters]), k=n * 3 // 20)
    return mixed + silent + [Example("", write_unrelated(rng)) for _ in range(n // 4)]


@cache
def _frames() -> dict[str, list[str]]:
    return yaml.safe_load((DATA / "frames.yaml").read_text(encoding="utf-8"))


@cache
def _lexicon() -> dict[str, Any]:
    def split(entry: Any) -> Any:
        return entry.split(", ") if isinstance(entry, str) else {key: split(each) for key, each in entry.items()}

    return split(yaml.safe_load((DATA / "lexicon.yaml").read_text(encoding="utf-8")))


@cache
def _find_symptoms() -> tuple[re.Pattern[str], dict[str, str]]:
    domains = {term: domain for domain in LETTERS for term in _lexicon()[domain]["symptom"]}
    return re.compile(rf"\b({'|'.join(map(re.escape, sorted(domains, key=len, reverse=True)))})\b"), domains


def _compose(frame: str, rng: Random) -> Example:
    letters = []

    def fill(slot: re.Match[str]) -> str:
        role, is_single, sign = slot.groups()
        if role in ("who", "when"):
            return rng.choice(_frames()[role])
        size = 1 if is_single else rng.choices((1, 2, 3, 4, 7), (8, 5, 3, 2, role == "symptom"))[0]
        if role == "disease":
            terms = rng.sample(_lexicon()["diseases"], size)
        else:
            domains = rng.choices([*LETTERS, _OTHER], [1] * len(LETTERS) + [2 + size], k=size)
            terms = [rng.choice(_lexicon()[domain][role]) for domain in domains]
            found = "".join(LETTERS.get(domain, "") for domain in domains)
            letters.append({"+": found.upper(), "-": found, "": ""}[sign])
        last = rng.choice((" or ", ", or ", ", ") if (role, sign) == ("symptom", "-") else (" and ", ", and ", ", "))
        return last.join(filter(None, (", ".join(terms[:-1]), terms[-1])))

    text = " ".join(_SLOT.sub(fill, _CHOICE.sub(lambda each: rng.choice(each[1].split("|")), frame)).split())
    return Example("".join(letters), f"{text[0].upper()}{text[1:]}.")


def _swap_terms(example: Example, rng: Random) -> Example:
    """Put one symptom for another of its domain. Where the domain is not labelled, the word may mean something else."""
    pattern, domains = _find_symptoms()

    def swap(found: re.Match[str]) -> str:
        domain = domains[found[0]]
        is_safe = LETTERS[domain] in example.letters.lower()
        return rng.choice(_lexicon()[domain]["symptom"]) if is_safe else found[0]

    return example._replace(text=pattern.sub(swap, example.text)) if rng.random() < 0.25 else example


def _join(first: Example, second: Example, rng: Random) -> Example:
    # A header, a relative or a warning in the first part would claim the second as well.
    claims = (_HEADER, _SOMEONE_ELSE, _find_symptoms()[0])
    if _HEADER.match(second.text) or (not first.letters and any(claim.search(first.text) for claim in claims)):
        return first
    join = rng.choice(_frames()["joins"])
    rest = second.text if join == ". " else _lower_first(second.text)
    if "and" in join and _SUBJECT.match(first.text) and rng.random() < 0.5:
        rest = _lower_first(_SUBJECT.sub("", second.text))
    return Example(first.letters + second.letters, first.text.rstrip(".") + join + rest)


def _frame(example: Example, rng: Random) -> Example:
    """Put something before the sentence: a header, a lead-in, an introduction, or a relative in the patient's place."""
    letters, text = example
    lot, frames = rng.random(), _frames()
    if _HEADER.match(text):
        return example
    if lot < 0.01:
        return Example(
            "", f"{rng.choice(_lexicon()[rng.choice([*LETTERS])]['header'])}: {rng.choice(frames['asides'])}"
        )
    if lot < 0.04 and len(text) > 40:
        # A sub-header stays in force when the writer moves on to something else.
        return Example(letters, f"{rng.choice(_lexicon()[rng.choice([*LETTERS])]['header'])}: {text}")
    if lot < 0.2:
        own = [domain for domain, letter in LETTERS.items() if letter in letters.lower()]
        header = rng.choice(_lexicon()[rng.choice([*own, _OTHER]) if len(own) == 1 else _OTHER]["header"])
        return Example(letters, f"{header.upper() if rng.random() < 0.6 else header}: {text}")
    if lot < 0.3:
        return Example(letters, f"{_compose(rng.choice(frames['leads']), rng).text[:-1]} {_lower_first(text)}")
    if not _SUBJECT.match(text):
        return example
    if lot < 0.4:
        return Example(letters, _SUBJECT.sub(_compose(rng.choice(frames["introductions"]), rng).text[:-1] + " ", text))
    if lot < 0.45 and letters.isupper() and len(letters) == 1 and len(text) < 70 and not _SOMEONE_ELSE.search(text):
        return Example("", _SUBJECT.sub(rng.choice(frames["relatives"]) + " ", text))
    return Example(letters, _SUBJECT.sub("The patient ", text)) if lot < 0.65 else example


def _roughen(text: str, rng: Random) -> str:
    """A typing slip, a lost full stop, or one letter case throughout."""
    if rng.random() < 0.12 and (words := list(re.finditer(r"[a-z]{6,}", text))):
        word = rng.choice(words)
        at = rng.randrange(word.start() + 2, word.end() - 1)
        slip = rng.choice((text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]))
        text = text[:at] + slip + text[at + 2 :]
    text = text.rstrip(".") if rng.random() < 0.15 else text
    return rng.choices((text, text.lower(), text.upper()), (18, 1, 1))[0]


def _lower_first(text: str) -> str:
    return text if text[1:2].isupper() or text.startswith("I ") else text[:1].lower() + text[1:]
