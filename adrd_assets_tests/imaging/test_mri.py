from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

from adrd_assets.assets.imaging import mri_validation
from adrd_assets.errors import Unavailable
from adrd_assets.imaging.association import refit_logits
from adrd_assets.imaging.volumes import measure_heads, name_structures, sum_regions
from adrd_assets.report.figures import Easel
from adrd_assets.report.page import Page, Picture
from adrd_assets.report.sections.imaging import imaging_section
from adrd_assets.settings.imaging import ImagingSettings

SETTINGS = ImagingSettings(simulations=200)
NOTE_DATE = date(2020, 1, 1)
DEEP = ("hippocampus", "caudate", "putamen", "pallidum", "accumbens area", "thalamus", "cerebral white matter")


def simulate(n=700, *, seed=0, odds_ratio=0.6):
    """One scan each. Age drives memory too, and head size and sex drive every raw volume."""
    rng = np.random.default_rng(seed)
    age, is_male, deviation = rng.integers(55, 90, n), rng.random(n) < 0.5, rng.normal(size=(len(DEEP), n))
    head = rng.normal(1.4e6 + 2e5 * is_male, 1e5)
    memory = rng.random(n) < expit(np.log(odds_ratio) * deviation[0] + 0.03 * (age - 72) + 0.5 * is_male)
    volumes = {
        f"{side} {name}": head * 0.002 * (1 + 0.1 * own)
        for name, own in zip(DEEP, deviation, strict=True)
        for side in ("left", "right")
    }
    return pl.DataFrame(
        {
            "site": "a",
            "patient_id": [f"p{i:04}" for i in range(n)],
            "scan_id": [f"s{i:04}" for i in range(n)],
            "birth_year": 2020 - age,
            "sex": np.where(is_male, "male", "female"),
            "memory": memory * rng.integers(1, 4, n),
            "motor": rng.poisson(0.5, n),
            "is_in_training": False,
            "date": NOTE_DATE,
            "quality": 0.8,
            "total intracranial": head,
            **volumes,
        }
    )


def run_step(scans, settings=SETTINGS):
    people = scans.unique(["site", "patient_id"])
    wide = scans.select("site", pl.col("scan_id").alias("subject"), "^(left|right|total) .*$")
    remarks = []
    tables = mri_validation(
        people.select("site", "patient_id", "memory", "motor", "is_in_training", date=NOTE_DATE),
        people.select("site", "patient_id", "birth_year", "sex", birth_date=pl.lit(None, pl.Date)),
        scans.select("site", "patient_id", "scan_id", "date"),
        wide.unpivot(index=["site", "subject"], variable_name="structure", value_name="volume_mm3").drop_nulls(),
        scans.select("site", subject="scan_id", structure=pl.lit("thalamus"), score="quality").drop_nulls(),
        settings,
        0,
        SimpleNamespace(remark=remarks.append, track=lambda **_: None),
    )
    return SimpleNamespace(
        **dict(zip(("table", "regions", "flow", "exclusions"), tables, strict=True)), remarks=remarks
    )


@pytest.fixture(scope="module")
def found():
    return run_step(simulate())


def test_a_planted_hippocampal_odds_ratio_is_recovered_and_other_regions_stay_null():
    tables = pl.concat(run_step(simulate(seed=seed), ImagingSettings(simulations=1)).table for seed in range(20))
    planted, others = tables.filter(region="hippocampus"), tables.filter(pl.col("region") != "hippocampus")
    assert planted["odds_ratio"].mean() == pytest.approx(0.6, abs=0.03)
    assert ((planted["ci_low"] < 0.6) & (planted["ci_high"] > 0.6)).sum() >= 17
    assert planted["p_adjusted"].max() < 0.01
    assert (others["p_value"] < 0.05).mean() < 0.11


def test_estimates_match_statsmodels_run_by_hand(found):
    data, p_values = simulate().to_pandas(), []
    for row in found.table.iter_rows(named=True):
        share = data.filter(like=row["region"]).sum(axis=1) / data["total intracranial"]
        data = data.assign(z=(share - share.mean()) / share.std(), y=(data[row["domain"]] > 0).astype(int))
        fit = smf.logit("y ~ z + birth_year + sex", data).fit(disp=0)
        expected = np.exp([fit.params["z"], *fit.conf_int().loc["z"]])
        np.testing.assert_allclose([row["odds_ratio"], row["ci_low"], row["ci_high"]], expected, rtol=1e-6)
        gap = smf.ols("z ~ y", data).fit()
        assert row["smd"] == pytest.approx(gap.params["y"] / np.sqrt(gap.scale))
        p_values.append(fit.pvalues["z"])
    np.testing.assert_allclose(found.table["p_adjusted"], multipletests(p_values, method="fdr_bh")[1], rtol=1e-4)


