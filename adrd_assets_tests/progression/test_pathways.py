import numpy as np
import polars as pl
import pytest
import torch
from matplotlib.figure import Figure
from scipy import stats

from adrd_assets.assets import trajectories as steps
from adrd_assets.cohorts.progression import summarise_cohort
from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run
from adrd_assets.progression.fitting import fit_trajectories, split_patients, trace_pathways
from adrd_assets.progression.network import Network, encode, make_batch
from adrd_assets.progression.sequences import build_sequences
from adrd_assets.progression.states import align, find_alignments
from adrd_assets.report.page import Listing, Page, Picture
from adrd_assets.report.sections.trajectories import trajectories_section
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.trajectories import ProgressionSettings, TrajectorySettings
from adrd_assets.simulate.hospital import simulate
from adrd_assets_tests.progression.histories import make_canonical, make_histories, measure_separation, prepare
from adrd_assets_tests.progression.test_inputs import site
from resources.device import Device

QUICK = TrajectorySettings(folds=3)


def run_steps(histories, settings=QUICK):
    """Every table of one site, held to its schema."""
    selection, found = prepare(histories)
    tables = {
        "progression_cohort": selection.members,
        "progression_flow": selection.flow,
        "progression_summary": summarise_cohort(selection.members),
        "progression_windows": found.windows,
        "progression_features": found.features.with_columns(site=pl.lit("a")),
    }
    for step in (steps.trajectories, steps.trajectory_pathways, steps.trajectory_transfer):
        tables |= call(step, tables, settings)
    return tables


def call(step, tables, settings=QUICK):
    others = {"site": "a", "seed": 0, "device": Device("cpu"), "run": Run(None, None, None)}
    others |= {"settings": settings, "privacy": PrivacySettings()}
    frames = {name: tables[name].lazy() if is_lazy else tables[name] for name, is_lazy in step.needs.tables.items()}
    made = step(**frames, **{name: others[name] for name in (*step.needs.sections, *step.needs.others)})
    return {
        name: schema.validate(frame.select(*schema.polars_schema()).cast(schema.polars_schema()))
        for (name, schema), frame in zip(step.outputs.items(), made if isinstance(made, tuple) else [made], strict=True)
    }


def write_page(tables):
    page, wanted = Page("Pathways", 11), trajectories_section.function.__annotations__
    given = {name: table for name, table in tables.items() if name in wanted}
    trajectories_section(page, **given, inputs=ProgressionSettings(), settings=QUICK)
    return page


@pytest.fixture(scope="module")
def histories():
    return make_histories(1200, seed=0)


@pytest.fixture(scope="module")
def planted(histories):
    return run_steps(histories)


def test_a_planted_signal_is_predicted_and_calibrated(planted):
    metrics = planted["trajectory_metrics"].row(0, named=True)
    assert metrics["auroc"] >= 0.85
    assert metrics["calibration_error"] < 0.07
    assert metrics["has_signal"]
    assert metrics["resample_ari"] > 0.6


def test_fast_and_slow_pathways_come_apart(planted, histories):
    assert measure_separation(planted["trajectories"], histories["truth"]) > 0.9
    assert (
        planted["trajectory_features"].group_by("state").first().sort("state")["feature"][-1].startswith("Drug:marker")
    )


def test_the_tables_account_for_everyone(planted):
    cohort, pathways = planted["progression_cohort"], planted["trajectory_pathways"]
    assert pathways["n"].sum() == planted["trajectories"].height == cohort.height
    moves_to_ad = planted["trajectory_transitions"].filter(to="AD")["n"].sum()
    assert pathways["n_converted"].sum() == moves_to_ad == cohort.filter(outcome="AD").height
    assert planted["trajectory_calibration"]["n"].sum() == planted["trajectory_landmark"]["n"].sum()


def test_a_stored_model_works_at_a_site_too_small_for_its_own(planted):
    selection, found = prepare(make_histories(300, seed=1, site="b"))
    there = {"progression_cohort": selection.members, "progression_windows": found.windows}
    row = call(steps.trajectory_transfer, planted | there)["trajectory_transfer"].row(0, named=True)
    assert (row["model_site"], row["site"], row["state_ari"]) == ("a", "b", None)
    assert row["auroc"] > 0.85
    assert row["p_landmark"] < 0.001


