"""One small study, labelled through the real command, server and browser."""

import http.client
import json
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from adrd_assets.cli.label_records import StudyRecords
from adrd_assets.errors import InputError
from adrd_assets.graph.study import Study
from adrd_assets.labelling.desk import Desk
from adrd_assets.schemas.symptoms import DOMAINS
from adrd_assets.symptoms.card import PART, Card
from resources import labels
from resources.study_folder import StudyFolder
from resources.withdrawals import Withdrawals

MARKUP = "<b id=injected>Wife</b> & <script>document.title='run'</script> came too."
BLANK = dict.fromkeys(DOMAINS, "none")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    (extract := root / "inbox" / "north" / "first").mkdir(parents=True)
    people = pl.DataFrame({"patient_id": [f"p{n}" for n in range(12)], "date": "2020-01-01"})
    people.with_columns(birth_year=1940, sex=pl.lit("F")).write_csv(extract / "patients.csv")
    people.with_columns(code=pl.lit("G30.9")).write_csv(extract / "diagnoses.csv")
    texts = [f"HPI: {MARKUP} He fell {n + 2} times.\nEXAM: Recall is poor.\nJUDGMENT: Good." for n in range(12)]
    people.with_columns(note_id="n" + pl.col("patient_id"), text=pl.Series(texts)).write_csv(extract / "notes.csv")
    settings = {"cohort": {"min_visits": 1, "min_note_chars": 10}, "symptoms": {"epochs": 1}}
    (root / "study.yaml").write_text(json.dumps(settings))
    command = [sys.executable, "-m", "adrd_assets", "label", str(root), "--labeller", "first"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield StudyFolder.open(root), server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture
def records(served, tmp_path):
    """A copy of the study with no labels."""
    shutil.copytree(served[0].root, tmp_path / "copy", ignore=shutil.ignore_patterns("labels", "dagster", "mlflow"))
    return StudyRecords(StudyFolder.open(tmp_path / "copy"))


def read_card(folder):
    return Card.from_bytes(Study(folder).scan("symptom_model").filter(part=PART).collect()["data"].item())


def test_label_reload_and_retrain_in_a_browser(served):
    folder, url = served
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    assert read_card(folder).kind == "starter"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        page = browser.new_page()
        expect.set_options(timeout=300_000)
        page.goto(url)
        expect(page.locator("#note")).to_contain_text(MARKUP)
        assert (page.locator("#injected").count(), page.title()) == (0, "Labelling")
        assert page.locator(".guess").count() == 7
        first = page.locator("#passage").text_content()
        for key in ("0", "1", "7", "7", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#origin")).to_contain_text("random")
        assert page.locator(".guess").count() == 0
        (saved,) = labels.read(folder, "sentences")
        assert (saved.answer, saved.labeller) == (BLANK | {"memory": "impaired", "sleep": "intact"}, "first")

        page.reload(wait_until="networkidle")
        expect(page.locator("#progress")).to_contain_text("first: 1 saved")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#origin")).to_contain_text("earlier answer")
        expect(page.locator("#passage")).to_have_text(first)
        expect(page.locator("#field-sleep [aria-pressed=true]")).to_have_text("intact")

        page.keyboard.press("r")
        expect(page.locator("#training")).to_contain_text(" the ")
        assert "up to date" in page.locator("#training").text_content()
        browser.close()
    assert read_card(folder).kind == "continued"
    assert (
        Study(folder).scan("symptom_counts").filter("is_in_training").collect()["patient_id"].item() == saved.patient_id
    )


def test_the_server_needs_its_token_and_its_own_name(served):
    address = urlsplit(served[1])

    def ask(path, body=None, **headers):
        connection = http.client.HTTPConnection(address.hostname, address.port)
        connection.request("POST" if body else "GET", path, body, headers)
        with connection.getresponse() as response:
            return response.status, b"Wife" in response.read()

    assert address.hostname == "127.0.0.1"
    assert ask(f"/passage?{address.query}") == (200, True)
    for path in ("/", "/passage", "/passage?token=wrong", "/passage?token=%C3%A9"):
        assert ask(path) == (403, False)
    assert ask(f"/passage?{address.query}", Host="other.example") == (403, False)
    for body in ("{", "[]", '{"key": "unseen", "answer": {}}'):
        assert ask(f"/answer?{address.query}", body) == (400, False)


def test_labellers_share_only_the_random_sample(records):
    keys = {}
    for name in ("a", "b"):
        desk, keys[name] = Desk(records, name, labels.identify), []
        for _ in range(3):
            keys[name].append(desk.show("sentences")["passage"]["key"])
            desk.answer("sentences", keys[name][-1], BLANK | {"memory": "impaired" if name == "a" else "none"})
    assert set(keys["a"]) & set(keys["b"]) == {keys["a"][1]}
    assert [row["agreement"] for row in desk.show("sentences")["agreement"]] == [0, 1, 1, 1, 1, 1, 1]
    with pytest.raises(ValueError, match="not an answer"):
        desk.answer("sentences", keys["b"][0], BLANK | {"memory": "maybe"})


def test_an_answer_on_a_patient_who_has_just_withdrawn_is_not_kept(records):
    desk = Desk(records, "a", labels.identify)
    key = desk.show("sentences")["passage"]["key"]
    Withdrawals(records.folder).add(("north", f"p{n}") for n in range(12))
    desk.answer("sentences", key, BLANK)
    assert records.read_labels("sentences") == []


def test_labels_go_in_and_out_as_csv(records, tmp_path, monkeypatch):
    monkeypatch.setattr(StudyRecords, "_refresh", lambda *_: None)
    table = pl.DataFrame({"note_id": ["np1", "elsewhere"], "text": ["+ tremor", "Fine."], **BLANK, "motor": "Impaired"})
    table.write_csv(source := tmp_path / "in.csv")
    records.import_table("sentences", source, "a")
    given = records.read_labels("sentences")
    linked = next(label for label in given if label.site)
    assert (len(given), linked.patient_id, linked.answer["motor"]) == (2, "p1", "impaired")

    records.export_table("sentences", out := tmp_path / "out.csv")
    assert "'+ tremor" in out.read_text()
    records.import_table("sentences", out, "b")
    assert records.read_labels("sentences") == given

    table.with_columns(text="new" + pl.col("text"), sleep=pl.Series(["none", "secret"])).write_csv(source)
    with pytest.raises(InputError, match="column sleep, row 3") as error:
        records.import_table("sentences", source, "a")
    assert "secret" not in str(error.value)
    assert records.read_labels("sentences") == given
    with pytest.raises(InputError, match="results"):
        records.folder.results.mkdir(exist_ok=True)
        records.export_table("sentences", records.folder.results / "labels.csv")
