"""The study's symptom model: choosing it, training it on new labels and measuring it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from adrd_assets import __version__
from adrd_assets.assets.symptom_reader import describe_starter, is_starter_encoder, locate_starter_encoder, open_cached
from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.progress import console
from adrd_assets.schemas.base import PATIENT, Weights
from adrd_assets.schemas.symptoms import (
    DOMAINS,
    SymptomAccuracy,
    SymptomAgreement,
    SymptomModel,
    SymptomTraining,
)
from adrd_assets.settings.loading import load_settings
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.symptoms.card import PART, STARTER_ENCODER, Card, hash_starter
from resources import labels
from resources.device import Device
from resources.errors import ResourceError
from resources.files import hash_json
from resources.models import ModelFiles, list_local_files, load_network, load_tokenizer, locate_model
from resources.study_folder import StudyFolder

NO_NOTES = "No patient in the symptom cohort has a note that is long enough."
_TRAINING_SETTINGS = {"separate_models", "trials", "epochs", "batch_size", "learning_rate", "patience"}


def watch_model(study: StudyFolder, site: str) -> Sequence[Path | str]:
    settings = load_settings(study.root)
    names = (settings.symptoms.encoder, settings.symptoms.starter_encoder, settings.notes.encoder)
    folders = (list_local_files(name, root=study.root) for name in names if name)
    return [
        *labels.list_files(study, "sentences"),
        *(file for files in folders for file in files),
        settings.notes.encoder,
    ]


@step(SymptomModel, SymptomTraining, SymptomAccuracy, SymptomAgreement, group="symptoms", watch=watch_model)
def symptom_model(
    symptom_cohort: pl.DataFrame,
    patients: pl.LazyFrame,
    settings: SymptomSettings,
    seed: int,
    device: Device,
    run: Run,
) -> tuple[pl.DataFrame, ...]:
    if symptom_cohort.is_empty():
        raise Unavailable(NO_NOTES)
    from adrd_assets.symptoms.accuracy import measure_accuracy
    from adrd_assets.symptoms.domains import read_answers
    from adrd_assets.text.labels import keep_present, measure_agreement, settle_labels

    given = keep_present(labels.read(run.study, "sentences"), patients)
    settled = settle_labels(given, DOMAINS).with_columns(owner=pl.concat_str(PATIENT, separator="/"))
    training, sample = settled.filter("may_train"), settled.filter("is_random")
    if settings.separate_models and training.height < settings.min_labels:
        run.remark(
            f"The paper's eight symptom models need {settings.min_labels} training labels (symptoms.min_labels), which"
            " this study does not have yet, so the starter model read the notes instead. Add labels with `adrd label`."
        )
        settings, training = SymptomSettings(starter_encoder=settings.starter_encoder), training.clear()
    parts = _fit_or_reuse(training, settings, seed, device, run)
    answers = open_cached(parts, device, run)(sample["text"].to_list(), sample["owner"].to_list()).argmax(2)
    accuracy = measure_accuracy(read_answers(sample.to_dicts()), answers, sample["owner"].to_list(), seed=seed)
    run.track(metrics={"n_training_labels": training.height, "n_random_labels": sample.height})
    return (
        Weights.from_parts(parts),
        training.filter(pl.col("site") != "").group_by(PATIENT).agg(n_sentences=pl.len()).sort(PATIENT),
        accuracy,
        measure_agreement(given, DOMAINS),
    )


def _fit_or_reuse(
    training: pl.DataFrame, settings: SymptomSettings, seed: int, device: Device, run: Run
) -> dict[str, bytes]:
    files = _locate_encoder(settings, run)
    kind: Any = "continued" if training.height else "starter"
    if settings.separate_models or (settings.encoder and not is_starter_encoder(files)):
        kind = "separate" if settings.separate_models else "shared"
    run.track(params={"model": kind})
    if kind == "starter":
        return {PART: describe_starter(files).to_bytes()}
    causes = [training.rows(), settings.model_dump(include=_TRAINING_SETTINGS), seed]
    digest = hash_json([__version__, hash_starter(), kind, files.revision, causes])[:16]
    card = Card(kind, files.name, files.revision, digest, settings.trials if training.height else 0)
    # A new extract, or a label in the random sample, is no reason to train again.
    stored = Weights.to_parts(run.previous["symptom_model"].collect()) if run.previous else {}
    if stored.get(PART) == card.to_bytes():
        return stored
    return {PART: card.to_bytes()} | _train(card, files, training, settings, seed, device, run)


def _train(
    card: Card,
    files: ModelFiles,
    training: pl.DataFrame,
    settings: SymptomSettings,
    seed: int,
    device: Device,
    run: Run,
) -> dict[str, bytes]:
    from adrd_assets.symptoms.domains import read_answers
    from adrd_assets.symptoms.fitting import Trainer
    from adrd_assets.text.training import Recipe

    if card.kind != "continued" and device.name == "cpu":
        console.print("Training a new symptom model. Without a GPU, a BERT-sized one takes hours.")
    recipe = Recipe(settings.epochs, settings.batch_size, settings.learning_rate, settings.patience, seed=seed)
    data = training["text"].to_list(), read_answers(training.to_dicts()), training["owner"].to_list()
    trainer = Trainer(*data, partial(load_network, files), load_tokenizer(files), recipe, settings.trials, device.name)
    methods = {"continued": trainer.train_further, "shared": trainer.train_shared, "separate": trainer.train_separate}
    parts = methods[card.kind]()
    for name, fits in trainer.fits.items():
        best = max(fits, key=lambda fit: fit.merit)
        chosen = {
            "epochs": best.n_epochs,
            "batch_size": best.recipe.batch_size,
            "learning_rate": best.recipe.learning_rate,
        }
        run.track(metrics={f"{name}.{key}": value for key, value in (chosen | {"auprc": best.auprc}).items()})
        run.track(metrics={f"{name}.trial_{number}.auprc": fit.auprc for number, fit in enumerate(fits, 1)})
    return parts


def _locate_encoder(settings: SymptomSettings, run: Run) -> ModelFiles:
    if settings.encoder:
        return locate_model(settings.encoder, root=run.study.root)
    notes_encoder = load_settings(run.study.root).notes.encoder
    try:
        return locate_starter_encoder(run.study.root, named=settings.starter_encoder, notes_encoder=notes_encoder)
    except ResourceError:
        # Someone who has named only other models never asked for this one, so the rest of their study goes on.
        if settings.starter_encoder or notes_encoder == STARTER_ENCODER:
            raise
        raise Unavailable(
            f"The symptom model is built on {STARTER_ENCODER}, which could not be had. Set symptoms.starter_encoder to"
            " that name once there is a connection, or to a folder that holds a copy."
        ) from None
