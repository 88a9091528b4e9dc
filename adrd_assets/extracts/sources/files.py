"""From a site's files to sheets."""

from pathlib import Path

from adrd_assets.extracts.sources.base import OPENERS, Sheet
from adrd_assets.extracts.sources.delimited import DelimitedSheet
from adrd_assets.extracts.sources.ndjson import ResourceSheet, list_resource_types
from adrd_assets.extracts.sources.typed import ParquetSheet, WorkbookSheet, list_worksheets

TEXT = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".table")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
NDJSON = (".ndjson", ".jsonl")
PARQUET = (".parquet", ".pq")


def split_name(path: Path) -> tuple[str, str]:
    """`notes.CSV.gz` is (`notes`, `.csv`); `notes.gz` is taken for text."""
    if path.suffix.lower() not in OPENERS:
        return path.stem, path.suffix.lower()
    inner = Path(path.stem)
    return (inner.stem, inner.suffix.lower()) if inner.suffix[1:].isalpha() else (inner.name, ".csv")


def open_sheets(path: Path, folder: Path, *, encoding: str, known: frozenset[str]) -> list[Sheet]:
    """The tables in a file; none if it is of another kind."""
    relative = path.relative_to(folder)
    label = f"{folder.name}/{relative.as_posix()}".encode(errors="replace").decode()
    stem, suffix = split_name(path)
    names = (stem, *reversed(relative.parts[:-1]))
    if suffix in TEXT:
        return [DelimitedSheet(label, names, path, encoding, known)]
    if suffix in PARQUET:
        return [ParquetSheet(label, names, path)]
    if suffix in NDJSON:
        return [ResourceSheet(label, (kind, *names[1:]), path) for kind in list_resource_types(path, label)]
    if suffix in WORKBOOKS:
        titles = list_worksheets(path, label)
        return [
            WorkbookSheet(f"{label}, sheet {at + 1}" if titles[1:] else label, (title, *names), path, at, known)
            for at, title in enumerate(titles)
        ]
    return []
