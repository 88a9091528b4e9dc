"""Do note clusters find the specialty of real reports that are wrapped in providers' templates, with unequal case mix?

python -m benchmarks.note_recovery [--seeds N] [--paper] [--cache FILE]
`--paper` adds the paper preset on one set of short reports, with bert-base-cased standing in for Bio_ClinicalBERT.
"""

import argparse
import tempfile
import textwrap
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score

from adrd_assets.notes.alignment import fit
from adrd_assets.notes.embedding import embed_notes
from adrd_assets.schemas.vectors import to_matrix
from adrd_assets.settings.study import Settings
from adrd_assets.subtypes.methods.base import Points
from adrd_assets.subtypes.methods.ward import ward
from benchmarks.public_data import MTSAMPLES
from resources.device import Device
from resources.encoder import Encoder
from resources.models import locate_model
from resources.text_cache import TextCache

HEART, BONE, NERVE, GUT = "Cardiovascular / Pulmonary", "Orthopedic", "Neurology", "Gastroenterology"
WOMB, URINE, EYE = "Obstetrics / Gynecology", "Urology", "Ophthalmology"
EAR, MIND, BLOOD = "ENT - Otolaryngology", "Psychiatry / Psychology", "Hematology - Oncology"
# The last four hold specialties on which no setting was chosen.
SETS = (
    (HEART, BONE, NERVE), (HEART, BONE, GUT), (NERVE, GUT, URINE), (HEART, WOMB, EYE), (GUT, WOMB, URINE),
    (HEART, NERVE), (HEART, BONE, NERVE, GUT), (BONE, WOMB, URINE, EYE),
    (EAR, MIND, BONE), (EAR, GUT, NERVE), (MIND, BLOOD, HEART), (EAR, MIND, WOMB, HEART),
)  # fmt: skip
OPENINGS = (
    "RIVERSIDE MEDICAL GROUP\nPatient: {name}   Record: {number}   Date: {date}\nIdentity was confirmed with two"
    " identifiers. The medication list was reconciled and allergies were reviewed with the nursing staff.",
    "Dear Dr. {doctor},\n\nThank you for asking me to see {title} {name}, who came to our {wing} office on {date}."
    " It is a pleasure to share in the care of your patients, and my observations follow.",
    "*** TELEHEALTH AND IN-PERSON SERVICES *** CONSENT: obtained from {name} before the encounter. LOCATION: {wing}"
    " campus. INTERPRETER: not required. BILLING: total time {minutes} minutes, including review of records.",
    "TEACHING SERVICE NOTE I saw and evaluated the patient together with the resident, Dr. {doctor}. I was present"
    " for the key portions of the service and agree with the findings and the plan as documented below.",
)
MIDDLES = (
    "SCREENING: Fall risk, depression and tobacco use were screened according to policy.",
    "I have personally gone through the outside records and the images that you kindly sent.",
    "QUALITY MEASURES: influenza and pneumococcal vaccination status checked; advance directive discussed.",
    "ATTENDING ADDENDUM Heart regular, lungs clear, abdomen soft and gait steady on my own examination.",
)
CLOSINGS = (
    "The after-visit summary was printed. Call 911 for chest pain, weakness or trouble breathing.\nSigned {date}",
    "Please do not hesitate to telephone me with any questions about {name}.\n\nWith kind regards,\nDr. {doctor}",
    "*** Dictated with speech recognition software and not proofread. Errors of transcription may remain. ***",
    "This record is confidential. If you received it in error, tell the sender and destroy every copy.",
)
STYLES = ("fixed", "woven", "unsigned", "many")


