import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import polars as pl
import pytest

from adrd_assets.notes.cleaning import clean_notes
from adrd_assets.notes.keywords import count_words
from adrd_assets.notes.topics import choose_keywords, score_words
from adrd_assets.settings.topics import TopicSettings
from resources.errors import ResourceError
from resources.theme_endpoint import KEY_VARIABLE, request_themes


def list_words(sentence, **options):
    """The words that may be shown when a third of the notes hold `sentence`."""
    texts = [f"Gait is slow. {sentence}"] * 20 + ["Gait is slow."] * 40
    return set(count_words(clean_notes(texts, [None] * 60).texts, min_cell=11, **options)["word"]) - {"gait", "slow"}


@pytest.mark.parametrize(
    "name",
    [
        "Zebulon Quixotreau",
        "zebulon quixotreau",
        "ZEBULON QUIXOTREAU",
        "Rose Baker",
        "rose baker",
        "Dr. Parkinson",
        "Thistle Lantern",
        "THISTLE LANTERN",
        "dr. lantern",
        "Walker",
        "thistle.lantern@example.org",
        "canary_7731",
        "José Núñez",
    ],
)
@pytest.mark.parametrize("sentence", ["{} noticed tremor.", "Tremor noticed by {} as tremor."])
def test_no_name_can_be_a_keyword(name, sentence):
    assert list_words(sentence.format(name)) == {"noticed", "tremor"}


def test_clinical_terms_and_allowed_words_can():
    words = list_words("Lewy dementia on Aricept; uses a walker; MoCA at the xmc.", allowed=["XMC"])
    assert words == {"lewy", "dementia", "aricept", "uses", "walker", "moca", "xmc"}


def test_notes_in_capitals_still_have_keywords():
    assert set(count_words(["RESTING TREMOR SAYS ZEBULON"] * 11, min_cell=11)["word"]) == {"resting", "tremor", "says"}


def test_a_word_of_too_few_patients_is_left_out_however_often_they_use_it():
    texts = ["has tremor " * 50] * 10 + ["has apathy"] * 11
    assert set(count_words(texts, min_cell=11)["word"]) == {"apathy"}


def test_scores_are_class_based_tf_idf_and_prevalence_ratios():
    texts = ["visit tremor tremor", "visit tremor sleep", "visit sleep", "visit sleep tremor", "visit sleep"]
    scores = score_words(count_words(texts, min_cell=1), np.array([1, 1, 2, 2, 2]), max_share=0.9)
    assert scores["word"].to_list() == ["sleep", "tremor"] * 2
    np.testing.assert_allclose(scores["tf_idf"], np.array([1, 3, 3, 1]) / 4 * np.log(1 + 4 / 4))
    np.testing.assert_allclose(scores["prevalence_ratio"], [0.5, 3, 2, 1 / 3])


def test_keywords_set_their_cluster_apart_and_are_ranked_by_meaning():
    texts = ["visit tremor tremors carpet carpet"] * 30 + ["visit aphasia"] * 30 + ["sleep"] * 8
    labels, axes = np.repeat([1, 2, 2], [30, 30, 8]), {"tremor": [1, 0], "carpet": [0.1, 1], "aphasia": [0, 1]}
    scores = score_words(count_words(texts, min_cell=5), labels, max_share=0.8)
    keywords = choose_keywords(
        scores,
        np.eye(2)[labels - 1],
        labels,
        lambda words: np.array([axes[word] for word in words]),
        settings=TopicSettings(),
        min_cell=11,
    )
    assert keywords.select("cluster", "rank", "word").rows() == [(1, 1, "tremor"), (1, 2, "carpet"), (2, 1, "aphasia")]
    assert keywords.filter(pl.col("word") == "tremor")["prevalence_ratio"].item() == np.inf


@pytest.fixture
def endpoint():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.seen = self.path, self.headers["Authorization"], body
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": server.answer}}]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.url = 200, f"http://127.0.0.1:{server.server_port}/v1/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_endpoint_gets_the_keywords_alone(endpoint, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "test-key")
    endpoint.answer = '```json\n{"tremor": " Motor\\nsigns", "sleep": 3, "invented": "Extra"}\n```'
    assert request_themes(["sleep", "tremor"], url=endpoint.url, model="local") == {"tremor": "Motor signs"}
    path, authorization, body = endpoint.seen
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", "Bearer test-key", "local")
    assert [message["content"] for message in body["messages"][1:]] == ['["sleep", "tremor"]']


@pytest.mark.parametrize(("status", "answer"), [(401, "{}"), (200, "I cannot help."), (200, None)])
def test_an_unusable_answer_is_a_clear_error(endpoint, status, answer):
    endpoint.status, endpoint.answer = status, answer
    with pytest.raises(ResourceError, match=r"topics\.endpoint"):
        request_themes(["tremor"], url=endpoint.url, model="local")
