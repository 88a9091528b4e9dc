import polars as pl
import pytest

from adrd_assets.subtypes.shortfall import explain_shortfall

CRITERIA = [
    "Everyone",
    "A dementia code or diagnosis name",
    "2 or more qualifying visits",
    "Older than 50 at the first visit",
]


@pytest.mark.parametrize(
    ("remaining", "words"),
    [
        ([900, 0, 0, 0], "vocabulary.dementia_codes"),
        ([900, 300, 0, 0], "cohort.min_visits"),
        ([900, 300, 300, 7], "cohort.min_age"),
        ([9, 7, 7, 7], "Add more patients"),
        ([900, 300, 300, 300], "too few of its patients differ"),
    ],
)
def test_the_message_names_what_to_look_at_and_no_small_count(remaining, words):
    flow = pl.DataFrame({"position": range(4), "criterion": CRITERIA, "n_excluded": 0, "n_remaining": remaining})
    message = explain_shortfall(flow, needed=22)
    assert words in message and "7" not in message
