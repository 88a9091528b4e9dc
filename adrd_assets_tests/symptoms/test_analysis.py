from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from adrd_assets.cohorts.symptoms import select_symptom_cohort
from adrd_assets.errors import Unavailable
from adrd_assets.schemas.canonical import CodeMaps, Diagnoses, Encounters, Notes, Patients
from adrd_assets.schemas.symptoms import DOMAINS, STATES
from adrd_assets.settings.study import Settings
from adrd_assets.symptoms import domains
from adrd_assets.symptoms.accuracy import measure_accuracy
from adrd_assets.symptoms.counting import count_impaired, count_keywords, list_sentences, read_sentences
from adrd_assets.symptoms.differential import measure_mean_auroc, tell_apart
from adrd_assets.symptoms.profiles import profile_clusters
from adrd_assets.symptoms.queue import queue_sentences
from adrd_assets.vocabulary.dementia import load_definitions

DAY = date(2020, 1, 1)


def fill(schema, rows):
    return pl.DataFrame([{"site": "s", **row} for row in rows], schema=schema.polars_schema())


def make_notes(*texts):
    rows = [{"patient_id": f"p{n}", "note_id": f"n{n}", "date": DAY, "text": text} for n, text in enumerate(texts)]
    return fill(Notes, rows)


def read_forgets(texts, owners):
    """Memory is impaired where the text says "forgets", and the more surely the shorter it is."""
    chances = np.tile([1.0, 0, 0], (len(texts), 7, 1))
    for row, text in enumerate(texts):
        if "forgets" in text:
            chances[row, 0] = [len(text) / 100, 0, 1 - len(text) / 100]
    return chances


def read(notes, kinds=("history",)):
    return read_sentences(list_sentences(notes, kinds=kinds, headers_of=lambda *_: {}), read_forgets)


def test_the_network_and_the_tables_name_things_alike():
    assert (tuple(domains.LETTERS), domains.STATES) == (DOMAINS, STATES)


def test_only_the_chosen_sections_are_counted_unless_a_note_has_none():
    notes = make_notes(
        "HPI: He forgets. No tremor. She forgets.\nFHX: Mother forgets.", "He forgets.", "FHX: forgets", ""
    )
    sentences = read(notes)
    assert count_impaired(notes, sentences).select("memory", "motor").rows() == [(2, 0), (1, 0), (0, 0), (0, 0)]
    assert count_keywords(notes, sentences).select("memory", "motor").row(0) == (2, 1)
    assert [notes["text"][0][a:b] for a, b in sentences.select("start", "end").rows()][1] == "No tremor."


def test_the_queue_puts_doubt_first_and_keeps_the_random_patients_apart():
    notes = make_notes(*(f"HPI: Fine. He forgets{'!' * (n % 30)}" for n in range(100)))
    queue = queue_sentences(read(notes))
    assert queue.equals(queue_sentences(read(notes.reverse())))
    random, doubted = queue.filter("is_random"), queue.filter(~pl.col("is_random")).sort("position")
    assert set(random["patient_id"]).isdisjoint(doubted["patient_id"])
    assert random.height == 2 * random["patient_id"].n_unique() > 20
    assert doubted["text"].is_unique().all()
    assert doubted["text"].str.len_chars().is_sorted(descending=True)


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("default", {"p0": "AD", "p1": "DLB", "p2": "PPA", "p4": "unspecified", "p5": "AD"}),
        ("paper", {"p0": "AD", "p1": "DLB", "p2": "PPA", "p3": "PD"}),
    ],
)
def test_the_cohort(preset, expected):
    codes = ["G309", "G3183", "G3101", "G20A1", "F0390", "G309", "G309"]
    rows = [
        {"patient_id": f"p{n}", "date": DAY, "system": "ICD10CM", "code": each, "clean_code": each}
        for n, code in enumerate(codes)
        for each in (code, "I10")
    ]
    rows.append({"patient_id": "p5", "date": date(2019, 1, 1), "name": "Mixed dementia"})
    rows[4]["name"] = "Primary progressive aphasia"
    patients = fill(Patients, [{"patient_id": f"p{n}", "birth_year": 1940, "sex": "male"} for n in range(7)])
    settings = Settings.model_validate({"preset": preset, "cohort": {"min_visits": 1, "min_note_chars": 1}})
    tables = fill(Diagnoses, rows).lazy(), Encounters.blank().lazy(), make_notes(*"abcdef").lazy(), CodeMaps.blank()
    options = {"cohort": settings.cohort, "settings": settings.symptoms, "site": "s"}
    found = select_symptom_cohort(patients, *tables, definitions=load_definitions(settings.vocabulary), **options)
    assert dict(found.members.select("patient_id", "diagnosis").rows()) == expected
    assert found.flow["n_excluded"].sum() == found.exclusions.height == 7 - len(expected)
    assert found.flow["n_remaining"][-1] == len(expected)


