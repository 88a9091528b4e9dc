from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

from adrd_assets.features.derivation import derive_features
from adrd_assets.outcomes.analysis import analyse_outcomes
from adrd_assets.outcomes.follow_up import START
from adrd_assets.report.figures import Easel
from adrd_assets.report.page import Listing, Page, Picture
from adrd_assets.report.sections.outcomes import outcomes_section
from adrd_assets.schemas.features import LandmarkMatrix
from adrd_assets.schemas.outcomes import OUTCOMES
from adrd_assets.settings.features import FeatureSettings
from adrd_assets.simulate.hospital import simulate as simulate_hospital
from adrd_assets.stats.survival import fit_cox, log_rank
from benchmarks.outcomes import DIAGNOSED, SETTINGS, build_records, follow, simulate

KEYS = {"view": pl.lit("icd"), "method": pl.lit("ward"), "is_headline": True}


def test_intervals_cover_a_threefold_hazard_at_their_stated_rate():
    fits = (
        fit_cox(follow(*simulate(seed, ratio=3, n=250)), by="cluster", adjust=["age", "sex"], check=False)
        for seed in range(60)
    )
    effects = pl.concat(fit.effects.filter(cluster=2) for fit in fits)
    n_covered = ((effects["ci_low"] < 3) & (effects["ci_high"] > 3)).sum()
    assert stats.binomtest(n_covered, 60, 0.95).pvalue > 0.01
    assert effects["estimate"].log().mean() == pytest.approx(np.log(3), abs=0.1)


def test_log_rank_p_values_are_uniform_with_no_hazard_planted():
    p_values = [log_rank(follow(*simulate(seed, ratio=1, n=250)), by="cluster")[1] for seed in range(150)]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


def test_living_longer_cannot_make_a_cluster_predict_survival():
    """A symptom is recorded at random visits and has nothing to do with death. The cluster is having it."""
    paper, naive, landmarked = FeatureSettings(**FeatureSettings.PAPER), [], []
    for seed in range(12):
        starts, records = simulate(seed, ratio=1, n=600)
        visits = records.encounters.collect().sample(fraction=0.08, seed=seed)
        symptoms = visits.with_columns(system=pl.lit("ICD10CM"), clean_code=pl.lit("R413")).lazy()
        dementia = starts.select("site", "patient_id", date=DIAGNOSED, diagnosis=pl.lit("AD"))
        features = derive_features(
            records.patients, dementia, symptoms, records.code_maps, settings=paper, landmark_months=12
        )
        whole, cut = (table.select(*START, cluster="has_memory_symptoms") for table in features)
        naive.append(log_rank(follow(whole, records), by="cluster")[1])
        landmarked.append(log_rank(follow(cut, records), by="cluster")[1])
    assert max(naive) < 0.01
    assert stats.kstest(landmarked, "uniform").pvalue > 0.01


@pytest.fixture(scope="module")
def hospital():
    """The true subtypes as clusters; as features, a noisy sign of subtype 2 and a coin."""
    made = simulate_hospital(patients=1200, seed=5, notes=False, mci_share=0, uncoded_share=0, flawed_share=0)
    names = ("patients", "diagnoses", "encounters", "medications", "scores", "events")
    records = build_records(**{name: made.tables[name].with_columns(site=pl.lit("simulated")) for name in names})
    landmark = pl.col("index_date") + timedelta(days=365)
    clusters = made.truth.select("site", "patient_id", cluster="subtype", landmark_date=landmark, **KEYS)
    coin, noise = np.random.default_rng(0).random((2, clusters.height)) < [[0.5], [0.2]]
    features = clusters.select("site", "patient_id", coin=coin, sign=(pl.col("cluster") == 2) ^ pl.Series(noise))
    matrix = features.unpivot(index=["site", "patient_id"], variable_name="feature", value_name="level")
    return clusters, matrix.cast({"level": pl.String}), records


@pytest.fixture(scope="module")
def analysis(hospital):
    return analyse_outcomes(*hospital, SETTINGS)


@pytest.mark.parametrize(
    ("outcome", "cluster", "planted"),
    [
        ("mortality", 2, 1 / 3),
        ("care_home", 2, 2),
        ("care_home", 3, 1),
        ("mmse_decline", 2, 1.5),
        ("mmse_decline", 3, 0),
    ],
)
def test_planted_effects_are_recovered(analysis, outcome, cluster, planted):
    effect = analysis.effects.filter(outcome=outcome, cluster=cluster).row(0, named=True)
    assert effect["ci_low"] < planted < effect["ci_high"]


def test_every_planted_outcome_differs_and_the_clusters_beat_a_noisy_feature(analysis):
    assert analysis.outcomes["outcome"].to_list() == list(OUTCOMES)
    assert analysis.outcomes.filter(pl.col("outcome") != "consultations")["p_adjusted"].max() < 0.05
    assert analysis.utility.select("best_feature", "is_better").rows() == [("sign", True)] * 2


def test_row_order_changes_nothing(hospital, analysis):
    clusters, matrix, records = hospital
    again = analyse_outcomes(
        clusters.reverse(), matrix.reverse(), records._make(t.reverse() for t in records), SETTINGS
    )
    assert all(first.equals(second) for first, second in zip(analysis[:4], again[:4], strict=True))


def test_a_model_that_cannot_be_fitted_gives_nulls_and_a_remark():
    clusters, records = simulate(0, ratio=1)
    by_sex = clusters.with_columns(cluster=1 + (records.patients["sex"] == "male").cast(int), **KEYS)
    found = analyse_outcomes(by_sex, LandmarkMatrix.blank(), records, SETTINGS)
    assert found.effects["estimate"].is_null().all()
    assert found.outcomes["test"].to_list() == ["log-rank", None]
    assert any("did not converge" in remark for remark in found.remarks)


@pytest.mark.parametrize("verdict", ["supported", "weak", "none"])
def test_only_supported_clusters_make_a_finding(analysis, verdict):
    page = Page("Outcomes", min_cell=11)
    validation = pl.DataFrame({"view": "icd", "method": "ward", "verdict": verdict})
    names = validation.select("view", "method", cluster=1, name=pl.lit("Stroke"))
    outcomes_section(page, *analysis[:4], validation, names, SETTINGS)
    pictures = [Easel().svg(block) for block in page.blocks if isinstance(block, Picture)]
    assert len(page.findings) == len(pictures) == (verdict == "supported")
    for block in page.blocks:
        for counts in block.table.select("^n_.*$") if isinstance(block, Listing) else []:
            assert not counts.is_between(1, 10).any()
