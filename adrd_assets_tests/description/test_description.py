import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist
from statsmodels.stats.contingency_tables import StratifiedTable

from adrd_assets.assets import description as steps
from adrd_assets.description.maps import assign_tiles, map_patients
from adrd_assets.description.names import compose_names, name_clusters, shorten
from adrd_assets.description.traits import band_onsets
from adrd_assets.errors import Unavailable
from adrd_assets.graph.validation import write_validated
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.description import Enrichment
from adrd_assets.schemas.vectors import with_vectors
from adrd_assets.settings.description import DescriptionSettings
from adrd_assets.stats.contingency import compare_within_strata
from adrd_assets_tests.description.planted import PLANTED, as_clusters, enrich, make_codes, make_people, make_topics

PEOPLE = make_people([300, 220, 180])
CODES = make_codes(PEOPLE)


def significant(table):
    return set(table.filter("is_significant", "is_top").select("cluster", "feature").iter_rows())


@pytest.mark.parametrize("options", [{}, DescriptionSettings.PAPER])
def test_exactly_the_planted_codes_are_found(options):
    expected = {(cluster, f"ICD9CM:{code}") for cluster, codes in PLANTED.items() for code in codes}
    table = enrich(PEOPLE, CODES, **options)
    assert significant(table) == expected
    assert table["is_top"].sum() == len(expected)
    assert table.equals(enrich(PEOPLE.reverse(), CODES.sample(fraction=1, shuffle=True, seed=0), **options))


def test_a_row_agrees_with_scipy_and_the_table_with_its_schema(tmp_path):
    table = enrich(PEOPLE, pl.concat([CODES, CODES]), views=("icd", "notes", "features"))
    write_validated(table, Enrichment, tmp_path / "enrichment.parquet")
    row = table.filter(view="icd", cluster=2, feature="ICD9CM:311").row(0, named=True)
    holds = PEOPLE["patient_id"].is_in(CODES.filter(code="ICD9CM:311")["patient_id"].implode())
    test = stats.chi2_contingency(stats.contingency.crosstab(holds, PEOPLE["cluster"] == 2).count)
    assert row["chi2"] == pytest.approx(test.statistic)
    assert row["p_adjusted"] == pytest.approx(test.pvalue * 3 * CODES["code"].n_unique(), rel=1e-9, abs=0)
    assert row["description"].startswith("Depressive disorder")
    assert set(table.filter(~pl.col("is_descriptive"))["view"]) == {"notes"}
    assert significant(table.filter(kind="feature")) >= {(1, "heart_failure"), (2, "depression"), (2, "sex: female")}


def test_clusters_of_record_size_have_enriched_codes_only_as_published():
    rates = np.exp(np.random.default_rng(0).uniform(np.log(0.02), np.log(0.6), PEOPLE.height))
    codes = make_codes(PEOPLE, rates=rates, planted={})
    people = PEOPLE.with_columns(cluster=pl.Series(1 + (rates > 0.15)))
    assert len(significant(enrich(people, codes, **DescriptionSettings.PAPER))) == 10
    adjusted = enrich(people, codes)
    assert not adjusted["is_significant"].any()
    assert adjusted.filter(cluster=2)["is_top"].sum() == 10


def test_mantel_haenszel_agrees_with_statsmodels():
    tables = np.random.default_rng(0).integers(1, 40, (5, 2, 2))
    ratio, chi2, p_value = compare_within_strata(
        tables[:, 0, 0], tables[:, 0].sum(1), tables[:, :, 0].sum(1), tables.sum((1, 2))
    )
    oracle = StratifiedTable(list(tables))
    test = oracle.test_null_odds(correction=True)
    assert (ratio, chi2, p_value) == pytest.approx((oracle.riskratio_pooled, test.statistic, test.pvalue))


def test_an_exclusive_code_that_few_hold_is_marked_and_names_nothing():
    people = make_people([2000, 20])
    rare = people.tail(10).select(*PATIENT, code=pl.lit("ICD9CM:042"), recorded_as=pl.lit("ICD10CM:B20"))
    table = enrich(people, pl.concat([make_codes(people, planted={}), rare]))
    row = table.filter(cluster=2, rank=1).select("feature", "is_exclusive", "is_significant", "recorded_as").row(0)
    assert row == ("ICD9CM:042", True, True, None)
    names = name_clusters(as_clusters(people), table, make_topics(), min_patients=11)
    assert names["name"].to_list() == ["Nothing distinctive (A)", "Nothing distinctive (B)"]


def test_one_cluster_or_no_codes_gives_no_enrichment():
    assert not enrich(PEOPLE.with_columns(cluster=pl.lit(1, pl.Int64)), CODES)["is_top"].any()
    assert set(enrich(PEOPLE, CODES.clear(), views=("notes", "features"))["kind"]) == {"feature"}
    with pytest.raises(Unavailable):
        enrich(PEOPLE.clear(), CODES)