def test_the_report_draws_its_figures_and_shows_no_small_count(planted):
    page = write_page(planted)
    pictures = [block for block in page.blocks if isinstance(block, Picture)]
    assert len(pictures) == 4
    for picture in pictures:
        picture.draw(Figure(), picture.table)
    for block in page.blocks:
        if isinstance(block, Listing):
            assert not any(counts.is_between(1, 10).any() for counts in block.table.select(pl.col("^n(_.*)?$")))
    assert "ICD categories and drug ingredients" in page.methods[0]


@pytest.mark.parametrize("source", ["histories", "simulator"])
def test_nothing_leaks_when_nothing_is_planted(source):
    if source == "histories":
        tables = run_steps(make_histories(1200, seed=2, signal=0))
    else:
        tables = run_steps(make_canonical(simulate(patients=1200, seed=2, mci_share=0.9, pathways=False, notes=False)))
    metrics = tables["trajectory_metrics"].row(0, named=True)
    assert metrics["auroc"] < 0.58 < metrics["elapsed_time_auroc"]
    assert (metrics["p_landmark"] or 1) > 0.05
    assert "did not predict" in write_page(tables).findings[0]


def test_the_paper_preset_learns_the_planted_signal(histories):
    selection, found = prepare(histories, **ProgressionSettings.PAPER)
    paper = TrajectorySettings(**TrajectorySettings.PAPER, folds=3, states=5)
    metrics = fit_trajectories(selection.members, found.windows, paper, seed=0).metrics.row(0, named=True)
    assert metrics["pooled_auroc"] > 0.8
    assert metrics["k"] == 5


def test_row_order_changes_nothing():
    histories, brief = make_histories(150, seed=3), TrajectorySettings(folds=3, max_updates=8)
    shuffled = {name: table.sample(fraction=1, shuffle=True, seed=0) for name, table in histories.items()}
    first, second = run_steps(histories, brief), run_steps(shuffled, brief)
    assert [name for name, table in first.items() if not table.equals(second[name])] == []


def test_too_few_converters_is_said_plainly():
    with pytest.raises(Unavailable, match="Too few converters"):
        run_steps(make_histories(40, seed=0))


def test_one_pass_equals_feeding_each_prefix_alone():
    selection, found = prepare(make_histories(12, seed=0))
    sequences = build_sequences(selection.members, found.windows)
    network = Network(len(sequences.features), 8, 8)
    with torch.no_grad():
        alone = [
            network(make_batch(sequences, np.array([patient]), "cpu", np.array([length])))[-1]
            for patient, length in zip(sequences.owner, sequences.half_years, strict=True)
        ]
    np.testing.assert_allclose(encode(network, sequences, "cpu")[0], np.stack(alone), atol=1e-5)


def test_each_patient_is_held_out_once_and_never_trained_on_then():
    splits = split_patients(np.arange(103) % 3, folds=5, rng=np.random.default_rng(0))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(103))
    assert all(sorted(np.concatenate(split)) == list(range(103)) for split in splits)


def test_alignment_undoes_a_shift_scale_and_rotation():
    first = np.random.default_rng(0).normal(size=(50, 4))
    views = [first, 3 * first @ stats.ortho_group.rvs(4, random_state=0) + 1]
    np.testing.assert_allclose(*map(align, views, find_alignments(views)), atol=1e-5)


def test_a_pathway_keeps_returns():
    states = pl.DataFrame(
        {"site": "a", "patient_id": "p", "month": [24, 6, 12, 18], "state": [1, 1, 1, 3], "risk": 0.1}
    )
    assert trace_pathways(states).select("pathway", "landmark_state").row(0) == ("S1→S3→S1", 1)


@pytest.mark.parametrize("last_day", [365, 400, 1500])
def test_bare_records_end_in_a_plain_answer(last_day):
    """Nobody reaches the landmark, or only converters have a known outcome, or nobody differs."""
    bare = site({f"p{i}": [(-400, "I10"), (0, "G3184"), (last_day, "G309" if i % 2 else "I10")] for i in range(64)})
    try:
        tables = run_steps(bare, TrajectorySettings(folds=3, max_updates=4))
    except Unavailable as reason:
        assert "too much alike" in str(reason)
    else:
        assert "is shown" in write_page(tables).findings[0]
