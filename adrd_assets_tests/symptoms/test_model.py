import csv
import io
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer
from typer.testing import CliRunner

from adrd_assets.assets import symptom_model as steps
from adrd_assets.assets.symptom_reader import describe_starter, locate_starter_encoder, open_cached, open_reader
from adrd_assets.cli.main import app
from adrd_assets.errors import InputError, Unavailable
from adrd_assets.graph.step import Run
from adrd_assets.schemas.symptoms import DOMAINS
from adrd_assets.settings.loading import load_settings
from adrd_assets.symptoms import fitting
from adrd_assets.symptoms.accuracy import measure_accuracy
from adrd_assets.symptoms.card import PART, STARTER_ENCODER, Card
from adrd_assets.symptoms.counting import read_texts
from adrd_assets.symptoms.domains import read_answers
from adrd_assets.symptoms.starter import read_starter, vary
from resources import labels
from resources.device import Device
from resources.errors import ResourceError
from resources.labels import Label
from resources.study_folder import StudyFolder
from resources.text_cache import TextCache

CPU = Device("cpu")
BLANK = dict.fromkeys(DOMAINS, "none")
STAND_IN_WORDS = {f"{state}{d}": BLANK | {d: state} for d in DOMAINS for state in ("impaired", "intact", "none")}


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    root = tmp_path_factory.mktemp("starter")
    return open_reader(describe_starter(locate_starter_encoder(root)), {}, CPU, root)


