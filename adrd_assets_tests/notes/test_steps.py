import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from safetensors.numpy import load

from adrd_assets.assets.notes import aligned_embeddings, note_embeddings, note_model
from adrd_assets.assets.topics import topics
from adrd_assets.errors import Unavailable
from adrd_assets.graph.step import Run
from adrd_assets.notes import alignment
from adrd_assets.notes.embedding import embed_notes
from adrd_assets.report.page import Page, Picture
from adrd_assets.report.sections.notes import notes_section
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.settings.notes import NoteSettings
from adrd_assets.settings.operations import PrivacySettings
from adrd_assets.settings.study import Settings
from adrd_assets.settings.topics import TopicSettings
from benchmarks.note_recovery import BONE, GUT, HEART, open_encoder, score, write_notes
from resources.device import Device
from resources.study_folder import StudyFolder
from resources.text_cache import TextCache

DEFAULT = NoteSettings()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("study")


@pytest.fixture(scope="module")
def notes(shared_data):
    reports = pl.read_csv(shared_data / "clinical_text" / "mtsamples.csv.gz")
    short = reports.filter(pl.col("text").str.len_chars().is_between(512, 1800))
    notes = write_notes(short, (HEART, BONE, GUT), style="fixed", seed=0, size=25)
    planted = pl.when(pl.col("specialty") == HEART).then(pl.lit(" Zebulon Thistle came too.")).otherwise(pl.lit(""))
    return notes.with_columns(text=pl.col("text") + planted)


def start(folder):
    return Run(StudyFolder(folder), folder, TextCache(folder / "cache.sqlite"))


def embed(notes, run):
    return note_embeddings("site", notes, notes.lazy(), DEFAULT, Device("cpu"), run)


@pytest.fixture(scope="module")
def embedded(notes, folder):
    return embed(notes, start(folder))


def align(embedded, settings):
    model, flat_map = note_model(embedded[0], embedded[2], settings, PrivacySettings(), 0)
    return model, flat_map, aligned_embeddings(embedded[0].reverse(), model, flat_map, settings, 0)


@pytest.mark.usefixtures("embedded")
def test_real_reports_cluster_by_specialty_and_not_by_template(notes, folder):
    ari, with_template, _ = score(notes, Settings(), open_encoder(Settings(), folder / "cache.sqlite"))
    assert ari >= 0.6
    assert with_template < ari


def test_a_refresh_encodes_only_the_new_note_and_moves_no_other(notes, embedded, folder):
    new = notes.head(1).with_columns(patient_id=pl.lit("new"), note_id=pl.lit("new"), text=pl.lit("Sees things."))
    run = start(folder)
    refreshed = embed(pl.concat([new, notes.reverse()]), run)[0]
    assert run.cache.n_encoded == 1
    assert refreshed.filter(pl.col("patient_id") != "new").equals(embedded[0])
    assert list(run.models) == [DEFAULT.encoder]


def test_another_site_changes_nothing_and_a_frozen_model_places_a_lone_patient(notes, embedded, folder):
    encode = open_encoder(Settings(), folder / "cache.sqlite")
    both = pl.concat([notes, notes.head(2).with_columns(site=pl.lit("other"), text=pl.lit("Sees things."))])
    assert np.array_equal(
        to_matrix(embed_notes(both, both, encode, settings=DEFAULT).table)[2:], to_matrix(embedded[0])
    )

    model, _, aligned = align(embedded, DEFAULT)
    model, lone = load(model["data"].item()), notes.filter(pl.col("patient_id") == aligned["patient_id"][0])
    vector = to_matrix(embed_notes(lone, lone, encode, settings=DEFAULT, known_templates=model["templates"]).table)
    assert (alignment.transform(model, vector) @ to_matrix(aligned)[0]).item() > 0.99


@pytest.mark.parametrize("kind", ["linear", "transport"])
def test_the_steps_give_what_null_cohorts_are_put_through(embedded, kind, monkeypatch):
    # Compiling UMAP takes longer than all the other tests of notes together.
    monkeypatch.setattr(alignment, "draw_umap", lambda vectors, seed: alignment.draw_flat_map(vectors))
    settings, table = NoteSettings(alignment=kind), embedded[0]
    fitted = alignment.fit(to_matrix(table), table["provider"].to_numpy(), settings=settings, seed=0)
    assert np.array_equal(to_matrix(align(embedded, settings)[2]), fitted.coordinates)


def test_topics_name_each_specialty_and_single_patients_stay_private(notes, embedded, folder):
    number = pl.col("specialty").replace_strict({HEART: 1, BONE: 2, GUT: 3})
    headline = {"view": pl.lit("notes"), "method": pl.lit("ward"), "is_headline": True}
    clusters = notes.select("site", "patient_id", cluster=number, **headline)
    texts, vectors = embedded[1].select("site", "patient_id", "text", "template_share"), embedded[0].drop("text")
    privacy = PrivacySettings(min_cell=5)
    tables = topics(clusters, texts, vectors, TopicSettings(), DEFAULT, privacy, Device("cpu"), start(folder))
    for cluster, theme in enumerate(["Heart", "Bones and joints", "Digestion and nutrition"], start=1):
        assert theme in tables[0].filter(cluster=cluster)["theme"]
    assert {"zebulon", "thistle", "riverside", "telehealth", "patel"}.isdisjoint(tables[1]["word"])
    assert tables[0]["n_with"].min() >= 5

    verdicts = clusters.head(1).with_columns(verdict=pl.lit("supported"))
    for is_private, names in {
        False: ["note_topics"],
        True: ["note_topics", "note_providers", "note_attention"],
    }.items():
        page = Page("Notes", 5, is_private)
        notes_section(page, texts.lazy(), *align(embedded, DEFAULT)[1:], *tables, verdicts, DEFAULT, TopicSettings())
        pictures = [block for block in page.blocks if isinstance(block, Picture)]
        assert [picture.name for picture in pictures] == names
        shown = pictures[0].table
        assert shown.filter(pl.col("rank") == 1)["percent"].null_count() < 3
        assert shown.filter(pl.col("n_with").is_null().any().over("word"))["prevalence_ratio"].is_null().all()
    for picture in pictures:
        picture.draw(figure := Figure(layout="constrained"), picture.table)
        assert figure.axes[0].has_data()


def test_too_few_notes_are_not_aligned(embedded):
    with pytest.raises(Unavailable, match="Too few"):
        note_model(embedded[0].head(9), embedded[2], DEFAULT, PrivacySettings(), 0)


def test_a_study_without_notes_never_imports_torch():
    script = """
import sys, polars as pl
from adrd_assets.assets import notes, topics
try:
    notes.note_embeddings("site", pl.DataFrame({"note_id": [None]}), None, None, None, None)
except notes.Unavailable:
    print("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
