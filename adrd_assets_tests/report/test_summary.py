"""The top of the report."""

import polars as pl

from adrd_assets.report.document import bind
from adrd_assets.report.figures import Easel
from adrd_assets.report.page import INTERVAL, Page, Swatch
from adrd_assets.report.sections.validation import _state_verdicts

HEADING = {"title": "", "protocol": "", "preset": "", "seed": 0, "min_cell": 11, "is_simulated": False, "remarks": []}


def write_html(page):
    return bind([page], Easel(), is_private=False, **HEADING)["results/report.html"].decode()


def test_the_summary_leads_with_the_verdict_and_says_why_a_view_failed():
    page = Page("title", 11)
    headlines = {"view": ["icd", "notes", "features"], "k": 3, "verdict": ["none", "supported", "supported"]}
    _state_verdicts(page, pl.DataFrame(headlines | {"reason": ["They follow record size.", "Clear.", "Clear."]}))
    summary = write_html(page).partition("<h2>Summary</h2>")[2].partition("</section>")[0]
    assert summary.split(">")[1].startswith(
        "The notes and clinical features each support 3 subtypes. The diagnosis codes show no evidence of subtypes"
    )
    assert "record size" in summary and "Clear." not in summary


def test_a_clusters_name_stays_text():
    page = Page("title", 11)
    page.finding("The subtypes are:", [Swatch("1", "#000000", "<script>")])
    assert "<script" not in write_html(page)


def test_an_interval_is_one_cell():
    page = Page("title", 11)
    table = pl.DataFrame({"ci_low": [0.5, None], "ci_high": [2.0, None]})
    page.table("ratios", table, caption="", rule=(), headers=INTERVAL)
    assert ">0.50 to 2.00<" in write_html(page) and ">–<" in write_html(page)