@pytest.fixture
def study(tmp_path):
    """A study folder that holds a tiny stand-in for BioBERT."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *STAND_IN_WORDS]
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    shape |= {"initializer_range": 0.2, "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    torch.manual_seed(0)
    network = BertModel(BertConfig(vocab_size=len(words), **shape))
    # With nothing else to tell tokens apart, a few dozen steps are enough to learn the words.
    for table in (network.embeddings.position_embeddings, network.embeddings.token_type_embeddings):
        table.weight.data.zero_()
    network.embeddings.word_embeddings.weight.data[:5] = 0
    network.save_pretrained(tmp_path / "tiny")
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(tmp_path / "tiny")
    return StudyFolder(tmp_path)


def run_step(study, config, *, previous=None, n_patients=60):
    study.settings_file.write_text(json.dumps(config))
    run = Run(study, study.root, TextCache(study.make_private() / "cache"), previous or {})
    people = pl.DataFrame({"site": "s", "patient_id": [f"p{n}" for n in range(n_patients)]})
    model, *others = steps.symptom_model(people, people.lazy(), load_settings(study.root).symptoms, 0, CPU, run)
    return run, model, *others


def card_of(model):
    return Card.from_bytes(model.filter(part=PART)["data"].item())


def label_the_stand_ins_language(study):
    given = [
        Label("s", f"p{n}", "n", text, each, "a", is_random=n >= 12)
        for n in range(14)
        for text, each in STAND_IN_WORDS.items()
    ]
    labels.append(study, "sentences", given)


def test_the_starter_set_is_well_formed_and_holds_no_outside_sentence(shared_data):
    examples = read_starter()
    assert all(set(letters) <= set("meolvnsMEOLVNS") and text.strip() for letters, text in examples)
    outside = pl.read_csv(shared_data / "clinical_text" / "symptoms.csv")["text"]
    assert {text for _, text in examples if len(text) > 40}.isdisjoint(outside)
    varied = vary(examples, 2000, seed=1)
    assert varied == vary(examples, 2000, seed=1)
    assert not [text for _, text in varied if "{" in text or "|" in text]


def test_the_starter_reads_real_sentences(starter, shared_data):
    rows = pl.read_csv(shared_data / "clinical_text" / "symptoms.csv")
    table = measure_accuracy(
        read_answers(rows.to_dicts()), read_texts(rows["text"], starter), rows["note_id"], resamples=1
    )
    assert table.filter(domain="mean")["f1"].min() > 0.86


def test_an_answer_does_not_depend_on_the_other_sentences(starter):
    texts = [text for _, text in read_starter()[::150]]
    together = starter(texts)
    assert np.array_equal(together[::-3], starter(texts[::-3]))
    assert np.array_equal(together[4:5], starter(texts[4:5]))


def test_the_command_answers_every_row_in_order(tmp_path):
    texts = [
        "He is very forgetful. Gait is normal.",
        "",
        "FAMILY HISTORY: Tremor, insomnia.",
        "Sleeps poorly,\nsnores.",
    ]
    pl.DataFrame({"id": range(4), "text": texts}).write_csv(tmp_path / "in.csv")
    result = CliRunner().invoke(app, ["text", "symptoms", str(tmp_path / "in.csv")], catch_exceptions=False)
    expected = [{"memory": "impaired", "motor": "intact"}, {}, {}, {"sleep": "impaired"}]
    assert list(csv.DictReader(io.StringIO(result.stdout))) == [BLANK | each for each in expected]
    (tmp_path / "in.csv").write_text("id,words\n1,He forgets.\n")
    with pytest.raises(InputError, match="column text is missing"):
        CliRunner().invoke(app, ["text", "symptoms", str(tmp_path / "in.csv")], catch_exceptions=False)


def test_the_paper_preset_trains_eight_models_once(study, monkeypatch):
    label_the_stand_ins_language(study)
    config = {"preset": "paper", "symptoms": {"encoder": "tiny", "trials": 2, "learning_rate": 0.01, "epochs": 6}}
    run, model, training, accuracy, _ = run_step(study, config)
    assert (card_of(model).kind, model.height) == ("separate", 1 + 8)
    assert set(training["patient_id"]) == {f"p{n}" for n in range(12)}
    assert accuracy.filter(domain="mean")["f1"].min() > 0.9
    assert sum("trial" in name for name in run.metrics) == 8 * 2

    monkeypatch.setattr(fitting.Trainer, "train_separate", None)
    labels.append(study, "sentences", [Label("s", "p30", "n", "other", BLANK, "a", is_random=True)])
    assert run_step(study, config, previous={"symptom_model": model.lazy()})[1].equals(model)


def test_the_paper_preset_without_labels_says_that_it_uses_the_starter(study):
    run, model, training, accuracy, _ = run_step(study, {"preset": "paper", "symptoms": {"encoder": "./absent"}})
    assert (card_of(model).kind, card_of(model).encoder) == ("starter", STARTER_ENCODER)
    assert "starter model" in run.remarks[0]
    assert training.is_empty()
    assert accuracy.is_empty()


def test_the_paper_preset_with_labels_fails_rather_than_swap_its_encoder(study):
    label_the_stand_ins_language(study)
    with pytest.raises(ResourceError, match="absent"):
        run_step(study, {"preset": "paper", "symptoms": {"encoder": "./absent"}})


def test_the_starters_weights_are_never_put_on_another_encoder(study, monkeypatch):
    with pytest.raises(InputError, match="starter_encoder"):
        run_step(study, {"symptoms": {"starter_encoder": "tiny"}})
    monkeypatch.setattr("adrd_assets.assets.symptom_reader.STARTER_ENCODER", "./absent")
    with pytest.raises(Unavailable, match="starter_encoder"):
        run_step(study, {"notes": {"encoder": "tiny"}})


def test_another_encoder_learns_from_the_starter_set_and_the_labels(study, monkeypatch):
    monkeypatch.setattr(fitting, "STARTER_EPOCH_SIZE", 32)
    label_the_stand_ins_language(study)
    _, model, _, accuracy, _ = run_step(study, {"symptoms": {"encoder": "tiny", "learning_rate": 0.01, "epochs": 8}})
    assert card_of(model).kind == "shared"
    assert accuracy.filter(domain="mean")["f1"].min() > 0.9


def test_labels_teach_the_starter_a_local_term_and_it_keeps_the_rest(study, starter, monkeypatch):
    monkeypatch.setattr(fitting, "FEWEST_REHEARSED", 8)
    taught = Label("s", "p0", "n", "", BLANK | {"sleep": "impaired"}, "a", is_random=False)
    openings = ("He is", "She is", "Pt is", "Still", "Again", "Now", "Often", "Remains")
    given = [replace(taught, patient_id=f"p{n}", text=f"{each} code purple.") for n, each in enumerate(openings)]
    labels.append(study, "sentences", [*given, replace(taught, patient_id="gone")])
    run, model, training, *_ = run_step(study, {"symptoms": {"batch_size": 4}})
    assert (card_of(model).kind, training.height) == ("continued", 8)
    texts = ["The patient is code purple.", "She forgets names.", "Denies chest pain."]
    after = open_cached(dict(model.rows()), CPU, run)(texts, ["s/p0"] * 3).argmax(2)
    assert starter(texts).argmax(2)[0, -1] == 0
    assert after.tolist() == [[0, 0, 0, 0, 0, 0, 2], [2, 0, 0, 0, 0, 0, 0], [0] * 7]


def test_a_patient_is_on_one_side_of_the_split():
    patients = [f"p{n % 20}" for n in range(100)]
    is_held = fitting.split_by_patient(patients, seed=0)
    assert is_held.sum() == 20
    assert set(np.array(patients)[is_held]).isdisjoint(np.array(patients)[~is_held])
