"""A memory-clinic note at each dementia patient's last visit, and short earlier notes for everyone else."""

import random
from collections.abc import Iterator
from typing import Any

import polars as pl

from adrd_assets.simulate.plan import YEAR, Plan, load_yaml

PRONOUNS = {
    "female": {"He": "She", "he": "she", "His": "Her", "his": "her", "him": "her", "Title": "Ms. X", "person": "woman"},
    "male": {"He": "He", "he": "he", "His": "His", "his": "his", "him": "him", "Title": "Mr. X", "person": "man"},
}
SCHEMA = {"row": pl.Int64, "day": pl.Int64, "text": pl.String, "provider_id": pl.String, "note_type": pl.String}
Person = dict[str, Any]


def draw_notes(plan: Plan, people: pl.DataFrame) -> pl.DataFrame:
    # One draw at a time is many times quicker from the standard library's generator.
    rng = random.Random(int(plan.rng("notes").integers(2**62)))
    templates = load_yaml("templates")
    offset = rng.randrange(len(templates))
    providers = people["provider_id"].drop_nulls().unique().sort()
    template_of = {name: templates[(offset + i) % len(templates)] for i, name in enumerate(providers) if plan.templates}
    rows = []
    for row, person in enumerate(people.iter_rows(named=True)):
        words = PRONOUNS.get(person["sex"], PRONOUNS["female"])
        if person["group"] == "dementia":
            template = template_of.get(person["provider_id"], templates[0])
            text = _write_clinic_note(rng, plan, person, template, words)
            rows.append((row, person["last"], text, person["provider_id"], "Progress Note"))
        else:
            rows += [(row, day, text.format(**words), None, "Progress Note") for day, text in _write_early(rng, person)]
    notes = pl.DataFrame(rows, schema=SCHEMA, orient="row").sort("row", "day", maintain_order=True)
    return notes.with_columns(note_id=pl.format("N{}", pl.int_range(1, pl.len() + 1)))


def _write_clinic_note(rng: random.Random, plan: Plan, person: Person, template: str, words: dict[str, str]) -> str:
    pools, clinic = load_yaml("sentences"), load_yaml("clinic")
    diagnosis = clinic["diagnoses"][person["diagnosis"]]["name"]
    if person["flaw"] == "short_note":
        return f"IMPRESSION: {diagnosis}. Brief visit; prescriptions renewed."
    anyones = [sentence for each in plan.profiles for sentence in pools["subtypes"][each["name"]]]
    own = pools["subtypes"][plan.profiles[person["profile"]]["name"]] if plan.subtypes else anyones
    history = rng.sample(own, rng.randint(4, 5))
    if rng.random() < 0.3:
        history.append(rng.choice([sentence for sentence in anyones if sentence not in history]))
    parts = {"history": history, "exam": [f"Pulse {rng.randint(58, 92)}, afebrile."]}
    for domain in clinic["domains"]:
        if person[domain] != "none":
            by_section = pools["symptoms"][domain][person[domain]]
            count = rng.randint(1, len(by_section)) if person[domain] == "impaired" else 1
            for section in rng.sample(list(by_section), count):
                parts[section].append(rng.choice(by_section[section]))
    rng.shuffle(history)
    text = template.format(
        history=" ".join([rng.choice(pools["opening"]), *history]),
        exam=" ".join(parts["exam"]),
        family=rng.choice(pools["family"]),
        impression=rng.choice(pools["impression"]),
    )
    age = int(person["age"] + (person["last"] - person["anchor"]) / YEAR)
    return text.format(age=age, diagnosis=diagnosis, **words)


def _write_early(rng: random.Random, person: Person) -> Iterator[tuple[int, str]]:
    """Two notes from the four years before the anchor. An uncoded patient's evidence comes up a second time."""
    pools = load_yaml("sentences")
    earliest = max(person["start"], person["anchor"] - 4 * 365 + 1)
    notes = [(rng.randrange(earliest, person["anchor"]), "no_evidence") for _ in range(2)]
    if person["evidence"] is not None:
        notes[1] = (person["evidence"], "evidence")
        if person["group"] == "uncoded":
            notes.append((person["anchor"], "evidence"))
    for day, pool in notes:
        history, assessment = rng.choice(pools[pool])
        yield day, f"HISTORY: {history}\nASSESSMENT: {assessment}"
