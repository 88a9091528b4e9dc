"""One labeller's work: what to show next, and what to do with an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from json import loads
from typing import Any, Protocol

import polars as pl

from adrd_assets.labelling.tasks import TASKS
from adrd_assets.text.labels import Answered, measure_agreement

RANDOM_EVERY = 3
CONTEXT_CHARS = 700
_PASSAGE = ("site", "patient_id", "note_id", "text")

Row = dict[str, Any]


class Saved(Answered, Protocol):
    @property
    def labeller(self) -> str: ...
    @property
    def saved_at(self) -> str: ...


class Records(Protocol):
    """The study, as the page needs it."""

    def read_queue(self, task: str) -> pl.DataFrame: ...
    def read_note(self, site: str, patient_id: str, note_id: str) -> str: ...
    def read_labels(self, task: str) -> Sequence[Saved]: ...
    def save(self, task: str, passage: Row, answer: dict[str, str], labeller: str) -> None: ...


@dataclass
class Desk:
    records: Records
    labeller: str
    identify: Callable[..., str]
    _shown: dict[tuple[str, str], Row] = field(default_factory=dict)
    """What was on the screen can still be answered after a training has changed the queue."""

    def show(self, task: str, *, back: int = 0) -> Row:
        """The next passage, or the one that this labeller answered `back` answers ago, and the progress so far."""
        labels, queue = self.records.read_labels(task), self.records.read_queue(task)
        own = sorted((label for label in labels if label.labeller == self.labeller), key=lambda label: label.saved_at)
        back = min(back, len(own))
        if back:
            earlier = own[-back]
            place = queue.filter(**{name: getattr(earlier, name) for name in _PASSAGE}).head(1).to_dicts()
            passage = (place or [{}])[0] | {name: getattr(earlier, name) for name in (*_PASSAGE, "is_random")}
            shown = self._present(task, passage) | {"answer": dict(earlier.answer)}
        else:
            upcoming = choose_next(queue, labels, self.labeller)
            shown = self._present(task, upcoming) if upcoming else {}
        answered = [label for label in labels if label.answer]
        return {
            "labeller": self.labeller,
            "passage": shown or None,
            "back": back,
            "n_own": sum(label.labeller == self.labeller for label in answered),
            "n_all": len(answered),
            "n_random": sum(label.is_random for label in answered),
            "agreement": measure_agreement(labels, [*TASKS[task].fields]).to_dicts(),
        }

    def answer(self, task: str, key: str, answer: dict[str, str]) -> None:
        """Save an answer to a passage that was shown; an empty one skips it. Anything else is a ValueError."""
        if (task, key) not in self._shown or not (answer == {} or TASKS[task].accepts(answer)):
            raise ValueError("That is not an answer to a passage on this page.")
        self.records.save(task, self._shown[task, key], answer, self.labeller)

    def _present(self, task: str, passage: Row) -> Row:
        key = self.identify(*(passage[name] for name in _PASSAGE))
        self._shown[task, key] = passage
        note = self.records.read_note(*(passage[name] for name in _PASSAGE[:3])) if "start" in passage else ""
        start, end = passage.get("start", 0), passage.get("end", 0)
        if not "".join(passage["text"].split()).endswith("".join(note[start:end].split()) or "\n"):
            note = ""  # amended since the queue was made
        return {
            "key": key,
            "before": note[max(start - CONTEXT_CHARS, 0) : start],
            "text": note[start:end] or passage["text"],
            "after": note[end : end + CONTEXT_CHARS],
            "is_random": passage["is_random"],
            # A guess on show would pull the labels towards it, and flatter the model that they measure.
            "guess": None if passage["is_random"] else loads(passage.get("guess", "null")),
        }


def choose_next(queue: pl.DataFrame, labels: Sequence[Saved], labeller: str) -> Row | None:
    """Every third passage is random. Each labeller gets all of those, which measures agreement; the rest go to one."""
    own = [label for label in labels if label.labeller == labeller]
    done = [*own, *(label for label in labels if label.answer and not label.is_random)]
    schema = dict.fromkeys(_PASSAGE, pl.String)
    taken = pl.DataFrame([[getattr(label, name) for name in _PASSAGE] for label in done], schema, orient="row")
    is_random_due = len(own) % RANDOM_EVERY == 1
    left = queue.join(taken, on=_PASSAGE, how="anti")
    left = left.filter(pl.col("is_random") | ~pl.col("text").is_in(taken["text"].to_list()))
    ranked = left.sort(pl.col("is_random") != is_random_due, "position", *_PASSAGE)
    return ranked.row(0, named=True) if ranked.height else None
