"""The versions of the code and libraries behind a step."""

import inspect
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from adrd_assets.graph.step import Step
from resources.files import hash_file, hash_json

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (adrd_assets|resources)(?:\.| import )(\w+)", re.MULTILINE)


@cache
def code_version(step: Step) -> str:
    """A hash of the step's module and of every package it leads to, so a change to the report retrains nothing."""
    reached: set[Path] = set()
    waiting = [Path(inspect.getfile(step.function))]
    while waiting:
        place = waiting.pop()
        if place not in reached:
            reached.add(place)
            # The graph leads to every step, and so to all code.
            waiting += [] if place.name == "graph" else _imported_by(place)
    return hash_json(sorted(_hash_place(place) for place in reached))[:16]


@cache
def library_versions() -> dict[str, str]:
    required = (line for line in metadata.requires("adrd-assets") or [] if "extra ==" not in line)
    names = {re.split(r"[^\w-]", line)[0].lower() for line in required}
    installed = {
        each.name.lower().replace("_", "-"): each for name in names for each in metadata.distributions(name=name)
    }
    return {name: installed[name].version for name in sorted(installed)}


def _files_in(place: Path) -> list[Path]:
    paths = sorted(place.rglob("*")) if place.is_dir() else [place]
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


@cache
def _hash_place(place: Path) -> str:
    return hash_json([hash_file(path) for path in _files_in(place)])


@cache
def _imported_by(place: Path) -> list[Path]:
    sources = (path.read_text(encoding="utf-8") for path in _files_in(place) if path.suffix == ".py")
    places = (_ROOT / top / name for source in sources for top, name in _IMPORT.findall(source))
    return [place if place.is_dir() else place.with_suffix(".py") for place in places]
