"""The starter model's accuracy on real sentences, and its speed. Name `accuracy`, `labels` or `speed` for a part."""

import hashlib
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from adrd_assets.assets.symptom_reader import describe_starter, locate_starter_encoder, open_reader
from adrd_assets.schemas.symptoms import DOMAINS
from adrd_assets.settings.symptoms import SymptomSettings
from adrd_assets.symptoms.accuracy import measure_accuracy
from adrd_assets.symptoms.counting import list_sentences, name_states, read_texts
from adrd_assets.symptoms.domains import IMPAIRED, NONE, read_answers, read_letters
from adrd_assets.symptoms.fitting import Trainer
from adrd_assets.symptoms.model import Reader
from adrd_assets.text.network import Classifier, tokenize
from adrd_assets.text.sentences import split_sentences
from adrd_assets.text.training import Recipe
from benchmarks.public_data import CLINICAL_TEXT, MTSAMPLES
from resources.device import Device
from resources.models import load_network, load_tokenizer, locate_model

LABELS = Path(__file__).parent / "data" / "symptom_labels.csv"
N_NOTES = 1700


def open_starter() -> Reader:
    return open_reader(describe_starter(locate_starter_encoder(Path())), {}, Device("cpu"), Path())


def hold_back(rows: pl.DataFrame) -> np.ndarray:
    """The half of the notes that was kept unread while the starter set was written."""
    return np.array([hashlib.sha256(note.encode()).digest()[0] % 2 == 1 for note in rows["note_id"]])


def read_wider_set() -> pl.DataFrame:
    """Sentences from all kinds of note, most of which report no symptom."""
    notes = (
        pl.read_csv(CLINICAL_TEXT / f"{name}.csv.gz", columns=["note_id", "text"])
        for name in ("mtsamples", "aci_bench")
    )
    found = [(note, s.start, s.end, s.text) for note, text in pl.concat(notes).rows() for s in split_sentences(text)]
    place = ["note_id", "start", "end"]
    rows = pl.read_csv(LABELS).join(pl.DataFrame(found, [*place, "text"], orient="row"), on=place)
    return rows.hstack(name_states(read_letters(rows["labels"].to_list())))


def show_accuracy(reader: Reader) -> None:
    def score(rows: pl.DataFrame) -> pl.DataFrame:
        states = read_texts(rows["text"].to_list(), reader)
        return measure_accuracy(read_answers(rows.to_dicts()), states, rows["note_id"].to_numpy())

    def show(title: str, table: pl.DataFrame) -> None:
        cells = table.select("n_labelled", "f1", "ci_low", "ci_high").fill_null(np.nan)
        print(f"| {title} |", *("{:.0f}, {:.2f} ({:.2f}–{:.2f}) |".format(*row) for row in cells.rows()))

    rows, wider = pl.read_csv(CLINICAL_TEXT / "symptoms.csv"), read_wider_set()
    print("| | Impaired: labels, F1 (95%) | Intact: labels, F1 (95%) |\n|---|---|---|")
    for name, each in {"unread": rows.filter(hold_back(rows)), "read": rows.filter(~hold_back(rows))}.items():
        show(f"mean, {name} half, {each.height} sentences", score(each).filter(domain="mean"))
    for title, each in {"All": rows, "Wider set, unread half": wider.filter(hold_back(wider))}.items():
        print(f"| **{title}, {each.height:,} sentences** | | |")
        table = score(each)
        for domain in ("mean", *DOMAINS):
            show(domain, table.filter(domain=domain))
    drawn = wider.filter(hold_back(wider), draw="random")
    is_true = (read_answers(drawn.to_dicts()) == IMPAIRED).any(1)
    is_found = (read_texts(drawn["text"].to_list(), reader) == IMPAIRED).any(1)
    print(
        f"\nOf {drawn.height} unread sentences drawn from visit notes, {is_true.sum()} report an impairment. "
        f"The model marks {(is_true & is_found).sum()} of them, and {(is_found & ~is_true).sum()} others."
    )


def show_labels(reader: Reader) -> None:
    """What a site gains from its labels, with the development half in their place. This model is thrown away."""
    rows = pl.read_csv(CLINICAL_TEXT / "symptoms.csv")
    own, test = rows.filter(~hold_back(rows)), rows.filter(hold_back(rows))
    files, settings = locate_starter_encoder(Path()), SymptomSettings()
    labelled = own["text"].to_list(), read_answers(own.to_dicts()), own["note_id"].to_list()
    recipe = Recipe(settings.epochs, settings.batch_size, settings.learning_rate)
    parts = Trainer(*labelled, partial(load_network, files), reader.tokenizer, recipe).train_further()
    further = open_reader(replace(describe_starter(files), kind="continued"), parts, Device("cpu"), Path())
    table = measure_accuracy(read_answers(test.to_dicts()), read_texts(test["text"], further), test["note_id"])
    print(f"\n| Held-back half after {own.height} labels | Mean F1 (95%) |\n|---|---|")
    for row in table.filter(domain="mean").select("state", "f1", "ci_low", "ci_high").rows():
        print("| {} | {:.2f} ({:.2f}–{:.2f}) |".format(*row))


def clock(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show_speed(reader: Reader) -> None:
    texts = pl.read_csv(CLINICAL_TEXT / "symptoms.csv")["text"].to_list()
    bert = locate_model("google-bert/bert-base-cased", root=Path())
    network, sequences = Classifier(load_network(bert), 2, pooling="cls").eval(), tokenize(load_tokenizer(bert), texts)
    reader(texts[:20]), reader.run(sequences[:20], network)
    # Eight passes are one pass eight times. Both sides use the same batching.
    ours, theirs = clock(lambda: reader(texts)), 8 * clock(lambda: reader.run(sequences, network))
    reports = pl.read_csv(MTSAMPLES)
    splitting = clock(lambda: [split_sentences(text) for text in reports["text"]])
    # Visits, not operations, and with no credit for sentences that repeat.
    visits = reports.filter(pl.col("text").str.contains("HISTORY OF PRESENT|HX:|SUBJECTIVE"))
    notes = visits.with_columns(site=pl.lit(""), patient_id="note_id", provider_id=None)
    sentences = list_sentences(notes, kinds=SymptomSettings().sections, headers_of=lambda *_: {})["text"].to_list()
    chances = []
    reading = clock(lambda: chances.append(reader(sentences))) + splitting * notes.height / reports.height
    print("\n| Symptoms | Measured |\n|---|---|")
    print(f"| Splitting notes into sections and sentences | {reports.height / splitting:,.0f} notes/s |")
    print(f"| Starter model on labelled sentences | {len(texts) / ours:,.0f} sentences/s |")
    print(f"| Eight float32 BERT-base passes on the same | {len(texts) / theirs:.1f} sentences/s |")
    print(f"| Ratio | {theirs / ours:.0f}× |")
    print(f"| Visit notes' sentences that reach the second tier | {(chances[0][:, 0, NONE] < 1).mean():.0%} |")
    print(f"| {N_NOTES:,} visit notes, scaled from {notes.height} | {reading * N_NOTES / notes.height:.0f} s |")


if __name__ == "__main__":
    starter = open_starter()
    for part in sys.argv[1:] or ("accuracy", "labels", "speed"):
        {"accuracy": show_accuracy, "labels": show_labels, "speed": show_speed}[part](starter)
