"""Pretrained models: from a Hugging Face name or a local folder to files on this disk, and from those to a network.

A model that is already in the Hugging Face cache opens no connection. No code from a model's folder is ever run.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from resources.errors import ResourceError
from resources.files import write_atomically

# Best first. Some older models have only the .bin form, which torch reads with its weights-only loader.
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
SMALL_FILES = ("*.json", "*.txt", "*.model")
HUB_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """As the user wrote it."""
    path: Path
    revision: str
    """The hub's commit, or a hash of a local folder's content."""


def locate_model(name: str, *, root: Path) -> ModelFiles:
    """Find `name` as a folder (relative to `root`), else in the Hugging Face cache, else download it."""
    folder = root / Path(name).expanduser()
    if folder.is_dir():
        if not _is_complete(folder):
            raise ResourceError(f"The model folder {folder} needs a config.json and a model.safetensors.")
        return ModelFiles(name, folder, _hash_files(_list_files(folder)))
    snapshot = _find_cached(name, folder) or _download(name)
    return ModelFiles(name, snapshot, snapshot.name)


def list_local_files(name: str, *, root: Path) -> list[Path]:
    """The files that a step must watch if `name` is a local folder; none for a hub name."""
    folder = root / Path(name).expanduser()
    return _list_files(folder) if folder.is_dir() else []


def find_cached_revision(name: str) -> str | None:
    """What `name` would resolve to in the Hugging Face cache, if it is there."""
    from huggingface_hub.constants import HF_HUB_CACHE

    reference = _name_in_cache(name, Path(HF_HUB_CACHE)) / "refs" / "main"
    return reference.read_text().strip() if reference.is_file() else None


def copy_to_cache(model: ModelFiles, cache: Path) -> None:
    """Lay a hub model out as Hugging Face's cache does, but without links, which do not survive every transfer."""
    home = _name_in_cache(model.name, cache)
    for file in _list_files(model.path):
        write_atomically(home / "snapshots" / model.revision / file.relative_to(model.path), file.read_bytes())
    write_atomically(home / "refs" / "main", model.revision)


def load_tokenizer(model: ModelFiles) -> Any:
    with _loading(model) as transformers:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            model.path, local_files_only=True, trust_remote_code=False
        )
    # Without its vocabulary file a tokenizer still loads, and reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ResourceError(f"The model {model.name} has no vocabulary. Add its tokenizer.json or vocab.txt.")
    return tokenizer


def load_network(model: ModelFiles, *, kind: str = "AutoModel", **options: Any) -> Any:
    """Load the weights into the transformers class `kind`, on the CPU, in float32 unless `dtype` is given."""
    with _loading(model) as transformers:
        network, report = getattr(transformers, kind).from_pretrained(
            model.path,
            local_files_only=True,
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
            **{"dtype": "float32", **options},
        )
    # transformers fills what the file lacks with random numbers. That suits a new head, never the layers.
    if any(".layer." in key or "embeddings" in key for key in report["missing_keys"]):
        raise ResourceError(f"The weights of {model.name} do not match its config.json. Copy the model again.")
    return network


@contextmanager
def _loading(model: ModelFiles) -> Iterator[Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except MemoryError:
        raise
    except Exception as error:  # A damaged file raises a different class in each library underneath.
        raise ResourceError(
            f"The model {model.name} in {model.path} cannot be loaded ({type(error).__name__}). Its files may be"
            " damaged, or it may need custom code, which is never run."
        ) from None


def _find_cached(name: str, folder: Path) -> Path | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.utils import validate_repo_id

    # A mistyped "models/bert" must not fetch a stranger's model of that name.
    if "/" in name and folder.parent.is_dir():
        raise ResourceError(f"There is no model folder at {folder}.")
    try:
        validate_repo_id(name)
    except ValueError:
        raise ResourceError(f"There is no model folder at {folder}, and '{name}' is no Hugging Face name.") from None
    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent if isinstance(config, str) and _is_complete(Path(config).parent) else None


def _download(name: str) -> Path:
    from huggingface_hub import model_info, snapshot_download

    try:
        # One request with a short timeout, so that a firewall that drops packets costs seconds.
        files = [Path(file.rfilename) for file in model_info(name, timeout=HUB_TIMEOUT_SECONDS).siblings or []]
        weights = next(
            (form for form in WEIGHTS if any(file.match(form) and not file.parent.name for file in files)), ""
        )
        # The weights come last: their presence is what marks a download as whole.
        snapshot_download(name, allow_patterns=list(SMALL_FILES), ignore_patterns=["onnx/*", "openvino/*"])
        snapshot = Path(snapshot_download(name, allow_patterns=[weights or WEIGHTS[0]]))
    except Exception as error:  # The hub's own classes, its HTTP library's, and OSError.
        raise ResourceError(
            f"The model {name} is neither a folder in the study nor in this machine's Hugging Face cache, and it could"
            f" not be downloaded ({type(error).__name__}). Check the name, or run `adrd models FOLDER --study STUDY`"
            " on a machine with internet access, copy FOLDER here, and set HF_HUB_CACHE to it."
        ) from None
    if not _is_complete(snapshot):
        raise ResourceError(f"The model {name} has no PyTorch weights. Name another in study.yaml.")
    return snapshot


def _name_in_cache(name: str, cache: Path) -> Path:
    return cache / f"models--{name.replace('/', '--')}"


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(any(folder.glob(form)) for form in WEIGHTS)


def _list_files(folder: Path) -> list[Path]:
    found = {file for form in (*WEIGHTS, *SMALL_FILES, "*_Pooling/config.json") for file in folder.glob(form)}
    return sorted(found, key=os.fspath)


def _hash_files(files: list[Path]) -> str:
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as content:
            whole.update(file.name.encode() + hashlib.file_digest(content, "sha256").digest())
    return f"sha256:{whole.hexdigest()}"
