"""Reading `study.yaml`, with one plain message for whatever is wrong in it."""

import difflib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError

from adrd_assets.errors import InputError
from adrd_assets.settings.operations import OperationSettings
from adrd_assets.settings.study import Settings


class _Loader(yaml.SafeLoader):
    """YAML keeps the last of two equal keys, which would silently drop a whole section."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        # As numbers, the codes 010 and 294.10 would become 8 and 294.1. A numeric setting accepts the text too.
        if node.tag.endswith((":int", ":float")) and re.fullmatch(r"0\d+(\.\d+)?|\d+\.\d+0", str(node.value)):
            return node.value
        return super().construct_object(node, deep)


def read_yaml(folder: Path) -> dict[str, Any]:
    path = folder / "study.yaml"
    try:
        given = yaml.load(path.read_bytes(), _Loader) if path.exists() else None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"study.yaml{line}: {error.problem}. Check the indentation, colons and quotes.") from None
    except (yaml.YAMLError, ValueError, RecursionError, OSError):
        raise InputError("study.yaml cannot be read. Save it as plain UTF-8 text, and check its values.") from None
    if not isinstance(given, dict | None):
        raise InputError("study.yaml must be made of 'key: value' lines.")
    return given or {}


def load_settings(folder: Path) -> Settings:
    try:
        return Settings.model_validate(read_yaml(folder), context={"folder": folder})
    except ValidationError as error:
        raise InputError(f"study.yaml: {_explain(error.errors()[0])}") from None


def load_operations(folder: Path) -> OperationSettings:
    """For the sensors, which must go on, and reach the webhook, while another section is wrong."""
    try:
        return OperationSettings.model_validate(read_yaml(folder).get("operations") or {})
    except (InputError, ValidationError):
        return OperationSettings()


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."
    # Matched on the last part first, so that a key in the wrong section finds its own.
    return f"{key} is not a setting. Did you mean {max(_keys(Settings), key=lambda known: _likeness(key, known))}?"


def _likeness(given: str, known: str) -> float:
    whole = difflib.SequenceMatcher(None, given, known).ratio()
    return whole + 2 * difflib.SequenceMatcher(None, given.rpartition(".")[2], known.rpartition(".")[2]).ratio()


def _keys(kind: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
    for inner in get_args(kind):
        yield from _keys(inner, prefix)


def flatten(settings: Any, prefix: str = "") -> dict[str, Any]:
    """Settings by dotted key, fit to be recorded: a URL loses its credentials."""
    if isinstance(settings, BaseModel):
        settings = settings.model_dump(mode="json", exclude={"operations"})
    if isinstance(settings, list) and any(isinstance(each, dict) for each in settings):
        settings = dict(enumerate(settings))
    if isinstance(settings, dict) and settings:
        parts = (flatten(value, f"{prefix}.{name}" if prefix else str(name)) for name, value in settings.items())
        return {key: value for part in parts for key, value in part.items()}
    return {prefix: re.sub(r"(?<=://)[^/]*@", "", settings) if isinstance(settings, str) else settings}
