"""Pathways from mild cognitive impairment (MCI) to Alzheimer's disease."""

import hashlib

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas import trajectories as tables
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.trajectories import ProgressionSettings, TrajectorySettings
from adrd_assets.settings.vocabulary import VocabularySettings
from resources.device import Device

Frames = tuple[pl.DataFrame, ...]


@step(
    tables.ProgressionCohort,
    tables.ProgressionFlow,
    tables.ProgressionExclusions,
    tables.ProgressionSummary,
    tables.ProgressionWindows,
    tables.ProgressionFeatures,
    group="cohorts",
    per="site",
)
def progression_cohort(
    site: str,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    medications: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: ProgressionSettings,
    vocabulary: VocabularySettings,
    run: Run,
) -> Frames:
    from adrd_assets.cohorts.progression import select_progression_cohort, summarise_cohort
    from adrd_assets.progression.windows import build_windows
    from adrd_assets.vocabulary.dementia import load_definitions

    definitions = load_definitions(vocabulary)
    selection = select_progression_cohort(
        patients, diagnoses, encounters, medications, code_maps, definitions=definitions, settings=settings, site=site
    )
    records = (selection.members, diagnoses, medications, code_maps)
    found = build_windows(*records, definitions=definitions, settings=settings, to_icd9=vocabulary.to_icd9)
    if found.has_unidentified_drugs:
        run.remark(
            "Drug codes with no name or class were kept from the pathway model, since they could be dementia drugs. "
            "To use them, add a name column or set progression.atc_map."
        )
    return *selection, summarise_cohort(selection.members), found.windows, *_at(site, found.features)


@step(
    tables.Trajectories,
    tables.TrajectoryStates,
    tables.TrajectoryMetrics,
    tables.TrajectoryDendrogram,
    tables.TrajectoryModel,
    group="trajectories",
    per="site",
)
def trajectories(
    site: str,
    progression_cohort: pl.DataFrame,
    progression_windows: pl.DataFrame,
    settings: TrajectorySettings,
    seed: int,
    device: Device,
    run: Run,
) -> Frames:
    converts, least = progression_cohort["outcome"] == "AD", settings.min_converters
    if converts.sum() < least:
        raise Unavailable(f"Too few converters: pathways need {least} patients who go from MCI to Alzheimer's disease.")
    if (~converts).sum() < least:
        raise Unavailable(
            f"Too few non-converters: pathways need {least} patients with MCI and no Alzheimer's disease."
        )

    from adrd_assets.progression.fitting import fit_trajectories
    from adrd_assets.progression.model import pack_model

    fit = fit_trajectories(progression_cohort, progression_windows, settings, seed=seed, device=device.name)
    model = pack_model(fit.model)
    metrics = fit.metrics.row(0, named=True)
    for fold, each in enumerate(fit.trained, start=1):
        metrics |= {f"fold{fold}.validation_loss": each.validation_loss, f"fold{fold}.updates": each.updates}
    weights_hash = hashlib.sha256(b"".join(model["data"])).hexdigest()
    run.track(metrics=metrics, params=settings.model_dump() | {"device": device.name, "weights_sha256": weights_hash})
    return fit.trajectories, fit.states, *_at(site, fit.metrics, fit.dendrogram, model)


@step(
    tables.TrajectoryPathways,
    tables.TrajectoryTransitions,
    tables.TrajectoryFeatures,
    tables.TrajectoryLandmark,
    tables.TrajectoryIncidence,
    tables.TrajectoryCalibration,
    group="trajectories",
    per="site",
)
def trajectory_pathways(
    site: str,
    trajectories: pl.DataFrame,
    trajectory_states: pl.DataFrame,
    progression_cohort: pl.DataFrame,
    progression_windows: pl.LazyFrame,
    progression_features: pl.DataFrame,
    privacy: PrivacySettings,
    seed: int,
) -> Frames:
    if trajectories["landmark_state"].drop_nulls().is_empty():
        return tuple(schema.blank() for schema in trajectory_pathways.schemas)

    from adrd_assets.progression import description, landmark

    windows, min_cell = progression_windows.collect(), privacy.min_cell
    features = description.rank_features(progression_cohort, windows, trajectory_states, min_cell=min_cell, seed=seed)
    follow_up = landmark.follow_from_landmark(trajectories, progression_cohort)
    return _at(
        site,
        description.summarise_pathways(trajectories, min_cell=min_cell),
        description.count_transitions(trajectory_states, trajectories),
        features.join(progression_features, on="feature", maintain_order="left"),
        landmark.compare_states(follow_up),
        landmark.trace_incidence(follow_up),
        landmark.calibrate(follow_up, min_cell=min_cell),
    )


@step(tables.TrajectoryTransfer, group="trajectories")
def trajectory_transfer(
    trajectory_model: pl.DataFrame,
    trajectory_states: pl.DataFrame,
    progression_cohort: pl.DataFrame,
    progression_windows: pl.LazyFrame,
    privacy: PrivacySettings,
    seed: int,
    device: Device,
) -> pl.DataFrame:
    converters = progression_cohort.filter(outcome="AD")["site"].value_counts()
    sites = converters.filter(pl.col("count") >= privacy.min_cell)["site"].sort()
    pairs = [(source, site) for source in trajectory_model["site"].unique().sort() for site in sites if site != source]
    if not pairs:
        return tables.TrajectoryTransfer.blank()

    from adrd_assets.progression.model import unpack_model
    from adrd_assets.progression.transfer import try_elsewhere

    rows = []
    for source, site in pairs:
        model, windows = unpack_model(trajectory_model.filter(site=source)), progression_windows.filter(site=site)
        there = (progression_cohort.filter(site=site), windows.collect(), trajectory_states.filter(site=site))
        rows.append({"site": site, "model_site": source} | try_elsewhere(model, *there, seed=seed, device=device.name))
    return pl.DataFrame(rows, schema=tables.TrajectoryTransfer.polars_schema())


def _at(site: str, *frames: pl.DataFrame) -> Frames:
    return tuple(frame.with_columns(site=pl.lit(site)) for frame in frames)
