"""Cognitive decline in notes, before it is coded."""

import hashlib
from collections.abc import Iterator

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas import decline as tables
from adrd_assets.settings.decline import DeclineLabelSettings, DeclineSettings
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.settings.vocabulary import VocabularySettings
from resources.files import write_atomically


def _read_notes(notes: pl.LazyFrame, model: pl.DataFrame, headers: HeaderSettings, run: Run) -> Iterator[pl.DataFrame]:
    from adrd_assets.decline.evidence import open_reader, read_notes
    from adrd_assets.graph.versions import code_version

    identity = f"decline/{code_version(read_notes.__module__)}/{hashlib.sha256(b''.join(model['data'])).hexdigest()}/"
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
        raise Unavailable(
            "No patient has a first code for mild cognitive impairment with notes from the years before it."
        )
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
    if notes.head(1).collect().is_empty():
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