def test_simulated_fits_match_statsmodels():
    rng = np.random.default_rng(0)
    design, truth = np.column_stack([rng.normal(size=(120, 2)), np.ones(120)]), np.array([-0.4, 0.3, -0.5])
    outcomes = rng.random((20, 120)) < expit(design @ truth)
    theirs = [sm.Logit(outcome.astype(float), design).fit(disp=0).tvalues[0] for outcome in outcomes]
    np.testing.assert_allclose(refit_logits(design, outcomes, truth), theirs, atol=1e-4)


def test_power_is_high_for_the_planted_region_and_low_for_the_rest(found):
    assert found.table["power"][0] > 0.95
    assert found.table["power"][1:].median() < 0.3


def test_only_good_scans_near_the_note_count_and_are_averaged():
    scans = simulate(80)
    first, hippocampi = scans[:1], pl.col("^.* hippocampus$")
    extra = [
        first.with_columns(hippocampi * 2, scan_id=pl.lit("near"), date=NOTE_DATE + timedelta(365)),
        first.with_columns(hippocampi * 9, scan_id=pl.lit("old"), date=NOTE_DATE - timedelta(366)),
        first.with_columns(hippocampi * 9, scan_id=pl.lit("poor"), quality=0.65),
    ]
    scans[1, "is_in_training"], scans[2, "date"], scans[3, "total intracranial"] = True, date(2010, 1, 1), None
    scans[4, "quality"], scans[5, "quality"], scans[6, "sex"] = 0.3, None, "unknown"
    found = run_step(pl.concat([scans, *extra]))
    assert found.flow["n_excluded"].to_list() == [0, 1, 1, 1, 2, 1]
    averaged = found.regions.filter(patient_id="p0000", region="hippocampus").select("n_scans", "share").row(0)
    assert averaged == (2, pytest.approx(3 * first["left hippocampus"][0] / first["total intracranial"][0]))


def test_what_is_missing_is_said(found):
    assert "entorhinal cortex" in found.remarks[0] and "--parc" in found.remarks[0]
    bare = run_step(simulate(100).drop("total intracranial").with_columns(quality=pl.lit(None, pl.Float64)))
    assert "no quality scores" in bare.remarks[0] and "no intracranial volume" in bare.remarks[1]
    assert bare.table["odds_ratio"].count() == 6


def test_a_difference_between_sites_is_no_link_by_default():
    other = simulate(300, seed=1, odds_ratio=1).with_columns(
        pl.col("^(left|right) .*$") * 0.8, pl.col("motor") + (pl.col("memory") > 0), site=pl.lit("b")
    )
    both = pl.concat([simulate(300, odds_ratio=1), other])
    assert run_step(both).table["p_adjusted"].min() > 0.05
    assert run_step(both, ImagingSettings(**ImagingSettings.PAPER, simulations=1)).table["p_adjusted"].min() < 0.001


def test_separation_gives_a_null_and_too_few_patients_a_reason():
    share = pl.col("left hippocampus") / pl.col("total intracranial")
    found = run_step(simulate(100).with_columns(memory=(share < share.median()).cast(int)))
    assert found.table["odds_ratio"].is_null().to_list() == [True] + [False] * 5
    with pytest.raises(Unavailable, match="Too few"):
        run_step(simulate(15))
    with pytest.raises(Unavailable, match="quality score"):
        run_step(simulate(15).with_columns(quality=0.1))


def test_row_order_changes_nothing(found):
    assert run_step(simulate().reverse()).table.equals(found.table)


def as_structures(names):
    return name_structures(pl.DataFrame({"site": "a", "subject": "s", "structure": names, "volume_mm3": 1.0}))


@pytest.mark.parametrize(("header", "n_regions"), [("v1", 8), ("v2", 8), ("v2_parc", 12)])
def test_synthsegs_headers_are_understood(shared_data, header, n_regions):
    structures = as_structures(pl.read_csv(shared_data / "mri_synthseg" / f"header_vol_{header}.csv").columns[1:])
    assert sum_regions(structures, SETTINGS.regions).height == n_regions
    assert measure_heads(structures)["is_proxy"].to_list() == [header == "v1"]


def test_freesurfers_headers_are_understood_and_one_side_is_not_enough(shared_data):
    aseg, right = (
        pl.read_csv(shared_data / "mri_freesurfer" / f"{name}.volume.table", separator="\t").columns[1:]
        for name in ("aseg", "aparc")
    )
    left = [name.replace("rh_", "lh_") for name in right]
    assert sum_regions(as_structures(aseg + right), SETTINGS.regions).height == 8
    assert sum_regions(as_structures(aseg + right + left), SETTINGS.regions).height == 12
    assert measure_heads(as_structures(aseg + right + left))["head_mm3"].to_list() == [1]


def test_the_report_names_the_link_and_draws_the_forest(found):
    page = Page("MRI", min_cell=11)
    imaging_section(page, found.table, found.flow, SETTINGS)
    assert "memory symptoms with a smaller hippocampus" in page.findings[0]
    assert b"pallidum" in Easel().svg(next(block for block in page.blocks if isinstance(block, Picture)))
