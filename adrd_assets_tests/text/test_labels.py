from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from adrd_assets.text.labels import measure_agreement, settle_labels
from resources import labels
from resources.errors import ResourceError
from resources.labels import Label
from resources.study_folder import StudyFolder

LABEL = Label("north", "p1", "n1", "He forgets.", {"memory": "impaired"}, "a", is_random=False)


@pytest.fixture
def study(tmp_path):
    return StudyFolder(tmp_path)


def test_the_last_answer_of_each_labeller_counts(study):
    later, other = replace(LABEL, answer={"memory": "none"}), replace(LABEL, labeller="b")
    labels.append(study, "sentences", [LABEL, other])
    labels.append(study, "sentences", [later])
    assert labels.read(study, "sentences") == [later, other]
    assert labels.read(study, "sections") == []


def test_a_line_cut_short_by_a_crash_costs_no_other_label(study):
    labels.append(study, "sentences", [LABEL])
    (path,) = labels.list_files(study, "sentences")
    path.write_bytes(path.read_bytes() + b'{"format": 1, "si')
    assert labels.read(study, "sentences") == [LABEL]
    labels.append(study, "sentences", [replace(LABEL, labeller="b")])
    assert len(labels.read(study, "sentences")) == 2


@pytest.mark.parametrize(("line", "message"), [('{"format": 99}', "later release"), ("He forgets", "line 2")])
def test_an_unreadable_line_is_named_and_not_quoted(study, line, message):
    labels.append(study, "sentences", [LABEL])
    (path,) = labels.list_files(study, "sentences")
    path.write_text(f"{path.read_text()}{line}\n")
    with pytest.raises(ResourceError, match=message) as error:
        labels.read(study, "sentences")
    assert "forgets" not in str(error.value)


def test_forgetting_erases_every_answer_of_that_patient_alone(study):
    kept = replace(LABEL, site="south", text="Sleeps well.")
    for task in labels.TASKS:
        labels.append(study, task, [LABEL, kept, replace(LABEL, answer={})])
    assert labels.forget(study, [("north", "p1")]) == 4
    assert [labels.read(study, task) for task in labels.TASKS] == [[kept], [kept]]
    assert not any(b"forgets" in file.read_bytes() for file in study.private.rglob("*") if file.is_file())


def test_the_majority_decides_and_a_sampled_patient_never_trains():
    no = {"memory": "none"}
    given = [
        *(LABEL, replace(LABEL, labeller="b"), replace(LABEL, labeller="c", answer=no)),
        *(replace(LABEL, patient_id="p2"), replace(LABEL, patient_id="p2", labeller="b", answer=no)),
        *(replace(LABEL, patient_id="p3"), replace(LABEL, patient_id="p3", text="Other.", is_random=True)),
        replace(LABEL, patient_id="p4", answer={}),
    ]
    assert settle_labels(given, ["memory"]).select("patient_id", "memory", "may_train").rows() == [
        ("p1", "impaired", True),
        ("p2", None, True),
        ("p3", "impaired", False),
        ("p3", "impaired", False),
    ]


def test_agreement_is_fleiss_kappa():
    rng = np.random.default_rng(0)
    votes = np.where(rng.random((40, 3)) < 0.7, rng.integers(3, size=(40, 1)), rng.integers(3, size=(40, 3)))
    given = [
        replace(LABEL, text=str(item), labeller=str(rater), answer={"memory": str(vote)})
        for (item, rater), vote in np.ndenumerate(votes)
    ]
    found = measure_agreement([*given, LABEL], ["memory"]).row(0, named=True)
    assert found["n_passages"] == 40
    assert found["kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(votes)[0]))
