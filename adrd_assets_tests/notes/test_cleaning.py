import random
import textwrap

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.notes.cleaning import clean_notes, cut_in_chunks
from adrd_assets.notes.masking import mask_identity
from benchmarks.note_recovery import BONE, HEART, NERVE, STYLES, write_notes

FINDINGS = {
    kind: [f"{opening} {kind} {ending}." for opening, ending in pairs]
    for kind, pairs in {
        "tremor": [("A coarse", "affects the left hand"), ("Writing worsens the", "by a good deal")],
        "aphasia": [("A fluent", "hampers every conversation"), ("Therapy helped the", "only a little")],
    }.items()
}


def clean_one(text):
    return " ".join(clean_notes([text], [None]).texts[0].split())


@pytest.mark.parametrize(
    ("hers", "his"),
    [
        ("Mrs. Okonkwo is a 72-year-old woman.", "Mr. Smith is a 81-year-old man."),
        ("She told her husband; we saw her herself.", "He told his wife; we saw him himself."),
        ("Mary Ann O'Neil, 72 yo F, came on 3 May.", "John Zzyzx, 68 yo M, came on 14 June."),
        ("MS. GARCIA IS A FEMALE. SHE FALLS.", "MR. JONES IS A MALE. HE FALLS."),
        ("ms. quill is a lady. quill falls often.", "mr. stone is a gentleman. stone falls often."),
        ("Mom gets lost. She's 90F today.", "Dad gets lost. He's 85M today."),
    ],
)
def test_notes_that_differ_only_in_who_they_are_about_become_equal(hers, his):
    assert clean_one(hers) == clean_one(his) != ""


@pytest.mark.parametrize(
    "text",
    ["Parkinson's disease with Lewy bodies.", "MS and mild MR were excluded.", "B12 and HbA1c; Aricept. Falls often."],
)
def test_clinical_words_survive_masking(text):
    assert mask_identity(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Mr. Walker uses a walker", "uses a walker"),
        ("Gait is slow. Denies tremor, falls or\nhallucinations but sleeps badly.", "Gait is slow but sleeps badly"),
        ("No longer drives at night.", "No longer drives at night"),
    ],
)
def test_what_cleaning_leaves(text, left):
    assert clean_one(text) == left


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("abé .\n\t", max_size=200), st.integers(1, 30))
def test_chunks_keep_every_character_within_the_limit(text, limit):
    chunks = cut_in_chunks(text, limit)
    assert max(map(len, chunks)) <= limit
    assert "".join("".join(chunks).split()) == "".join(text.split())


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=60), st.sampled_from([None, "a", "b"])), min_size=1, max_size=8))
def test_any_text_can_be_cleaned(notes):
    clean = clean_notes(*zip(*notes, strict=True))
    assert len(clean.texts) == len(notes)
    assert ((clean.template_shares >= 0) & (clean.template_shares <= 1)).all()


@pytest.mark.parametrize("usual", [30, 37])
def test_a_providers_favourite_kind_of_patient_is_not_taken_for_template(usual):
    rng = random.Random(0)
    templates = {"a": "MOVEMENT UNIT\nConsent is on file with the registrar.\n{}", "b": "HX: {} Copy sent to billing."}
    kinds = ["tremor"] * usual + ["aphasia"] * 40 + ["tremor"] * (40 - usual) + ["tremor", "aphasia"]
    providers = ["a"] * 40 + ["b"] * 40 + ["locum", None]
    bodies = [rng.sample(FINDINGS[kind], 2) for kind in kinds]
    texts = [
        textwrap.fill(templates.get(provider, templates["b"]).format(" ".join(body)), rng.choice([45, 70]))
        for provider, body in zip(providers, bodies, strict=True)
    ]
    assert clean_notes(texts, providers).texts == ["\n".join(body).replace(".", "") for body in bodies]


def test_templates_found_earlier_serve_a_single_new_note():
    texts = [
        f"Insurance was verified at the front desk. Complains of {ill} pain." for ill in ("hip", "ear", "jaw", "toe")
    ]
    known = clean_notes(texts[:3], ["a"] * 3).templates["phrase"]
    assert clean_notes(texts[3:], [None], known=known).texts == ["Complains of toe pain"]


@pytest.fixture(scope="module")
def reports(shared_data):
    return pl.read_csv(shared_data / "clinical_text" / "mtsamples.csv.gz").filter(pl.col("text").str.len_chars() > 512)


@pytest.mark.parametrize("style", STYLES)
def test_templates_go_and_real_reports_stay(reports, style):
    notes = write_notes(reports, (HEART, BONE, NERVE), style=style, seed=3, size=40)
    texts = clean_notes(notes["text"], notes["provider_id"]).texts
    for word in (
        "RIVERSIDE",
        "identifiers",
        "kind regards",
        "INTERPRETER",
        "proofread",
        "the sender",
        "own examination",
    ):
        assert not any(word in text for text in texts)
    bare = [reports.filter(pl.col("specialty") == each)["text"] for each in (HEART, BONE, NERVE)]
    bare = pl.concat([each.sample(fraction=1, shuffle=True, seed=3).head(40) for each in bare])
    kept, whole = (sum(len(t.split()) for t in each) for each in (texts, clean_notes(bare, [None] * 120).texts))
    assert 0.98 < kept / whole < 1.02


def test_a_few_new_notes_and_a_new_order_change_few_old_ones(reports):
    notes = write_notes(reports, (HEART, BONE, NERVE), style="woven", seed=1, size=70).sample(
        fraction=1, shuffle=True, seed=0
    )
    before = clean_notes(notes["text"][2:], notes["provider_id"][2:]).texts
    after = clean_notes(notes["text"].reverse(), notes["provider_id"].reverse()).texts[::-1][2:]
    assert sum(old != new for old, new in zip(before, after, strict=True)) <= 10
