import gzip

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

from adrd_assets.errors import InputError
from adrd_assets.simulate.diagnoses import draw_conditions
from adrd_assets.simulate.hospital import simulate
from adrd_assets.simulate.people import FLAWS, draw_people
from adrd_assets.simulate.plan import Plan, load_csv


@pytest.fixture(scope="module")
def site():
    return simulate(patients=5000, seed=0)


def conditions(**options):
    plan = Plan(**{"patients": 1500, "seed": 0} | options)
    people = draw_people(plan)
    return draw_conditions(plan, people).astype(float), people["subtype"].to_numpy()


def test_a_seed_repeats_and_notes_leave_the_other_tables_alone():
    first, second = simulate(patients=60, seed=3), simulate(patients=60, seed=3, notes=False)
    assert all(table.equals(first.tables[name]) for name, table in second.tables.items())
    assert first.tables["notes"].equals(simulate(patients=60, seed=3).tables["notes"])
    assert not first.tables["diagnoses"].equals(simulate(patients=60, seed=3, site="other").tables["diagnoses"])


@pytest.mark.parametrize("k", [2, 4])
def test_subtypes_found_at_one_site_hold_at_another(k):
    here, _ = conditions(subtypes=k)
    there, truth = conditions(subtypes=k, seed=1, site="other")
    assert adjusted_rand_score(truth, KMeans(k, n_init=5, random_state=0).fit(here).predict(there)) > 0.9


def test_no_subtypes_keeps_code_frequencies_and_loses_their_correlation():
    planted, null = conditions(patients=8000)[0], conditions(patients=8000, subtypes=0)[0]
    assert np.abs(planted.mean(axis=0) - null.mean(axis=0)).max() < 0.03
    assert np.corrcoef(planted[:, :2].T)[0, 1] > 0.5
    assert abs(np.corrcoef(null[:, :2].T)[0, 1]) < 0.12


def test_record_sizes_vary_thirtyfold(site):
    sizes = site.tables["diagnoses"]["patient_id"].value_counts()["count"]
    assert sizes.quantile(0.99) / sizes.quantile(0.01) > 25


def test_nothing_is_recorded_after_follow_up_ends(site):
    end = pl.coalesce("death_date", "last_date")
    for table in site.tables.values():
        if "date" in table.columns:
            assert table.join(site.truth, on="patient_id").filter(pl.col("date") > end).is_empty()
    assert site.truth.filter(pl.col("death_date") < pl.col("last_date")).is_empty()
    assert site.truth.filter(pl.col("conversion_date") != pl.col("last_date")).is_empty()


def test_deaths_have_a_threefold_hazard(site):
    days = (pl.coalesce("death_date", "last_date") - pl.col("index_date")).dt.total_days()
    rates = (
        site.truth.filter(group="dementia")
        .group_by(is_first=pl.col("subtype") == 1)
        .agg(rate=pl.col("death_date").count() / days.sum())
        .sort("is_first")["rate"]
    )
    assert rates[1] / rates[0] == pytest.approx(3, rel=0.15)


def test_the_hippocampal_odds_ratio_is_planted(site):
    scans = (
        site.tables["mri_volumes"]
        .join(site.tables["mri_qc"].filter(pl.col("thalamus") > 0.65), on="subject", how="semi")
        .join(site.tables["mri_scans"], left_on="subject", right_on="scan_id")
        .join(site.truth, on="patient_id")
    )
    for structure, expected in [("hippocampus", 0.5), ("pallidum", 1)]:
        volume = stats.zscore((scans[f"left {structure}"] / scans["total intracranial"]).to_numpy())
        fit = LogisticRegression().fit(volume[:, None], scans["memory"] == "impaired")
        assert np.exp(fit.coef_.item()) == pytest.approx(expected, rel=0.15)


def test_evidence_is_in_a_note_at_the_planted_lead_time(site):
    planted = site.truth.drop_nulls("first_evidence_date")
    dated = planted.join(
        site.tables["notes"], left_on=["patient_id", "first_evidence_date"], right_on=["patient_id", "date"]
    )
    assert dated["patient_id"].n_unique() == planted.height
    assert planted["lead_days"].mean() == pytest.approx(540, abs=15)


def test_providers_and_flaws(site):
    assert site.truth["provider_id"].value_counts()["count"].min() == 1
    assert site.truth.filter(group="dementia")["provider_id"].has_nulls()
    assert set(site.truth["flaw"].drop_nulls()) == {*FLAWS["dementia"], *FLAWS["mci"]}


def test_codes_and_scan_headers_are_real(site, shared_data):
    for column, name in [("icd9", "CMS32_DESC_SHORT_DX"), ("icd10", "icd10cm-codes-2024")]:
        with gzip.open(shared_data / "vocab_icd" / f"{name}.txt.gz", "rt", encoding="latin-1") as lines:
            assert {code.replace(".", "") for code in load_csv("conditions")[column]} <= {x.split()[0] for x in lines}
    for table, name in [("mri_volumes", "header_vol_v2_parc"), ("mri_qc", "header_qc_v2")]:
        assert site.tables[table].columns == pl.read_csv(shared_data / "mri_synthseg" / f"{name}.csv").columns


def test_write_replaces_only_its_own_folder(tmp_path):
    simulate(patients=1, seed=0).write(tmp_path / "own")
    small = simulate(patients=20, seed=0, notes=False)
    small.write(tmp_path / "own")
    assert {path.stem for path in (tmp_path / "own").iterdir()} == {*small.tables, "truth", "SIMULATED"}
    (tmp_path / "patients.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by the simulator"):
        small.write(tmp_path)
    assert (tmp_path / "patients.csv").read_text() == "mine"


@pytest.mark.parametrize("options", [{"subtypes": 1}, {"subtypes": 6}, {"patients": 0}, {"mci_share": 1}])
def test_impossible_plans_are_refused(options):
    with pytest.raises(InputError):
        simulate(**{"patients": 10, "seed": 0} | options)
