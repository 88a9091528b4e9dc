from pathlib import Path

import pytest

from adrd_assets.errors import InputError
from adrd_assets.settings.loading import flatten, load_settings
from adrd_assets.settings.reference import write_reference
from adrd_assets.settings.study import Settings


def load(tmp_path, text):
    (tmp_path / "study.yaml").write_text(text)
    return load_settings(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cohort: {min_vists: 1}", "Did you mean cohort.min_visits"),
        ("min_cell: 5", "Did you mean privacy.min_cell"),
        ("privacy: {min_cell: many}", "privacy.min_cell: Input should be a valid integer"),
        ("seed: 1\nseed: 2", "line 2: the key seed is given twice"),
        ("cohort:\n\tmin_age: 1", "line 2"),
        ("- a", "key: value"),
        ("seed: !!python/object/apply:os.getpid []", "line 1"),
    ],
)
def test_a_mistake_gets_one_plain_message(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_empty_sections_and_no_file_mean_the_defaults(tmp_path):
    assert load_settings(tmp_path) == load(tmp_path, "\ufeffcohort:\r\nnotes:\r\n") == Settings()


def test_a_key_that_is_set_wins_over_the_preset(tmp_path):
    paper = load(tmp_path, "preset: paper")
    mine = load(tmp_path, "preset: paper\nnotes: {encoder: mine}")
    assert paper.notes.encoder == "emilyalsentzer/Bio_ClinicalBERT"
    assert mine.notes == paper.notes.model_copy(update={"encoder": "mine"})


def test_recorded_settings_hold_no_credentials():
    assert flatten({"a": {"url": "https://user:se@cret@host/x"}}) == {"a.url": "https://host/x"}
    assert not any("webhook" in key for key in flatten(Settings()))


def test_the_settings_page_is_up_to_date():
    page = Path(__file__).parents[2] / "docs" / "settings.md"
    assert page.read_text(encoding="utf-8").strip() == write_reference(), "run: make docs"
