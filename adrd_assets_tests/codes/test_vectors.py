import gzip
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

from adrd_assets.codes.conditions import name_conditions
from adrd_assets.codes.hierarchy import find_terms, list_groups
from adrd_assets.codes.histories import collect_histories
from adrd_assets.codes.tables import embed_cohort, fit_code_vectors
from adrd_assets.codes.word2vec import read_word2vec
from adrd_assets.errors import InputError
from adrd_assets.schemas.base import PATIENT
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.settings.codes import CodeSettings
from adrd_assets.settings.study import Settings
from benchmarks.planted_codes import PLANTED, Design, plant_codes
from benchmarks.planted_views import cluster_trial, try_codes

CHOI = "4 2\n</s> 0.1 0.2 \nIDX_250.00 1 0 \nIDX_250.02 3 2 \nN_0002 9 9 \n"


def records(*rows):
    table = pl.DataFrame(rows, schema=["patient_id", "code", "n_records"], orient="row")
    return table.with_columns(site=pl.lit("a"), first_date=date(2012, 1, 1))


@pytest.mark.parametrize(
    ("name", "shares"),
    [
        ("8 to 20 conditions", (1, 1)),
        ("300 patients", (1, 1, 1, 1)),
        ("many rare codes, grouped", (1, 1, 1)),
        ("with two gradients", (6, 3, 1)),
        ("conditions with two codes", (85, 15)),
        ("two sites, two eras", (1, 1, 1)),
    ],
)
def test_planted_subtypes_and_their_number_are_found(name, shares):
    design = PLANTED[name]
    codes, truth = plant_codes(replace(design, shares=shares, patients=min(design.patients, 600)), seed=3)
    found = cluster_trial(try_codes(codes))["cluster"]
    assert found.max() == len(shares)
    assert adjusted_rand_score(truth, found) >= 0.9
    assert found.value_counts().sort("cluster")["count"].is_sorted(descending=True)


def test_row_order_changes_nothing():
    codes, _ = plant_codes(Design(patients=200), seed=0)
    shuffled = codes.sample(fraction=1, shuffle=True, seed=1)
    assert_frame_equal(*(fit_code_vectors(each, CodeSettings()) for each in (codes, shuffled)), check_exact=True)
    assert_frame_equal(cluster_trial(try_codes(codes)), cluster_trial(try_codes(shuffled)))


def test_codes_that_come_together_are_one_condition_and_a_subtypes_codes_are_not():
    codes, _ = plant_codes(Design(patients=400, subtype_codes=8), seed=0)
    plain = collect_histories(codes)
    assert name_conditions(plain) == plain.codes
    common = plain.codes[np.argsort(plain.held.sum(axis=0))[-30]]
    twinned = collect_histories(pl.concat([codes, codes.filter(code=common).with_columns(code=pl.lit("SNOMED:1"))]))
    assert dict(zip(twinned.codes, name_conditions(twinned), strict=True))["SNOMED:1"] == common


def test_an_unseen_code_takes_its_narrowest_group():
    assert list_groups("ICD9CM:E880.9") == ["ICD9CM:E8809*", "ICD9CM:E880*", "ICD9CM:E88*"]
    terms = ["ICD9CM:250.00", "ICD9CM:250*", "ICD9CM:25*"]
    assert find_terms(["ICD9CM:250.00", "ICD9CM:250.6", "ICD9CM:251", "SNOMED:2500"], terms).tolist() == [0, 1, 2, -1]


def test_the_published_recipe_multiplies_counts_by_chois_vectors(tmp_path):
    path = tmp_path / "choi.txt.gz"
    path.write_bytes(gzip.compress(CHOI.encode()))
    codes = records(("1", "ICD9CM:250.00", 3), ("1", "ICD9CM:250.02", 1), ("2", "ICD9CM:250.60", 2), ("2", "X:1", 5))
    vectors = fit_code_vectors(codes, CodeSettings(vectors=path, pooling="sum"))
    cohort = pl.DataFrame({"site": "a", "patient_id": ["3", "2", "1"]})
    assert to_matrix(embed_cohort(cohort, codes, vectors, "sum")).tolist() == [[6, 2], [4, 2], [0, 0]]
    with pytest.raises(InputError, match="none of the cohort's codes"):
        fit_code_vectors(records(("1", "X:1", 1)), CodeSettings(vectors=path))


def test_the_default_finds_subtypes_through_a_file_of_vectors(tmp_path):
    codes, truth = plant_codes(Design(patients=400, grouped=True), seed=0)
    rng = np.random.default_rng(0)
    lines = (f"IDX_{code[7:]} {' '.join(map(str, rng.normal(size=300)))}\n" for code in codes["code"].unique().sort())
    (tmp_path / "vectors.txt").write_text("".join(lines))
    settings = Settings.model_validate({"codes": {"vectors": tmp_path / "vectors.txt"}})
    assert adjusted_rand_score(truth, cluster_trial(try_codes(codes, settings))["cluster"]) >= 0.9


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.txt", CHOI + "IDX_401.9 1\n", "row 6"),
        ("v.txt", "IDX_401.9 1 nan\n", "row 1"),
        ("v.txt", "1 2\ncat 1 2\n", "no diagnosis code"),
        ("v.gz", CHOI, "cannot be read"),
    ],
)
def test_a_bad_file_of_vectors_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_word2vec(tmp_path / name)


@pytest.mark.parametrize("pooling", ["profile", "sum"])
@pytest.mark.parametrize("n_codes", [1, 2, 150])
def test_patients_who_share_nothing_or_everything_still_get_vectors(pooling, n_codes):
    codes = records(*((str(i), f"SNOMED:{i % n_codes}", 1) for i in range(150)))
    vectors = fit_code_vectors(codes, CodeSettings(pooling=pooling))
    matrix = to_matrix(embed_cohort(codes.select(PATIENT), codes, vectors, pooling))
    assert matrix.shape[0] == 150 and matrix.shape[1] >= 1 and np.isfinite(matrix).all()
