"""From several labellers' answers to one per passage, and which of those may train a model."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Protocol

import polars as pl

from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.labelling import Agreement

HELD_OUT_SHARE = 0.2
_COLUMNS = ("site", "patient_id", "note_id", "text")


class Answered(Protocol):
    """What is needed of `resources.labels.Label`."""

    @property
    def site(self) -> str: ...
    @property
    def patient_id(self) -> str: ...
    @property
    def note_id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def answer(self) -> Mapping[str, str]: ...
    @property
    def is_random(self) -> bool: ...


def draw_lot(*words: str) -> float:
    """A number from 0 to 1 that depends on these words alone, so a sample stays as it is when a study grows."""
    return int.from_bytes(hashlib.sha256("\0".join(words).encode(errors="replace")).digest()[:6]) / 2**48


def is_held_out(site: str, patient_id: str) -> bool:
    """Whether a patient supplies the random sample. The others supply the passages that train."""
    return draw_lot("held out", site, patient_id) < HELD_OUT_SHARE


def keep_present(labels: Sequence[Answered], patients: pl.LazyFrame) -> list[Answered]:
    """Labels go with their patient's extract. Those that were imported with no patient have no site."""
    named = patients.filter(pl.col("patient_id").is_in([label.patient_id for label in labels]))
    present = set(named.select(PATIENT).collect().iter_rows()) if labels else set()
    return [label for label in labels if not label.site or (label.site, label.patient_id) in present]


def settle_labels(labels: Iterable[Answered], fields: Sequence[str]) -> pl.DataFrame:
    """One row per answered passage: site, patient_id, note_id, text, `is_random`, `may_train`, and each field.

    A field is the majority's answer, and null on a tie. No patient with a label in the random sample may train.
    """
    rows = []
    for key, given in _group_by_passage(labels):
        votes = [_find_majority([label.answer.get(name) for label in given]) for name in fields]
        rows.append((*key, *votes, any(label.is_random for label in given)))
    schema = pl.Schema({**dict.fromkeys((*_COLUMNS, *fields), pl.String()), "is_random": pl.Boolean()})
    settled = pl.DataFrame(rows, schema=schema, orient="row")
    return settled.with_columns(may_train=~pl.col("is_random").any().over(PATIENT))


def measure_agreement(labels: Iterable[Answered], fields: Sequence[str]) -> pl.DataFrame:
    """Fleiss' kappa for each field, on passages with two or more answers. Each passage weighs the same."""
    shared = [given for _, given in _group_by_passage(labels) if len(given) > 1]
    rows = []
    for name in fields if shared else ():
        observed, shares = 0.0, dict[str | None, float]()
        for given in shared:
            for answer, n in Counter(label.answer.get(name) for label in given).items():
                observed += n * (n - 1) / (len(given) * (len(given) - 1)) / len(shared)
                shares[answer] = shares.get(answer, 0) + n / len(given) / len(shared)
        chance = sum(share**2 for share in shares.values())
        rows.append(
            (name, len(shared), min(observed, 1), (observed - chance) / (1 - chance) if len(shares) > 1 else None)
        )
    return pl.DataFrame(rows, schema=Agreement.polars_schema(), orient="row")


def _group_by_passage(labels: Iterable[Answered]) -> Iterator[tuple[tuple[str, ...], list[Answered]]]:
    def passage(label: Answered) -> tuple[str, ...]:
        return label.site, label.patient_id, label.note_id, label.text

    answered = sorted((label for label in labels if label.answer), key=passage)
    return ((key, list(group)) for key, group in groupby(answered, passage))


def _find_majority(answers: list[str | None]) -> str | None:
    (first, most), *others = Counter(answers).most_common(2)
    return None if others and others[0][1] == most else first
