"""FHIR resources, one a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from pydantic_core import from_json

from adrd_assets.errors import InputError
from adrd_assets.extracts import reasons
from adrd_assets.extracts.formats.fhir_rows import MARK, RESOURCES
from adrd_assets.extracts.sources import base
from adrd_assets.extracts.sources.base import BROKEN, ROW, Sheet


@dataclass(eq=False)
class ResourceSheet(Sheet):
    """The resources of one type, which is `names[0]`, in a file."""

    path: Path

    @property
    def header(self) -> list[str]:
        return [MARK, *RESOURCES[self.names[0]]]

    def _read(self, positions: dict[str, int]) -> Iterator[pl.DataFrame]:
        kind = self.names[0]
        readers = [lambda _: kind, *RESOURCES[kind].values()]
        fields = [readers[position] for position in positions.values()]
        schema = {ROW: pl.Int64, BROKEN: pl.String} | dict.fromkeys(positions, pl.String)
        rows: list[tuple[Any, ...]] = []
        n_chars = 0
        for number, line in _lines(self.path, self.label):
            resource = _parse(line, number, self.label)
            if not isinstance(resource, dict) or not isinstance(resource.get(MARK), str):
                rows.append((number, reasons.NOT_JSON, *(None for _ in fields)))
            elif resource[MARK] == kind:
                rows.append((number, None, *(read(resource) for read in fields)))
            if (n_chars := n_chars + len(line)) > base.BATCH_BYTES:
                yield pl.DataFrame(rows, schema=schema, orient="row")
                rows, n_chars = [], 0
        yield pl.DataFrame(rows, schema=schema, orient="row")


def list_resource_types(path: Path, label: str) -> list[str]:
    """A bulk export has one type a file and names the file for it; any other file is searched."""
    kinds: set[str] = set()
    for number, line in _lines(path, label):
        if set(re.findall(rf'"{MARK}"\s*:\s*"(\w+)"', line)) <= kinds and number > 1:
            continue
        resource = _parse(line, number, label)
        if isinstance(resource, dict) and isinstance(kind := resource.get(MARK), str):
            kinds.add(kind)
            if kinds == {kind} and kind.lower() in path.name.lower():
                break
    named = {kind for kind in RESOURCES if re.match(rf"(?i){kind}\b", path.name)}
    return sorted((kinds or named) & set(RESOURCES))


def _lines(path: Path, label: str) -> Iterator[tuple[int, str]]:
    with base.open_text(path, label, "utf-8") as text:
        for number, line in enumerate(iter(lambda: text.readline(base.MAX_JSON_LINE), ""), 1):
            if len(line) == base.MAX_JSON_LINE:
                raise InputError(
                    f"{label}, row {number}: it is longer than {base.MAX_JSON_LINE >> 20} MB. Export one resource a "
                    "line, without scanned attachments."
                )
            if line.strip():
                yield number, line


def _parse(line: str, number: int, label: str) -> Any:
    try:
        return from_json(line)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise InputError(
                f"{label}, row {number}: it nests more than {base.MAX_JSON_DEPTH} levels deep. Remove that resource."
            ) from None
        return None
