"""Sections to label for cognitive decline, and the models that learn from the labels."""

from functools import partial
from pathlib import Path

import polars as pl

from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.schemas import decline as tables
from adrd_assets.schemas.base import Weights
from adrd_assets.settings.decline import DeclineLabelSettings, DeclineSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.sections import HeaderSettings
from resources import labels
from resources.device import Device
from resources.study_folder import StudyFolder


def _label_files(study: StudyFolder, _: str) -> list[Path]:
    return labels.list_files(study, "sections")


@step(tables.SectionQueue, group="decline")
def section_queue(
    decline_sections: pl.DataFrame, notes: pl.LazyFrame, labelling: DeclineLabelSettings, seed: int
) -> pl.DataFrame:
    from adrd_assets.decline.sampling import draw_sets

    if decline_sections.is_empty():
        raise Unavailable("No patient in the decline cohort has a section to label.")
    return draw_sets(decline_sections, notes, sizes=(labelling.set_one_size, labelling.set_two_size), seed=seed)


@step(tables.DeclineModel, group="decline", watch=_label_files)
def decline_model(patients: pl.LazyFrame, notes: pl.LazyFrame, headers: HeaderSettings, run: Run) -> pl.DataFrame:
    if notes.head(1).collect().is_empty() and not labels.list_files(run.study, "sections"):
        raise Unavailable("The extracts have no notes.")
    from adrd_assets.decline.labelled import gather_labelled
    from adrd_assets.decline.starter import fit_default_model
    from adrd_assets.text.labels import keep_present

    own = gather_labelled(keep_present(labels.read(run.study, "sections"), patients)).filter(set="I")
    run.track(metrics={"n_site_labels": own.height})
    return Weights.from_parts(
        {"cues": fit_default_model(own["text", "label"].rows(), headers=headers.everyone).to_bytes()}
    )


@step(
    tables.DeclineNetwork,
    tables.DeclineMetrics,
    tables.DeclineCurves,
    tables.DeclineKeywords,
    tables.DeclineAgreement,
    group="decline",
    watch=_label_files,
)
def decline_comparison(
    patients: pl.LazyFrame,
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
    from adrd_assets.text.labels import keep_present, measure_agreement

    given = keep_present(labels.read(run.study, "sections"), patients)
    labelled = gather_labelled(given)
    too_few = (
        f"The paper's network and four baselines are trained and compared once set I has {labelling.min_per_class} "
        f"sections labelled yes and {labelling.min_per_class} labelled no, each from {labelling.folds} patients or "
        "more. Label them with: adrd label STUDY --task sections"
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
        weights = Weights.from_parts(network.to_parts())
        keywords = comparison.gather_keywords(
            network, labelled, keywords=labelling.keywords, threshold=settings.threshold
        )
        if labelling.compare:
            held_out = comparison.predict_held_out(
                labelled, network, train, headers=headers.everyone, folds=labelling.folds, seed=seed
            )
            predicted.append(held_out)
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
    return weights, metrics, curves, keywords, measure_agreement(given, ["decline"])
