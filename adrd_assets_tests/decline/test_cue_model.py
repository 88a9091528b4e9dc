import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from adrd_assets.decline.cue_model import NO_MENTION, PRIOR_SD, CueModel, fit_cue_model
from adrd_assets.decline.evidence import score_sections
from adrd_assets.decline.mentions import Mention, find_mentions
from adrd_assets.decline.starter import fit_default_model, read_starter

EVIDENCE = [
    "PMH: gout, Alzheimer's disease, cataracts.",
    "MEDICATIONS: atenolol, DONEPEZIL, senna.",
    "HPI: Her nephew has seen worsening memroy over the past two years.",
    "EXAM: MoCA 16/30.",
    "IMPRESSION: MCI of the amnestic type.",
    "ROS: Denies headache but admits to increasing forgetfulness.",
    "HISTORY: Limited by the patient's\ndementia.",
]
NO_EVIDENCE = [
    "FAMILY HISTORY: Stroke, dementia and gout.",
    "ROS: Denies rash, cough, dizziness or memory loss.",
    "EXAM: MMSE was twenty-nine out of thirty.",
    "EXAM: MoCA 29/30. Memory is intact.",
    "PLAN: Warned that the patch may cause confusion or memory problems.",
    "HPI: This 22-year-old had a concussion on Friday and has no memory of the accident.",
    "SOCIAL HISTORY: He cares for his wife, who has dementia.",
    "PROCEDURE: 25 mCi was injected. In the meantime the pieces were altogether removed.",
]
FILLER = "The incision is healing and the drain was removed. "


@pytest.fixture(scope="module")
def model() -> CueModel:
    return fit_default_model()


@pytest.mark.parametrize("text", EVIDENCE + NO_EVIDENCE)
def test_sections_that_are_not_in_the_starter(model, text):
    assert text not in {each.text for each in read_starter()}
    assert (score_sections(model, [text])[0] >= 0.5) == (text in EVIDENCE)


def test_a_long_section_is_read_to_its_end(model):
    text = f"COURSE: {FILLER * 3000}Her short-term memory has become very poor over the past year."
    verdict = model.read(text)
    assert verdict.probability > 0.5
    assert text[verdict.start : verdict.stop] == "memory has become very poor"


def test_many_weak_mentions_do_not_add_up(model):
    few, many = score_sections(model, ["Memory is intact. " * 20, "Memory is intact. " * 500])
    assert many == pytest.approx(few)


def test_a_sites_own_header_is_heeded(model):
    text = "Kin: Stroke, dementia and gout."
    assert model.read(text, {"Kin": "family_history"}).probability < model.read(text).probability / 2


def test_site_labels_move_the_model_in_any_order(model):
    own = [(f"Form {number}: dementia pathway box printed.", 0) for number in range(12)] + [(EVIDENCE[0], 1)]
    tuned, text = fit_default_model(own), "Form 99: dementia pathway box printed."
    assert tuned.read(text).probability < 0.5 < model.read(text).probability
    assert CueModel.from_bytes(tuned.to_bytes()) == fit_default_model(own[::-1])


def test_with_one_mention_a_section_it_is_ridge_logistic_regression():
    rows = [[number % 2, number % 3 == 0, number % 5 == 0, 1] for number in range(60)]
    labels = [int(number % 2 == 1 or number % 7 == 0) for number in range(60)]
    bags = [[Mention(0, 1, [name for name, has in zip("abcd", row, strict=True) if has])] for row in rows]
    oracle = LogisticRegression(C=PRIOR_SD**2, fit_intercept=False, tol=1e-8).fit(rows, labels)
    assert list(fit_cue_model(bags, labels, [1] * 60).weights.values()) == pytest.approx(oracle.coef_[0], abs=1e-3)


PIECES = [
    "memory",
    "MMSE",
    "dementia",
    "no",
    "poor",
    "2/3",
    "99/0",
    "28",
    ":",
    ".",
    ";",
    "\n",
    " ",
    "İ",
    "ß",
    "(-)",
    "²",
    "HX:",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12), st.sampled_from(["", " "]))
def test_any_text_gets_a_probability_and_places_inside_it(model, pieces, gap):
    text = gap.join(pieces)
    assert NO_MENTION <= score_sections(model, [text])[0] <= 1
    assert all(0 <= each.start < each.stop <= len(text) for each in find_mentions(text))


def test_real_sections(model, shared_data):
    with (shared_data / "clinical_text" / "decline.csv").open(encoding="utf-8", newline="") as file:
        texts, labels = zip(*((row["text"], int(row["decline"])) for row in csv.DictReader(file)), strict=True)
    assert not set(texts) & {each.text for each in read_starter()}
    scores = score_sections(model, texts)
    assert roc_auc_score(labels, scores) >= 0.95
    assert average_precision_score(labels, scores) >= 0.9
