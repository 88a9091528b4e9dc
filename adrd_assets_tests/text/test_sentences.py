import csv
import gzip
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.settings.sections import HeaderSettings, SectionKind
from adrd_assets.text.sections import split_sections
from adrd_assets.text.sentences import MAX_CHARS, split_sentences

LETTER = "She has been more forgetful since the spring, and her daughter now handles all of the bills."


@pytest.mark.parametrize(
    ("note", "kinds"),
    [
        ("HPI: Forgetful.\nFAMILY HISTORY: Dementia.\nIMP: AD.", ["history", "family_history", "impression"]),
        ("HX: Falls.\n\nFHX: None.\n\nMS: Alert.", ["history", "family_history", "examination"]),
        ("HISTORY\nFalls.\nPHYSICAL EXAM\nSlow gait.", ["history", "examination"]),
        ("SUBJECTIVE: Falls. FAMILY HISTORY: Stroke. OBJECTIVE: Slow.", ["history", "family_history", "examination"]),
        ("FAMILY HISTORY Mother had dementia.\nIMPRESSION Likely AD.", ["family_history", "impression"]),
        ("feels low FAMILY HISTORY: stroke", ["untitled", "family_history"]),
        ("## Interval History\r\nFalls.\r\n**Medications:** none", ["history", "medications"]),
        ("FAMILY HISTORY:\nMother: dementia\nNeuro: tremor", ["family_history"] * 3),
        ("MEDICATIONS: None.\nCAREGIVER INTERVIEW: Wanders.", ["medications", "other"]),
        (f"ALLERGIES: None.\n\n{LETTER}", ["allergies", "untitled"]),
        (
            "ROS: Well.\nAllergy/Immunology: None.\nNeuro: Falls.\nMood: Low.",
            ["review", "allergies", "review", "review"],
        ),
        ("Medications: Forgets doses.\nSleep: Poor.", ["medications", "untitled"]),
        ("MEDICATIONS:\nSleep: trazodone\nMood: sertraline", ["medications"] * 3),
        ("HPI: Vague.\nEducation: 12 years.\nMemory: Poor.", ["history"] * 3),
        ("Seen at 10:30 today.\nNormal exam\nHis history is as follows: falls.", ["untitled"]),
    ],
)
def test_sections(note, kinds):
    assert [section.kind for section in split_sections(note)] == kinds


def test_sub_headers_can_stay_inside_their_section():
    note = "EXAM: Alert.\nGAIT: Slow.\nPLAN: Return."
    assert [(each.header, each.parent) for each in split_sections(note)][1] == ("GAIT", "EXAM")
    whole = [note[each.start : each.end] for each in split_sections(note, nested=False)]
    assert whole == ["EXAM: Alert.\nGAIT: Slow.", "PLAN: Return."]


def test_a_providers_own_headers_win():
    rules = HeaderSettings(everyone={"Kin": "social_history"}, by_provider={"north/7": {"kin": "family_history"}})
    kinds = [split_sections("KIN\nStroke.", headers=rules.of(site, "7"))[0].kind for site in ("north", "south")]
    assert kinds == ["family_history", "social_history"]


@pytest.mark.parametrize(
    ("note", "texts"),
    [
        ("MMSE was 20/30. 3 falls since.", ["MMSE was 20/30.", "3 falls since."]),
        ("Dr. Lee gave 2.5 mg p.o. daily. It helped.", ["Dr. Lee gave 2.5 mg p.o. daily.", "It helped."]),
        ("EXAM: Alert. JUDGMENT: Good. Fair insight.", ["Alert.", "JUDGMENT: Good.", "JUDGMENT: Fair insight."]),
        ("IMPRESSION:\n1. Memory loss\n2. Insomnia", ["Memory loss", "Insomnia"]),
        ("• no tremor\n• poor sleep", ["no tremor", "poor sleep"]),
        ("He denies falls,\ntremor or weakness.", ["He denies falls, tremor or weakness."]),
        ("Mood is low.Sleep is fine.", ["Mood is low.", "Sleep is fine."]),
        ("RECALL: 0/3", ["RECALL: 0/3"]),
        ("ROS:\nTremor: +\nFalls: (-)\nRecall: 0\nGait: ____", ["Tremor: +", "Falls: (-)", "Recall: 0"]),
        ("Assessment:\n1. Memory loss:\nPlan: MRI.\nMood:", ["Memory loss", "Plan: MRI."]),
        ("Denies:\n- falls\n- tremor\nShe snores.", ["Denies:", "Denies: falls", "Denies: tremor", "She snores."]),
        ("He denies these:\nFalls\n\nSnoring", ["He denies these:", "He denies these: Falls", "Snoring"]),
        ("EXAM:\nOrientation\n  poor to time", ["Orientation: poor to time"]),
    ],
)
def test_sentences(note, texts):
    assert [sentence.text for sentence in split_sentences(note)] == texts


PIECES = [
    "EXAM",
    "Plan",
    "FHX",
    "gait",
    "No",
    "slow",
    "é",
    "1",
    "2/3",
    ":",
    ".",
    ", ",
    " ",
    " ",
    "\n",
    "\r\n",
    "- ",
    ")",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=60))
def test_every_word_is_in_one_sentence_or_one_header(note):
    sections, sentences = split_sections(note), split_sentences(note)
    assert {section.kind for section in sections} <= set(get_args(SectionKind))
    headers = [(each.start, each.body_start) for each in sections]
    # A problem that is written as a heading is both.
    bodies = [each[:2] for each in sentences if not any(a <= each.start and each.end <= b for a, b in headers)]
    spans = sorted(headers + bodies)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    covered = {place for span in spans for place in range(*span)}
    assert all(place in covered for place, character in enumerate(note) if character.isalpha())


@pytest.mark.parametrize("filler", ["word, ", "x", " ", "A ", ". ", "\n", "-", "."])
def test_a_long_run_is_cut_and_none_of_it_is_lost(filler):
    sentences = split_sentences("Start " + filler * 20_000 + " tremor")
    assert max(each.end - each.start for each in sentences) <= MAX_CHARS
    assert sentences[-1].text.endswith("tremor")


def test_real_sentences_end_where_their_labeller_ended_them(shared_data):
    folder, notes = shared_data / "clinical_text", {}
    for name in ("mtsamples", "aci_bench"):
        with gzip.open(folder / f"{name}.csv.gz", "rt", encoding="utf-8") as file:
            notes |= {row["note_id"]: row["text"] for row in csv.DictReader(file)}
    rows = list(csv.DictReader((folder / "symptoms.csv").read_text(encoding="utf-8").splitlines()))
    n_same = sum(
        notes[row["note_id"]].find(row["text"]) + len(row["text"])
        in {s.end for s in split_sentences(notes[row["note_id"]])}
        for row in rows
    )
    assert n_same / len(rows) > 0.95
