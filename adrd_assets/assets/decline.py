"""Cognitive decline in notes, before it is coded."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas import decline as tables
from adrd_assets.settings.decline import DeclineLabelSettings, DeclineSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from resources import labels
from resources.device import Device
from resources.files import write_atomically
from resources.study_folder import StudyFolder

_NO_COHORT = "No patient has a first code for mild cognitive impairment with notes from the years before it."


def _label_files(study: StudyFolder, _: str) -> list[Path]:
    return labels.list_files(study, "sections")


def _as_table(parts: dict[str, bytes]) -> pl.DataFrame:
    return pl.DataFrame({"part": list(parts), "data": list(parts.values())})


def _read_notes(notes: pl.LazyFrame, model: pl.DataFrame, headers: HeaderSettings, run: Run) -> Iterator[pl.DataFrame]:
    from adrd_assets.decline.evidence import open_reader, read_notes
    from adrd_assets.graph.versions import code_version

    identity = f"decline/{code_version(cognitive_decline)}/{hashlib.sha256(b''.join(model['data'])).hexdigest()}/"
    return read_notes(
        notes,
        open_reader(model),
        headers=headers,
        cache=lambda rules, *work: run.cache.vectors(identity + rules, *work),
    )


@step(
    tables.DeclineCohort,
    tables.DeclineCohortFlow,
    tables.DeclineCohortExclusions,
    tables.DeclineSections,
    group="cohorts",
    per="site",
)
def decline_cohort(
    site: str,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    code_maps: pl.DataFrame,
    settings: DeclineSettings,
    labelling: DeclineLabelSettings,
    headers: HeaderSettings,
    vocabulary: VocabularySettings,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.cohorts.decline import date_first_diagnoses, keep_notes_before, select_decline_cohort
    from adrd_assets.decline.sampling import list_sections
    from adrd_assets.vocabulary.dementia import load_definitions

    firsts = date_first_diagnoses(diagnoses, encounters, code_maps, load_definitions(vocabulary))
    selection = select_decline_cohort(patients, firsts, diagnoses, notes, settings=settings, site=site)
    earlier = keep_notes_before(notes, selection.members, years=settings.lookback_years)
    return *selection, list_sections(earlier, headers=headers, keywords=labelling.keywords)


@step(tables.DeclineSets, group="decline")
def decline_sets(
    decline_sections: pl.DataFrame, notes: pl.LazyFrame, labelling: DeclineLabelSettings, seed: int
) -> pl.DataFrame:
    from adrd_assets.decline.sampling import draw_sets

    if decline_sections.is_empty():
        raise Unavailable(_NO_COHORT)
    return draw_sets(decline_sections, notes, sizes=(labelling.set_one_size, labelling.set_two_size), seed=seed)


@step(tables.DeclineModel, group="decline", watch=_label_files)
def decline_model(notes: pl.LazyFrame, headers: HeaderSettings, run: Run) -> pl.DataFrame:
    from adrd_assets.decline.labelled import gather_labelled
    from adrd_assets.decline.starter import fit_default_model

    if notes.head(1).collect().is_empty():
        raise Unavailable("The extracts have no notes.")
    own = gather_labelled(labels.read(run.study, "sections"), notes).filter(set="I")
    run.track(metrics={"n_site_labels": own.height})
    return _as_table({"cues": fit_default_model(own["text", "label"].rows(), headers=headers.everyone).to_bytes()})


@step(
    tables.DeclineNetwork,
    tables.DeclineMetrics,
    tables.DeclineCurves,
    tables.DeclineKeywords,
    group="decline",
    watch=_label_files,
)
def decline_comparison(
    notes: pl.LazyFrame,
    settings: DeclineSettings,
    labelling: DeclineLabelSettings,
    headers: HeaderSettings,
    privacy: PrivacySettings,
    seed: int,
    device: Device,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.decline.labelled import can_train, draw_corpus, gather_labelled

    labelled = gather_labelled(labels.read(run.study, "sections"), notes)
    too_few = (
        f"The paper's network and four baselines are trained and compared once set I has {labelling.min_per_class} "
        f"sections labelled yes and {labelling.min_per_class} labelled no, each from {labelling.folds} patients or "
        "more. Label them with `adrd label`."
    )
    if labelled["label"].n_unique() < 2:
        raise Unavailable(too_few)
    from adrd_assets.decline import comparison

    predicted = [comparison.predict_with_starter(labelled, headers.everyone)]
    weights, keywords = tables.DeclineNetwork.blank(), tables.DeclineKeywords.blank()
    if not can_train(labelled, min_per_class=labelling.min_per_class, folds=labelling.folds):
        run.remark(too_few)
    elif labelling.compare or settings.model == "network":
        from adrd_assets.decline.network import train_network, train_word_vectors

        vectors = train_word_vectors(draw_corpus(notes, labelled), seed=seed)
        train = partial(train_network, vectors=vectors, epochs=labelling.epochs, seed=seed, device=device.name)
        first = labelled.filter(set="I")
        network = train(first["text"].to_list(), first["label"].to_list())
        weights = _as_table(network.to_parts())
        keywords = comparison.gather_keywords(
            network, labelled, keywords=labelling.keywords, threshold=settings.threshold
        )
        if labelling.compare:
            options = {"headers": headers.everyone, "folds": labelling.folds, "seed": seed}
            predicted.append(comparison.predict_held_out(labelled, network, train, **options))
    metrics, curves = comparison.measure_models(
        pl.concat(predicted),
        threshold=settings.threshold,
        resamples=labelling.resamples,
        min_cell=privacy.min_cell,
        seed=seed,
    )
    for row in metrics.iter_rows(named=True):
        if min(row["n_positive"], row["n"] - row["n_positive"]) >= privacy.min_cell:
            run.track(metrics={f"{row['model']}/set {row['set']}/{area}": row[area] for area in ("auroc", "auprc")})
    return weights, metrics, curves, keywords


@step(tables.CognitiveDecline, group="decline", per="site")
def cognitive_decline(
    decline_cohort: pl.DataFrame,
    notes: pl.LazyFrame,
    decline_model: pl.DataFrame,
    decline_network: pl.DataFrame,
    settings: DeclineSettings,
    headers: HeaderSettings,
    run: Run,
) -> pl.DataFrame:
    if decline_cohort.is_empty():
        raise Unavailable(_NO_COHORT)
    from adrd_assets.cohorts.decline import keep_notes_before
    from adrd_assets.decline.evidence import find_first_evidence

    name = settings.model if decline_network.height else "cues"
    if name != settings.model:
        run.remark("There are too few labels to train the paper's network, so the default model read the notes.")
    earlier = keep_notes_before(notes, decline_cohort, years=settings.lookback_years)
    read = _read_notes(earlier, decline_network if name == "network" else decline_model, headers, run)
    return find_first_evidence(decline_cohort, read, threshold=settings.threshold).with_columns(model=pl.lit(name))


@step(tables.DeclineScreening, tables.DeclineScreeningTotals, group="decline", per="site")
def decline_screening(
    site: str,
    patients: pl.DataFrame,
    diagnoses: pl.LazyFrame,
    encounters: pl.LazyFrame,
    notes: pl.LazyFrame,
    code_maps: pl.DataFrame,
    decline_model: pl.DataFrame,
    settings: DeclineSettings,
    headers: HeaderSettings,
    vocabulary: VocabularySettings,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    from adrd_assets.cohorts.decline import date_first_diagnoses, keep_notes_before, select_for_screening
    from adrd_assets.decline.screening import rank_patients
    from adrd_assets.report.html import render
    from adrd_assets.vocabulary.dementia import load_definitions

    path = run.study.private / "screening" / f"{site}.html"
    path.unlink(missing_ok=True)
    if not settings.screening:
        raise Unavailable("Screening is switched off in study.yaml.")
    if decline_model.is_empty():
        raise Unavailable("The extracts have no notes.")
    firsts = date_first_diagnoses(diagnoses, encounters, code_maps, load_definitions(vocabulary))
    people = select_for_screening(patients, firsts, notes, min_age=settings.min_age)
    if people.is_empty():
        raise Unavailable(f"No living patient over {settings.min_age:g} has notes and no cognitive diagnosis.")
    read = _read_notes(keep_notes_before(notes, people, years=settings.lookback_years), decline_model, headers, run)
    passages = rank_patients(people, read, threshold=settings.screening_threshold)
    listed = [each.to_dicts() for each in passages.partition_by("rank")]
    write_atomically(
        path, render("screening.html", site=site, listed=listed, n_screened=people.height, settings=settings)
    )
    run.published.append(path)
    totals = pl.DataFrame({"site": [site], "n_screened": [people.height], "n_listed": [len(listed)]})
    return passages.unique("rank", keep="first", maintain_order=True).rename({"passage": "evidence"}), totals
