"""The model-labelled sections in `data/starter/`, and the default model fitted to them and to a site's labels."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from adrd_assets.decline.cue_model import CueModel, fit_cue_model
from adrd_assets.decline.lexicon import DATA
from adrd_assets.decline.mentions import Mention, find_mentions

SENTENCE_WEIGHT, SITE_WEIGHT = 0.5, 2.0
"""Against a starter section's 1. A lone sentence lacks the setting that may change its meaning."""


class Example(NamedTuple):
    text: str
    label: int
    weight: float


@cache
def read_starter() -> list[Example]:
    examples = []
    for path in sorted((DATA / "starter").glob("*.tsv")):
        weight = SENTENCE_WEIGHT if path.stem == "single_sentences" else 1.0
        rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:])
        examples += [Example(text.replace("\\n", "\n"), int(label), weight) for label, text in rows]
    return examples


def fit_default_model(
    labelled: Iterable[tuple[str, int]] = (), *, headers: Mapping[str, str] | None = None
) -> CueModel:
    """Fit to the starter and a site's own (text, label). It takes about a second, so no weights are shipped."""
    own = [Example(text, label, SITE_WEIGHT) for text, label in sorted(labelled)]
    _, labels, weights = zip(*read_starter(), *own, strict=True)
    return fit_cue_model(_describe_starter() + [find_mentions(each.text, headers) for each in own], labels, weights)


@cache
def _describe_starter() -> list[list[Mention]]:
    return [find_mentions(example.text) for example in read_starter()]
