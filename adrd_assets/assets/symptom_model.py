"""The study's symptom model: choosing it, training it on new labels, measuring it and opening it."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from adrd_assets import __version__
from adrd_assets.errors import InputError, Unavailable
from adrd_assets.graph.step import Run, step
from adrd_assets.progress import console
from adrd_assets.schemas.base import PATIENT, Weights
from adrd_assets.schemas.symptoms import (
    DOMAINS,
    STATES,
    SymptomAccuracy,
    SymptomAgreement,
    SymptomModel,
    SymptomTraining,
)
from adrd_assets.settings.loading import load_settings
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.symptoms.card import PART, STARTER_ENCODER, Card, hash_starter, read_starter_fingerprint
from resources import labels
from resources.device import Device
from resources.errors import ResourceError
from resources.files import hash_json
from resources.models import ModelFiles, list_local_files, load_network, load_tokenizer, locate_model
from resources.study_folder import StudyFolder

if TYPE_CHECKING:
    from adrd_assets.symptoms.counting import Read
    from adrd_assets.symptoms.model import Reader

NO_NOTES = "No patient in the symptom cohort has a note that is long enough."
_TRAINING_SETTINGS = {"separate_models", "trials", "epochs", "batch_size", "learning_rate", "patience"}


def watch_model(study: StudyFolder, site: str) -> Sequence[Path]:
    settings = load_settings(study.root)
    names = (settings.symptoms.encoder, settings.symptoms.starter_encoder, settings.notes.encoder)
    folders = (list_local_files(name, root=study.root) for name in names if name)
    return [*labels.list_files(study, "sentences"), *(file for files in folders for file in files)]


@step(SymptomModel, SymptomTraining, SymptomAccuracy, SymptomAgreement, group="symptoms", watch=watch_model)
def symptom_model(
    symptom_cohort: pl.DataFrame, patients: pl.LazyFrame, settings: SymptomSettings, seed: int, device: Device, run: Run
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


def locate_starter_encoder(root: Path, *, named: str | None = None, notes_encoder: str = STARTER_ENCODER) -> ModelFiles:
    """The encoder under the starter model. A copy that the note analysis uses spares a second one."""
    has_copy = named is None and list_local_files(notes_encoder, root=root)
    if has_copy and _is_starter_encoder(files := locate_model(notes_encoder, root=root)):
        return files
    if not _is_starter_encoder(files := locate_model(named or STARTER_ENCODER, root=root)):
        raise InputError(
            f"{files.name} is not the version of {STARTER_ENCODER} that the starter model is built on. Name a copy of"
            " that in symptoms.starter_encoder, or train another model by naming it in symptoms.encoder."
        )
    return files


def describe_starter(files: ModelFiles) -> Card:
    return Card("starter", files.name, files.revision, hash_starter())


def open_reader(card: Card, parts: Mapping[str, bytes], device: Device, root: Path) -> "Reader":
    from adrd_assets.symptoms.model import Reader, restore
    from resources.batching import run_in_buckets

    files = locate_model(card.encoder, root=root)
    if files.revision != card.revision and not (card.kind in ("starter", "continued") and _is_starter_encoder(files)):
        raise InputError(f"{card.encoder} has changed since the symptom model was trained on it. Restore that version.")
    tokenizer = load_tokenizer(files)
    run = partial(run_in_buckets, device=device, pad_id=tokenizer.pad_token_id or 0)
    return Reader(restore(card, parts, partial(load_network, files)), tokenizer, run).to(device.name)


def open_cached(parts: Mapping[str, bytes], device: Device, run: Run) -> "Read":
    """Reads through the study's cache, and loads the networks only for a sentence that is not in it."""
    card = Card.from_bytes(parts[PART])
    run.used_model(card.encoder, card.revision)
    run.used_model(f"symptom model ({card.kind})", card.digest)
    open_own, opened = partial(open_reader, card, parts, device, run.study.root), list["Reader"]()

    def compute(texts: list[str]) -> np.ndarray:
        # Not `functools.cache`, which cannot be sent to a Dask worker.
        opened[:] = opened or [open_own()]
        return opened[0](texts).reshape(len(texts), -1)

    def read(texts: Sequence[str], owners: Sequence[str]) -> np.ndarray:
        namespace = f"symptoms-1/{card.revision}/{card.digest}/{device.name}"
        chances = run.cache.vectors(namespace, texts, owners, compute, is_on_gpu=device.name != "cpu")
        return chances.reshape(len(texts), len(DOMAINS), len(STATES))

    return read


def _fit_or_reuse(
    training: pl.DataFrame, settings: SymptomSettings, seed: int, device: Device, run: Run
) -> dict[str, bytes]:
    files = _locate_encoder(settings, run)
    kind: Any = "continued" if training.height else "starter"
    if settings.separate_models or (settings.encoder and not _is_starter_encoder(files)):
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


@cache
def _is_starter_encoder(files: ModelFiles) -> bool:
    from adrd_assets.text.weights import fingerprint

    return fingerprint(load_network(files)) == read_starter_fingerprint()