def test_each_view_is_named_from_its_own_material():
    views = ("features", "icd", "notes")
    topics = make_topics(
        (1, "rare", 1, 10, 9.0), (1, "falls", 2, 50, 3.0), (1, "tremor", 3, 40, np.inf), (1, "tremors", 4, 40, 2.0)
    )
    clusters = pl.concat(as_clusters(PEOPLE, view) for view in views)
    table = name_clusters(clusters, enrich(PEOPLE, CODES, views=views), topics, min_patients=11)
    names = {(view, cluster): name.lower() for view, _, cluster, name in table.iter_rows()}
    assert set(names["icd", 1].split(", ")) == {"atrial fibrillation", "congestive heart failure"}
    assert names["notes", 1] == "falls, tremor"
    assert names["features", 2] == "depression, female"
    assert names["features", 3].startswith("less ")


@pytest.mark.parametrize(
    ("title", "term"),
    [
        ("Other and unspecified hyperlipidemia", "hyperlipidemia"),
        ("Diabetes mellitus without mention of complication, type II or unspecified type", "diabetes mellitus"),
        ("Coronary atherosclerosis of native coronary artery", "coronary atherosclerosis"),
        ("Long-term (current) use of anticoagulants", "long-term use of anticoagulants"),
        ("Generalized and unspecified atherosclerosis", "generalized atherosclerosis"),
        ("REM sleep behavior disorder", "REM sleep behavior disorder"),
        ("Age of onset: under 70", "onset under 70"),
        ("Drinking: not recorded", "drinking not recorded"),
        ("SNOMED:38341003", "SNOMED:38341003"),
    ],
)
def test_titles_are_shortened(title, term):
    assert shorten(title) == term


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["gout", "anemia", "falls", "repeated falls"]), max_size=4), max_size=8))
def test_names_are_always_distinct(terms):
    assert len(set(compose_names(dict(enumerate(terms))).values())) == len(terms)


def test_characterisation_finds_the_planted_sex_and_onset(tmp_path):
    tables = steps.characterisation(as_clusters(PEOPLE), PEOPLE, PEOPLE.clear())
    for table, schema in zip(tables, steps.characterisation.schemas, strict=True):
        write_validated(table, schema, tmp_path / "table.parquet")
    traits, onsets, pairs, tests = tables
    raised = traits.filter(pl.col("p_adjusted") < 0.001, pl.col("prevalence_ratio") > 1, level="female")
    assert raised["cluster"].to_list() == [2]
    assert onsets["median"].to_list() == pytest.approx([76, 70, 76], abs=1.5)
    assert pairs.filter(pl.col("p_adjusted") < 0.001).select("a", "b").rows() == [(1, 2), (2, 3)]
    assert tests.filter(pl.col("p_value") < 0.001)["trait"].to_list() == ["sex", "onset"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(50, 100), min_size=5, max_size=80))
def test_onset_bands_hold_everyone_and_none_is_small(ages):
    for start, below, n in band_onsets(np.array(ages), smallest=5).iter_rows():
        assert n == sum((start or 0) <= age < (below or 200) for age in ages) >= 5


def test_concordance_tells_the_same_grouping_from_an_unrelated_one():
    shuffled = PEOPLE.with_columns(pl.col("cluster").shuffle(0))
    clusters = pl.concat([as_clusters(PEOPLE), as_clusters(PEOPLE[::2], "notes"), as_clusters(shuffled, "features")])
    same, unrelated = (steps.concordance(clusters).filter(view_a="icd", view_b=view) for view in ("notes", "features"))
    assert (same["cramers_v"][0], same["n_patients"].sum()) == pytest.approx((1, 350))
    assert ((same["residual"] > 0) == (same["cluster_a"] == same["cluster_b"])).all()
    assert unrelated["p_value"][0] > 0.01
    with pytest.raises(Unavailable):
        steps.concordance(as_clusters(PEOPLE))


def test_maps_keep_a_planes_distances_and_spread_a_line():
    plane = np.random.default_rng(0).normal(size=(50, 2)) @ np.random.default_rng(1).normal(size=(2, 6))
    flat, line = (
        map_patients(with_vectors(PEOPLE.select(PATIENT).head(50), vectors), method="axes", seed=0)
        for vectors in (plane, plane[:, :1])
    )
    np.testing.assert_allclose(pdist(flat.select("x", "y").to_numpy()), pdist(plane), atol=1e-4)
    assert line["y"].n_unique() == 50


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(1, 200), min_size=1, max_size=4), st.integers(1, 50))
def test_tiles_are_large_enough_and_stay_within_clusters(sizes, smallest):
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    tiles = assign_tiles(np.random.default_rng(0).integers(0, 3, (len(clusters), 2)), clusters, smallest=smallest)
    for tile in np.unique(tiles):
        (cluster,) = np.unique(clusters[tiles == tile])
        assert min(smallest, sizes[cluster]) <= (tiles == tile).sum() < 2 * smallest