def write_notes(reports: pl.DataFrame, specialties: Sequence[str], *, style: str, seed: int, size: int) -> pl.DataFrame:
    """Up to `size` reports per specialty. Seven in ten go to the provider who favours it, and the rest to anyone.

    fixed: a header and a footer. woven: also a line mid-note, edits, and three widths of wrapping. unsigned: no
    provider is named. many: 40 providers share the templates, some with one patient, and a fifth of notes are unsigned.
    """
    rng, rows = np.random.default_rng(seed), []
    for kind, specialty in enumerate(specialties):
        texts = reports.filter(pl.col("specialty") == specialty)["text"].sample(fraction=1, shuffle=True, seed=seed)
        for text in texts.head(size):
            template = (kind + seed) % 4 if rng.random() < 0.7 else rng.integers(4)
            provider = f"P{template}"
            if style == "many":
                provider = f"P{template}-{min(rng.geometric(0.35), 10)}" if rng.random() < 0.8 else None
            text = _wrap(text, template, rng, is_woven=style == "woven")
            rows.append((str(len(rows)), None if style == "unsigned" else provider, text, specialty, template))
    schema = dict.fromkeys(["patient_id", "provider_id", "text", "specialty"], pl.String) | {"template": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row").with_columns(site=pl.lit("site"), note_id="patient_id")


def _wrap(text: str, template: int, rng: np.random.Generator, *, is_woven: bool) -> str:
    slots = {
        "name": f"{rng.choice(['Mary', 'John', 'Rosa', 'Wei'])} {rng.choice(['Baker', 'Nguyen', 'Garcia', 'Olsen'])}",
        "title": rng.choice(["Mr.", "Mrs."]),
        "doctor": rng.choice(["Patel", "Stone", "Adeyemi"]),
        "wing": rng.choice(["north", "downtown", "lakeside"]),
        "date": f"{rng.integers(1, 13)}/{rng.integers(1, 29)}/2021",
        "number": rng.integers(10**7),
        "minutes": rng.integers(15, 60),
    }
    parts = [OPENINGS[template].format(**slots), *text.split("\n\n"), CLOSINGS[template].format(**slots)]
    if is_woven:
        if rng.random() < 0.75:
            parts.insert(len(parts) // 2, MIDDLES[template])
        width = rng.choice([60, 80, 10**6])
        parts = ["\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in p.split("\n")) for p in parts]
    return "\n\n".join(parts)


def score(notes: pl.DataFrame, settings: Settings, encode: Callable[..., np.ndarray]) -> tuple[float, float, int]:
    """ARI with the specialty, ARI with the template, and the k that the product chose."""
    table = embed_notes(notes, notes, encode, settings=settings.notes).table
    truth = table.select("patient_id").join(notes, on="patient_id", maintain_order="left")
    providers = table["provider_id"].fill_null("").to_numpy()
    points = fit(to_matrix(table), providers, settings=settings.notes, seed=0).coordinates
    options = settings.clustering
    smallest = max(options.min_share * len(points), settings.privacy.min_cell) if options.min_share else 1
    found = ward(Points(points, np.ones(len(points))), ks=options.ks, seed=0, refine=options.refine, min_size=smallest)
    aris = (adjusted_rand_score(truth[name], found.labels) for name in ("specialty", "template"))
    return *aris, found.labels.max() + 1


def open_encoder(settings: Settings, cache: Path) -> Callable[..., np.ndarray]:
    encoder = Encoder(locate_model(settings.notes.encoder, root=Path.cwd()), Device(), settings.notes.pooling)
    return lambda texts, owners: TextCache(cache).vectors(encoder.namespace, texts, owners, encoder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--cache", type=Path, help="keeps the vectors between runs")
    options = parser.parse_args()
    reports = pl.read_csv(MTSAMPLES).filter(pl.col("text").str.len_chars() >= 512)
    with tempfile.TemporaryDirectory() as folder:
        cache, default = options.cache or Path(folder, "vectors.sqlite"), Settings()
        encode = open_encoder(default, cache)
        print("| specialties | templates | notes | ARI | ARI with template | k | ARI of template with specialty |")
        print("|---|---|---|---|---|---|---|")
        for seed, (index, specialties) in product(range(options.seeds), enumerate(SETS)):
            style = STYLES[(index + seed) % len(STYLES)]
            notes = write_notes(reports, specialties, style=style, seed=seed, size=100)
            ari, template, k = score(notes, default, encode)
            planted = adjusted_rand_score(notes["specialty"], notes["template"])
            names = ", ".join(name.split()[0] for name in specialties)
            print(
                f"| {names} | {style} | {notes.height} | {ari:.2f} | {template:.2f} | {k} | {planted:.2f} |", flush=True
            )
        if options.paper:
            paper = Settings.model_validate({"preset": "paper", "notes": {"encoder": "google-bert/bert-base-cased"}})
            short = reports.filter(pl.col("text").str.len_chars() <= 2000)
            notes = write_notes(short, SETS[0], style="fixed", seed=0, size=30)
            print(f"\n| preset, on {notes.height} notes | ARI | ARI with template | k |\n|---|---|---|---|")
            for settings in (default, paper):
                ari, template, k = score(notes, settings, open_encoder(settings, cache))
                print(f"| {settings.preset} | {ari:.2f} | {template:.2f} | {k} |", flush=True)


if __name__ == "__main__":
    main()
