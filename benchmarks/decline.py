"""Accuracy, false alarms, lead time and speed of the decline analysis: `python -m benchmarks.decline [PART...]`.

The parts are accuracy, screening, lead and speed, which run by default; top, which prints sections to be read; and
encoder, which fine-tunes MiniLM and trains the paper's network on the starter, and takes about ten minutes.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from adrd_assets.decline.baselines import Scorer, fit_baselines
from adrd_assets.decline.evidence import read_notes, score_sections
from adrd_assets.decline.sampling import split_note
from adrd_assets.decline.screening import rank_patients
from adrd_assets.decline.starter import fit_default_model, read_starter
from adrd_assets.settings.sections import HeaderSettings
from adrd_assets.stats.discrimination import measure_discrimination
from benchmarks.public_data import CLINICAL_TEXT, MTSAMPLES

ADRD = [sys.executable, "-m", "adrd_assets"]


def print_table(header: list[str], rows: list[list[object]]) -> None:
    print(*("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)), "", sep="\n")


def is_unread(note_id: str) -> bool:
    """The half of the notes that was not looked at while the starter and the lexicon were written."""
    return hashlib.sha256(note_id.encode()).digest()[0] % 2 == 1


def list_real_sections() -> pl.DataFrame:
    notes = pl.read_csv(MTSAMPLES)["note_id", "text"]
    rows = [(note, text[each.start : each.end]) for note, text in notes.iter_rows() for each in split_note(text)]
    return pl.DataFrame(rows, schema=["note_id", "text"], orient="row")


def measure(scorers: dict[str, Scorer]) -> None:
    labelled, rows = pl.read_csv(CLINICAL_TEXT / "decline.csv"), []
    unread = np.array([is_unread(note) for note in labelled["note_id"]])
    for name, scorer in scorers.items():
        scores, cells = scorer(labelled["text"].to_list()), [name]
        for kept in (unread, unread | True):
            areas = measure_discrimination(
                labelled["decline"].filter(kept), scores[kept], groups=labelled["note_id"].filter(kept)
            )
            cells += ["{:.3f} ({:.2f} to {:.2f})".format(*area) for area in areas[:2]]
        rows.append(cells)
    parts = (f"{unread.sum()} unread", f"all {unread.size}")
    print_table(["model", *(f"{area}, {part}" for part in parts for area in ("AUROC", "AUPRC"))], rows)


def accuracy() -> None:
    texts, labels, _ = zip(*read_starter(), strict=True)
    model = fit_default_model()
    measure({"cues": lambda others: score_sections(model, others)} | fit_baselines(texts, labels, seed=0))


def encoder() -> None:
    import torch

    from adrd_assets.decline.network import train_network, train_word_vectors
    from adrd_assets.text.network import Classifier, tokenize
    from adrd_assets.text.training import Examples, Recipe, fine_tune
    from resources.models import load_network, load_tokenizer, locate_model

    texts, labels, _ = zip(*read_starter(), strict=True)
    files = locate_model("sentence-transformers/all-MiniLM-L6-v2", root=Path())
    torch.manual_seed(0)
    tokenizer, tuned = load_tokenizer(files), Classifier(load_network(files), 1)
    tuned.encoder.embeddings.requires_grad_(False)
    fine_tune(tuned, Examples(tokenize(tokenizer, texts), np.array(labels)[:, None]), Recipe(3, 16, 1e-4))

    @torch.inference_mode()
    def read(others: list[str]) -> np.ndarray:
        sequences = (torch.tensor([ids]) for ids in tokenize(tokenizer, others, limit=512))
        return np.array([tuned(ids, torch.ones_like(ids)).item() for ids in sequences])

    sample, start = list_real_sections()["text"].sample(200, seed=0).to_list(), time.process_time()
    read(sample)
    print(
        f"MiniLM takes {(time.process_time() - start) / len(sample) * 1e5 / 60:.0f} CPU minutes for 100,000 sections.\n"
    )
    network = train_network(texts, labels, train_word_vectors(texts, seed=0), epochs=8, seed=0)
    measure({"MiniLM, fine-tuned": read, "network": lambda others: score_sections(network, others)})


def top() -> None:
    sections, model = list_real_sections(), fit_default_model()
    scored = sections.with_columns(score=score_sections(model, sections["text"].to_list()))
    print(f"{scored.height} sections, of which {(scored['score'] >= 0.5).sum()} score 0.5 or more.")
    for rank, (note, text, score) in enumerate(scored.sort("score", descending=True).head(50).iter_rows(), 1):
        _, start, stop = model.read(text)
        excerpt = f"{text[:30]}... {text[max(start - 200, 0) : start]}[{text[start:stop]}]{text[stop : stop + 150]}"
        print(rank, note, "unread" if is_unread(note) else "read", f"{score:.3f}", " ".join(excerpt.split()))


def screening() -> None:
    """Records made of real sections: those labelled 0, and those of notes that never name a cognitive disorder."""
    labelled, sections, model = pl.read_csv(CLINICAL_TEXT / "decline.csv"), list_real_sections(), fit_default_model()
    is_named = pl.col("text").str.contains("(?i)dement|alzheim|aricept|namenda|memory (loss|diff|prob)|neuropsycholog")
    plain = sections.filter(~is_named.any().over("note_id"), ~pl.col("note_id").is_in(labelled["note_id"].implode()))
    negatives = [*plain["text"], *labelled.filter(decline=0)["text"]]
    positives, rng, known, rows = labelled.filter(decline=1)["text"].to_list(), random.Random(0), {}, []

    def remember(_, texts, __, compute):
        missing = sorted(set(texts) - known.keys())
        known.update(zip(missing, compute(missing), strict=True))
        return np.array([known[text] for text in texts])

    def count_listed(n_sections: int, n_evidence: int, n_patients: int = 300) -> list[str]:
        records = [
            ("a", str(patient), str(number), date(2020, 1, 1) - timedelta(rng.randrange(span)), "", text)
            for patient in range(n_patients)
            for pool, count, span in ((negatives, n_sections, 1461), (positives, n_evidence, 365))
            for number, text in enumerate(rng.sample(pool, count))
        ]
        notes = pl.DataFrame(records, ["site", "patient_id", "note_id", "date", "provider_id", "text"], orient="row")
        read = list(read_notes(notes.lazy(), model, headers=HeaderSettings(), cache=remember))
        people = notes.select("site", "patient_id", age=70).unique()
        listed = [pl.concat(read).filter(pl.col("probability") >= 0.5)]
        listed += [rank_patients(people, iter(read), threshold=threshold) for threshold in (0.5, 0.7, 0.9)]
        return [f"{each['patient_id'].n_unique() / n_patients:.1%}" for each in listed]

    for n_evidence in (0, 1, 3):
        rows += [[n_evidence, size, *count_listed(size, n_evidence)] for size in (10, 100, 1000, 3000)]
    print_table(["sections with evidence", "without", "any section at 0.5", "the list at 0.5", "0.7", "0.9"], rows)


def lead() -> None:
    from adrd_assets.simulate.hospital import simulate

    rows = []
    for days in (180, 540, 1000):
        made = simulate(patients=1000, seed=days, mci_share=0.8, lead_days=days)
        with tempfile.TemporaryDirectory() as study:
            (extract := Path(study, "inbox", "a", "1")).mkdir(parents=True)
            for name in ("patients", "diagnoses", "notes"):
                made.tables[name].write_parquet(extract / f"{name}.parquet")
            subprocess.run([*ADRD, "run", study, "cognitive_decline"], check=True, capture_output=True)
            found = pl.read_csv(subprocess.check_output([*ADRD, "export", study, "cognitive_decline"]))
        both = found.cast({"patient_id": pl.String}).join(made.truth, on="patient_id")
        ours, planted = both["lead_days"], both["lead_days_right"]
        rows.append([both.height, planted.median(), ours.median(), f"{ours.eq_missing(planted).mean():.1%}"])
    print_table(["patients", "planted median lead, days", "found", "patients exactly right"], rows)


def speed() -> None:
    """`adrd text decline` on distinct texts, from its start to its end."""
    pools = {
        "unfiltered": list_real_sections()["text"],
        "mostly with a keyword": pl.read_csv(CLINICAL_TEXT / "decline.csv")["text"],
    }
    rows = []
    for name, size in (("unfiltered", 25_000), ("unfiltered", 100_000), ("mostly with a keyword", 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            texts = pools[name].sample(size, with_replacement=True, seed=0).to_frame()
            texts.select(text=pl.format("{} {}", "text", pl.int_range(size))).write_csv(path := Path(folder, "t.csv"))
            start = time.perf_counter()
            child, peak = psutil.Popen([*ADRD, "text", "decline", path], stdout=subprocess.DEVNULL), 0
            # The kernel's own peak would count this process's memory, which the child starts with.
            while child.poll() is None:
                peak, used = max(peak, child.memory_info().rss), child.cpu_times()
                time.sleep(0.1)
            assert child.returncode == 0
            costs = (time.perf_counter() - start, used.user + used.system, peak / 2**20)
            rows.append([f"{size:,}, {name}", *map(round, costs)])
    print_table(["sections", "seconds", "CPU seconds", "peak MB"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, screening, lead, speed, top, encoder)}
    for wanted in sys.argv[1:] or list(parts)[:4]:
        parts[wanted]()
