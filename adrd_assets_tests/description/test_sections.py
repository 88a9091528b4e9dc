import polars as pl
import polars.selectors as cs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adrd_assets.graph.step import Needs
from adrd_assets.report.description.bounds import bound_lone_cell
from adrd_assets.report.figures import Easel
from adrd_assets.report.page import Listing, Page, Picture, Prose
from adrd_assets.report.sections.cohort import cohort_section
from adrd_assets.report.sections.concordance import concordance_section
from adrd_assets.report.sections.description import codes_description, features_description, notes_description
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.cohort import CodeCoverage, CohortFlow
from adrd_assets_tests.description.planted import enrich, make_codes, make_people, make_tables

PEOPLE = make_people([300, 220, 180])
TABLES = make_tables(PEOPLE, make_codes(PEOPLE))


def write(section, tables, *, is_private=False, why_absent=None):
    page = Page(section.title, 1 if is_private else 11, is_private, why_absent or {})
    needs = Needs.of(section.function)
    tables = {"cohort_flow": CohortFlow.blank(), "code_coverage": CodeCoverage.blank()} | tables
    section(page, **{name: tables[name] for name in needs.tables}, **{k: kind() for k, kind in needs.sections.items()})
    return page


def blocks(page, kind):
    return {getattr(block, "name", i): block for i, block in enumerate(page.blocks) if isinstance(block, kind)}


def words(page):
    parts = [" ".join(block.lines) for block in blocks(page, Prose).values()]
    parts += [block.caption + block.table.write_csv() for block in blocks(page, Listing | Picture).values()]
    return " ".join(parts)


@pytest.mark.parametrize(
    ("section", "figures"),
    [
        (codes_description, ["icd_enriched_codes", "icd_characteristics", "icd_map"]),
        (concordance_section, ["concordance"]),
    ],
)
def test_supported_clusters_get_a_finding_and_their_figures(section, figures):
    page = write(section, TABLES)
    assert page.findings
    assert list(blocks(page, Picture)) == figures
    assert all(b"<svg" in Easel().svg(picture) for picture in blocks(page, Picture).values())
    assert "person-" not in words(page)


def test_only_the_private_copy_has_points():
    picture = blocks(write(notes_description, TABLES, is_private=True), Picture)["notes_map_points"]
    assert picture.is_private and picture.table.height == PEOPLE.height
    assert b"<svg" in Easel().svg(picture)


@pytest.mark.parametrize("section", [codes_description, features_description, concordance_section])
def test_unsupported_clusters_are_no_finding(section):
    page = write(
        section, TABLES | {"cluster_validation": TABLES["cluster_validation"].with_columns(verdict=pl.lit("none"))}
    )
    assert not page.findings
    assert "not supported" in words(page)
    assert "subtype" not in words(page).lower().replace("not supported as subtypes", "")


@pytest.mark.parametrize("sizes", [[300, 220, 40, 4], [16, 13]])
def test_nothing_small_is_shared_or_left_as_a_remainder(sizes):
    people = make_people(sizes, seed=3)
    rare = people.head(10).select(*PATIENT, code=pl.lit("ICD9CM:042"), recorded_as=pl.lit("ICD9CM:042"))
    tables = make_tables(people, pl.concat([make_codes(people), rare]))
    for section in (cohort_section, codes_description, concordance_section):
        page = write(section, tables)
        assert "immunodeficiency" not in words(page)
        for listing in blocks(page, Listing).values():
            assert not any(column.is_between(1, 10).any() for column in listing.table.select(cs.starts_with("n_")))
        assert all(Easel().svg(picture) for picture in blocks(page, Picture).values())
    listed = blocks(write(codes_description, tables), Listing)["icd_clusters"].table
    assert listed["n_patients"].to_list() == ([300, 220, 44] if len(sizes) == 4 else sizes)


def test_a_nearly_exclusive_code_gets_bounds_that_do_not_depend_on_the_small_count():
    published = []
    for n_elsewhere in (1, 10):
        holders = pl.concat([PEOPLE.head(150 - n_elsewhere), PEOPLE.tail(n_elsewhere)])
        codes = holders.select(*PATIENT, code=pl.lit("ICD9CM:486"), recorded_as=pl.lit("ICD9CM:486"))
        page = write(codes_description, TABLES | {"enrichment": enrich(PEOPLE, codes, adjust_for_record_size=False)})
        published.append(blocks(page, Listing)["icd_enriched_codes_counts"].table)
    assert published[0].equals(published[1])
    assert published[0].select("n_with", "percent_at_least", "ratio_at_least").row(0) == (None, 46, 18.6)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12) | st.integers(0, 100), st.booleans()), min_size=2, max_size=5))
def test_bounds_are_true(cells):
    table = pl.DataFrame(cells, ["n", "is_hidden"], orient="row").with_columns(row=1)
    least, most = bound_lone_cell(pl.col("n"), pl.col("is_hidden"), row=["row"], size=pl.lit(100), min_cell=11)
    for n, low, high in table.select("n", least=least, most=most).drop_nulls().iter_rows():
        assert 11 <= low <= n and table["n"].sum() - n <= high


def test_near_perfect_agreement_is_still_shown():
    clusters = TABLES["clusters"].filter(pl.col("view") != "features")
    is_moved = (pl.col("view") == "notes") & pl.col("patient_id").str.ends_with("00")
    clusters = clusters.with_columns(cluster=pl.when(is_moved).then(pl.col("cluster") % 3 + 1).otherwise("cluster"))
    table = blocks(write(concordance_section, TABLES | {"clusters": clusters}), Listing)["concordance"].table
    diagonal = table.filter(pl.col("group_a") == pl.col("group_b"))
    assert diagonal["n_patients"].null_count() == 3
    assert (diagonal["at_least"] >= pl.Series([280, 200, 160])).to_list() == [True] * 3


def test_a_rare_diagnosis_is_pooled_only_in_the_shared_copy():
    shared, private = (
        blocks(write(cohort_section, TABLES, is_private=flag), Listing)["cohort_by_diagnosis"].table.columns[1:]
        for flag in (False, True)
    )
    assert shared == ["AD", "FTD or LBD", "VCI", "unspecified"]
    assert private == ["AD", "FTD", "LBD", "VCI", "unspecified"]


def test_a_cohort_of_one_sex_diagnosis_and_age_is_still_described():
    alike = PEOPLE.with_columns(sex=pl.lit("male"), diagnosis=pl.lit("AD"), age_of_onset=70.0)
    assert "Age of onset does not clearly differ" in words(write(codes_description, TABLES | {"cohort": alike}))


def test_an_absent_view_says_why():
    tables = TABLES | {"clusters": TABLES["clusters"].filter(view="icd")}
    page = write(notes_description, tables, why_absent={"note_embeddings": "There are no notes."})
    assert words(page) == "Not analysed. There are no notes."


def test_two_pairs_of_views_do_not_give_away_the_few_in_only_one():
    clusters = TABLES["clusters"].filter(
        (pl.col("view") != "notes") | (pl.col("patient_id") != PEOPLE["patient_id"][0])
    )
    table = blocks(write(concordance_section, TABLES | {"clusters": clusters}), Listing)["concordance"].table
    assert table.drop_nulls("n_patients").select("view_a", "view_b").unique().rows() == [("icd", "features")]
