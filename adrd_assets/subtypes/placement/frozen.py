"""A frozen model: the placers, and the settings and code lists that new patients' records must go through."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from safetensors import SafetensorError

from adrd_assets import __version__
from adrd_assets.errors import InputError
from adrd_assets.settings.study import Settings
from adrd_assets.subtypes.placement.model import ARRAYS, DESCRIPTION, Model

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_SETTINGS: dict[str, Any] = {
    "vocabulary": True,
    "features": True,
    "notes": True,
    "cohort": {"min_note_chars", "note_types"},
    "outcomes": {"landmark_months"},
}
_CLUSTERS = {"view": pl.String, "method": pl.String, "cluster": pl.Int64, "name": pl.String, "verdict": pl.String}


@dataclass(frozen=True)
class Frozen:
    model: Model
    settings: Settings
    clusters: pl.DataFrame
    """Each cluster's name, and the verdict on its clustering."""
    encoder_revision: str | None
    digest: str


def pack(
    model_files: Mapping[str, bytes], settings: Settings, clusters: pl.DataFrame, encoder_revision: str | None
) -> dict[str, bytes]:
    """The frozen folder's files by name. The user's own code lists go along, so that the model stands alone."""
    files, kept = dict(model_files), settings.model_dump(include=_SETTINGS)
    for section, values in kept.items():
        for key, value in values.items():
            if isinstance(value, Path):
                values[key] = f"{section}.{key}{value.suffix}"
                files[values[key]] = value.read_bytes()
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"adrd-assets {__version__}",
        "settings": kept,
        "encoder_revision": encoder_revision,
        "clusters": clusters.select(*_CLUSTERS).to_dicts(),
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    return files | {MANIFEST: json.dumps(manifest, indent=1).encode()}


def unpack(folder: Path) -> Frozen:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a frozen model: it has no {MANIFEST}. Name a folder that adrd freeze wrote.")
    try:
        text = (folder / MANIFEST).read_bytes()
        manifest = json.loads(text)
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} is in format {manifest['format_version']}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade adrd-assets."
            )
        files = {name: (folder / Path(name).name).read_bytes() for name in {DESCRIPTION, ARRAYS, *manifest["sha256"]}}
        if manifest["sha256"] != {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}:
            raise ValueError
        settings = Settings.model_validate(manifest["settings"], context={"folder": folder})
        clusters = pl.DataFrame(manifest["clusters"], schema=_CLUSTERS)
        digest = hashlib.sha256(text).hexdigest()
        return Frozen(Model.from_files(files), settings, clusters, manifest["encoder_revision"], digest)
    except (OSError, ValueError, KeyError, TypeError, SafetensorError):
        raise InputError(f"The frozen model in {folder} is incomplete or was changed. Copy it again.") from None
