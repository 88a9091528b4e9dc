"""The seven domains, and how their answers are put to a network."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

LETTERS = {
    "memory": "m",
    "executive": "e",
    "motor": "o",
    "language": "l",
    "visuospatial": "v",
    "neuropsychiatric": "n",
    "sleep": "s",
}
"""In the starter files a capital marks the domain as impaired, and a small letter as intact."""
STATES = ("none", "intact", "impaired")
NONE, INTACT, IMPAIRED, UNKNOWN = 0, 1, 2, -1


def read_letters(labels: Sequence[str]) -> np.ndarray:
    """States by sentence and domain. Impaired wins over intact."""
    rows = [
        [IMPAIRED if each.upper() in label else int(each in label) for each in LETTERS.values()] for label in labels
    ]
    return np.array(rows, np.int8).reshape(-1, len(LETTERS))


def read_answers(answers: Sequence[Mapping[str, str | None]]) -> np.ndarray:
    """States by sentence and domain, from their names."""
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(STATES)}
    rows = [[numbers.get(answer[domain], UNKNOWN) for domain in LETTERS] for answer in answers]
    return np.array(rows, np.int8).reshape(-1, len(LETTERS))


def pose_questions(states: np.ndarray) -> np.ndarray:
    """Two targets for each domain, side by side: is it impaired, and if not, is it said to be intact?"""
    is_unknown = states == UNKNOWN
    impaired = np.where(is_unknown, np.nan, states == IMPAIRED)
    intact = np.where(is_unknown | (states == IMPAIRED), np.nan, states == INTACT)
    return np.stack([impaired, intact], -1).reshape(len(states), 2 * states.shape[1]).astype(np.float32)


def read_logits(logits: np.ndarray) -> np.ndarray:
    """From the logits of `pose_questions` to probabilities by sentence, domain and state."""
    # One number at a time, a vectorised exp can round by position in the array; in float64 that never shows.
    yes = (1 + np.tanh(logits.astype(np.float64) / 2)) / 2
    impaired, intact = yes[:, 0::2], (1 - yes[:, 0::2]) * yes[:, 1::2]
    return np.stack([1 - impaired - intact, intact, impaired], -1).clip(0, 1).astype(np.float32)


def read_keywords() -> dict[str, str]:
    """A regular expression for each domain's commonest word stems."""
    lines = (Path(__file__).parent / "data" / "keywords.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return dict(line.split("\t") for line in lines)
