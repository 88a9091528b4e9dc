"""The versions of the code and libraries behind a step."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from resources.files import hash_file, hash_json

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from ((?:adrd_assets|resources)[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_ASSETS = _ROOT / "adrd_assets" / "assets"


@cache
def code_version(module: str) -> str:
    """A hash of a module, all that it imports, and their data, so that a change to the report retrains nothing."""
    reached: set[Path] = set()
    waiting = [_ROOT.joinpath(*module.split(".")).with_suffix(".py")]
    while waiting:
        file = waiting.pop()
        if file not in reached:
            reached.add(file)
            waiting += _list_needed(file)
    return hash_json(sorted(map(_hash_file, reached)))[:16]


@cache
def library_versions() -> dict[str, str]:
    required = (line for line in metadata.requires("adrd-assets") or [] if "extra ==" not in line)
    names = {re.split(r"[^\w-]", line)[0].lower() for line in required}
    installed = {
        each.name.lower().replace("_", "-"): each for name in names for each in metadata.distributions(name=name)
    }
    return {name: installed[name].version for name in sorted(installed)}


_hash_file = cache(hash_file)


@cache
def _list_needed(file: Path) -> list[Path]:
    return [*_list_imported(file), *_list_data(file.parent)] if file.suffix == ".py" else []


def _list_imported(file: Path) -> Iterator[Path]:
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        place = _ROOT.joinpath(*module.split("."))
        yield place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        for member in (place / name for name in re.findall(r"\w+", names) if place.is_dir()):
            # A package imported whole is searched for its members. That of the steps would lead to all code.
            yield from member.glob("*.py") if member != _ASSETS else ()
            yield from filter(Path.is_file, [member.with_suffix(".py")])


@cache
def _list_data(package: Path) -> list[Path]:
    return [path for name in ("data", "templates") for path in (package / name).rglob("*") if path.is_file()]