def test_f1_matches_scikit_learn_and_ignores_undecided_labels():
    rng = np.random.default_rng(0)
    labelled = rng.integers(-1, 3, (300, 7))
    answered = np.where(rng.random((300, 7)) < 0.7, labelled.clip(0), rng.integers(3, size=(300, 7)))
    table = measure_accuracy(labelled, answered, [str(n // 3) for n in range(300)], resamples=200)
    for state in (1, 2):
        wanted = [f1_score(a[a >= 0] == state, b[a >= 0] == state) for a, b in zip(labelled.T, answered.T, strict=True)]
        assert table.filter(state=STATES[state])["f1"].to_list() == pytest.approx([*wanted, np.mean(wanted)])
    assert table.select(pl.col("f1").is_between("ci_low", "ci_high", closed="none").all()).item()


def test_the_mean_aurocs_standard_error_matches_the_bootstrap():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 300, p=[0.6, 0.3, 0.1])
    scores = (np.eye(3)[truth] + rng.normal(size=(300, 3))).round(1)
    area, sway = measure_mean_auroc(truth, scores)
    assert area == pytest.approx(roc_auc_score(np.eye(3)[truth], scores))
    resampled = [measure_mean_auroc(truth[rows], scores[rows])[0] for rows in rng.integers(300, size=(200, 300))]
    assert np.linalg.norm(sway) == pytest.approx(np.std(resampled), rel=0.15)


def plant(names, n=240):
    rng = np.random.default_rng(0)
    truth = np.arange(n) % len(names)
    people = pl.DataFrame({"site": "s", "patient_id": [f"p{n}" for n in range(n)], "diagnosis": np.array(names)[truth]})
    rates = {"model": 0.5 + 3 * np.eye(7)[truth], "keywords": np.ones((n, 7))}
    return people, {key: people.hstack(pl.DataFrame(rng.poisson(rate), DOMAINS)) for key, rate in rates.items()}


@pytest.mark.parametrize("names", [("AD", "FTD"), ("AD", "FTD", "PD")])
def test_planted_symptoms_tell_diagnoses_apart_and_noise_does_not(names):
    people, counts = plant(names)
    found = tell_apart(people.reverse(), counts, min_cell=11, seed=0)
    model, noise, gain = found.areas.filter(diagnosis="mean").to_dicts()
    assert model["auroc"] > 0.9
    assert noise["ci_low"] < 0.5 < noise["ci_high"]
    assert gain["ci_low"] > 0.3
    strongest = found.weights.filter(counts="model").sort("coefficient").unique("diagnosis", keep="last")
    assert dict(strongest.select("diagnosis", "domain").rows()) == dict(zip(names, DOMAINS, strict=False))


def test_one_specific_diagnosis_is_not_enough():
    with pytest.raises(Unavailable):
        tell_apart(*plant(("AD", "unspecified")), min_cell=11, seed=0)


def test_profiles_find_the_planted_domain_and_keep_the_verdict():
    people, counts = plant(("AD", "FTD"))
    clustering = {"view": pl.lit("icd"), "method": pl.lit("ward")}
    clusters = people.with_columns(**clustering, cluster=pl.col("diagnosis").rank("dense"), is_headline=True)
    table = profile_clusters(counts["model"], clusters, pl.select(**clustering, verdict=pl.lit("weak")))
    raised = table.filter(pl.col("p_adjusted") < 0.01, pl.col("prevalence_ratio") > 1)
    assert raised.select("cluster", "domain", "verdict").rows() == [(1, "memory", "weak"), (2, "executive", "weak")]
