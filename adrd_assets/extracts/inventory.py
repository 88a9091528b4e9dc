"""Which of a site's files is which table, in which format, and of which extract."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from adrd_assets.errors import InputError
from adrd_assets.extracts import mri
from adrd_assets.extracts.feeds import Feed, Lookup
from adrd_assets.extracts.formats import FEEDS, native
from adrd_assets.extracts.sources.base import Sheet, squash
from adrd_assets.extracts.sources.files import open_sheets
from adrd_assets.extracts.sources.typed import WorkbookSheet
from adrd_assets.settings.extracts import SiteReading

PART = r"(?:(?:part|chunk|shard|batch|q|v)?\d+(?:(?:part|of|to|q)\d+)*)?"
DATABASE = ("\U0010ffff",)
"""The extract that a database is: it sorts after every folder."""

Place = tuple[str, ...]
"""An extract: the path of its folder within the site. Files straight in the site's folder have the empty one."""


@dataclass(frozen=True, eq=False)
class Source:
    """A sheet that fills a table. MRI tables have no feed, since their columns are not fixed."""

    table: str
    extract: Place
    sheet: Sheet
    feed: Feed | None = None


@dataclass
class Inventory:
    sheets: list[Sheet] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    """Label: why it is not read."""

    def of(self, table: str) -> list[list[Source]]:
        """A table's sources, by extract, oldest first."""
        own = [source for source in self.sources if source.table == table]
        return [[s for s in own if s.extract == extract] for extract in sorted({s.extract for s in own})]

    def looked_up(self, lookup: Lookup, extract: Place) -> list[Sheet]:
        found = [(place, sheet) for sheet in self.sheets if (place := _lookup_place(lookup, sheet)) is not None]
        found = [(place, sheet) for place, sheet in found if place == extract or not lookup.is_required]
        return [sheet for _, sheet in sorted(found, key=lambda pair: pair[0]) if sheet.has(lookup.key)]


def take_inventory(
    folder: Path, files: Iterable[Path], settings: SiteReading, tables: Iterable[Sheet] = ()
) -> Inventory:
    """`tables` are those of the site's database."""
    mapped = [native.feed_from_mapping(table, one) for table, many in settings.tables.items() for one in many]
    inventory = Inventory(list(tables))
    known = _known_columns([*mapped, *FEEDS])
    for path in sorted(files):
        is_truth = "truth" in path.relative_to(folder).parts[:-1]
        sheets = [] if is_truth else open_sheets(path, folder, encoding=settings.encoding, known=known)
        inventory.sheets += sheets
        if not sheets:
            inventory.unread[f"{folder.name}/{path.relative_to(folder).as_posix()}"] = NO_TABLE
    for sheet in inventory.sheets:
        inventory.sources += _recognise(sheet, mapped, inventory)
    _add_loosely_named(inventory)
    _drop_copies(inventory)
    used = {source.sheet for source in inventory.sources}
    for source in inventory.sources:
        for lookup in source.feed.lookups if source.feed else ():
            used |= set(inventory.looked_up(lookup, source.extract))
    for sheet in inventory.sheets:
        if sheet not in used:
            inventory.unread.setdefault(sheet.label, NOT_USED)
    return inventory


NO_TABLE = "not a table"
NOT_USED = "not a table that is used"


def _known_columns(feeds: list[Feed]) -> frozenset[str]:
    names = {name for feed in feeds for name in (*feed.source_columns, *"|".join(feed.needs).split("|"))}
    names |= {name for feed in feeds for lookup in feed.lookups for name in (lookup.key, *lookup.columns.values())}
    return frozenset(map(squash, names | mri.KNOWN_COLUMNS))


def _folder(sheet: Sheet, depth: int = 0) -> Place:
    """The folder that holds the sheet's file, or that holds the folder whose name is `names[depth]`."""
    if not hasattr(sheet, "path"):
        return DATABASE
    own_names = 2 if isinstance(sheet, WorkbookSheet) else 1
    return tuple(reversed(sheet.names[max(own_names, depth + 1) :]))


def named_place(sheet: Sheet, sources: Iterable[str]) -> Place | None:
    """The sheet's extract, if it or its folder of parts has one of these names."""
    pattern = re.compile(f"(?:{'|'.join(map(squash, sources))}){PART}")
    own_names = 2 if isinstance(sheet, WorkbookSheet) else 1
    depths = [depth for depth, name in enumerate(sheet.names) if pattern.fullmatch(squash(name))]
    for depth in reversed(depths):
        between = sheet.names[own_names:depth]
        if all("=" in name or name.isdigit() for name in between):
            return _folder(sheet, depth)
    return None


def _patterned_place(sheet: Sheet, patterns: Iterable[str]) -> Place | None:
    path = getattr(sheet, "path", Path(sheet.label))
    names = [sheet.names[0].lower(), path.name.lower(), path.stem.lower()]
    for pattern in map(str.lower, patterns):
        if any(fnmatchcase(name, pattern) for name in names):
            return _folder(sheet)
        if "/" in pattern and fnmatchcase(sheet.label.lower(), f"*/{pattern}"):
            return _folder(sheet)
    return None


def _lookup_place(lookup: Lookup, sheet: Sheet) -> Place | None:
    if isinstance(lookup.source, str):
        return named_place(sheet, [lookup.source])
    return _patterned_place(sheet, lookup.source)


def _place(feed: Feed, sheet: Sheet) -> Place | None:
    if feed.patterns:
        return _patterned_place(sheet, feed.patterns)
    if feed.sources:
        return named_place(sheet, feed.sources)
    return _folder(sheet) if _is_legible(sheet) and not feed.missing(sheet) else None


def _is_legible(sheet: Sheet) -> bool:
    """For a text file whose name says nothing, a header that cannot be read is no error."""
    try:
        return bool(sheet.keys)
    except InputError:
        if hasattr(sheet, "encoding"):
            return False
        raise


def _recognise(sheet: Sheet, mapped: list[Feed], inventory: Inventory) -> list[Source]:
    named = [(feed, place) for feed in (*mapped, *FEEDS) if (place := _place(feed, sheet)) is not None]
    fitting = [Source(feed.table, place, sheet, feed) for feed, place in named if not feed.missing(sheet)]
    own = [source for source in fitting if source.feed in mapped]
    for feed, _ in named:
        if feed.patterns and feed.missing(sheet) and feed.table not in {source.table for source in fitting}:
            _refuse(feed, sheet)
    formats = [source.feed.format for source in fitting if source.feed and source not in own]
    others = [s for s in fitting if s.feed and [s.feed.format] == formats[:1] and s.table not in {o.table for o in own}]
    if own or others:
        return [source for source in own + others if _has_lookups(source, inventory)]
    for table, names in mri.NAMES.items():
        if (place := named_place(sheet, names)) is not None and sheet.keys:
            return [Source(table, place, sheet)] if mri.is_usable(sheet) else []
    if not named and _is_legible(sheet) and (kind := mri.recognise(sheet)):
        return [Source(kind, _folder(sheet), sheet)]
    if named and not sheet.keys:
        inventory.unread[sheet.label] = "empty"
    elif suspects := [feed for feed, _ in named if _is_meant_as(feed, sheet, inventory)]:
        _refuse(max(suspects, key=lambda feed: len(feed.needs) - 2 * len(feed.missing(sheet))), sheet)
    return []


def _is_meant_as(feed: Feed, sheet: Sheet, inventory: Inventory) -> bool:
    """Whether a sheet that lacks columns is a faulty table, and not something else under a table's name."""
    if any(map(sheet.has, feed.needs[0].split("|") if feed.needs else ())):
        return True
    if feed.format not in ("native", "mapped"):
        return False
    if isinstance(sheet, WorkbookSheet):
        others = [other for other in inventory.sheets if getattr(other, "path", None) == sheet.path]
        return all(feed.missing(other) for other in others) and sheet is others[0]
    is_prose = sheet.label.lower().endswith(".txt") and not any(map(sheet.has, feed.source_columns))
    return squash(sheet.names[0]).startswith(squash(feed.table)) and not is_prose


def _refuse(feed: Feed, sheet: Sheet) -> None:
    missing = " and no column ".join(need.replace("|", " or ") for need in feed.missing(sheet))
    raise InputError(
        f"{sheet.label}: the header row has no column {missing}. Add or rename it, or say which of your columns to use "
        f"under extracts.tables.{feed.table} in study.yaml; `adrd check` proposes a mapping."
    )


def _has_lookups(source: Source, inventory: Inventory) -> bool:
    for lookup in source.feed.lookups if source.feed else ():
        sheets = inventory.looked_up(lookup, source.extract)
        if isinstance(lookup.source, tuple):
            lacking = [name for name in lookup.columns if not all(sheet.has(name) for sheet in sheets)]
            if lacking or not sheets:
                raise InputError(
                    f"{source.sheet.label}: it is joined to {lookup.source[0]}, but no such file has the column "
                    f"{(lacking or [lookup.key])[0]}. Correct extracts.tables.{source.table}.joins in study.yaml."
                )
        elif lookup.is_required and not sheets:
            inventory.unread[source.sheet.label] = f"needs the table {lookup.source} in the same folder"
            return False
    return True


def _add_loosely_named(inventory: Inventory) -> None:
    """`Clinic notes export.csv` is the notes, if it has their columns and its extract has no other."""
    taken = {(source.table, source.extract) for source in inventory.sources}
    for sheet in [sheet for sheet in inventory.sheets if all(sheet is not s.sheet for s in inventory.sources)]:
        name = squash(sheet.names[0] + (sheet.names[1] if isinstance(sheet, WorkbookSheet) else ""))
        for feed in FEEDS:
            is_named = feed.format == "native" and squash(feed.table) in name and "truth" not in name
            if (
                is_named
                and (feed.table, _folder(sheet)) not in taken
                and _is_legible(sheet)
                and not feed.missing(sheet)
            ):
                inventory.sources.append(Source(feed.table, _folder(sheet), sheet, feed))


def _drop_copies(inventory: Inventory) -> None:
    """Parts of one extract add up, so a second copy of a file would double its rows."""
    groups: dict[tuple[Place, Feed | str], list[Source]] = defaultdict(list)
    for source in [source for source in inventory.sources if hasattr(source.sheet, "path")]:
        path, earlier = source.sheet.path, groups[source.extract, source.feed or source.table]  # type: ignore[attr-defined]
        for other in [other.sheet for other in earlier if other.sheet.path != path]:  # type: ignore[attr-defined]
            if _stem(other) == _stem(source.sheet):
                raise InputError(f"{other.label} and {source.sheet.label} are one table in two forms. Remove one.")
            is_copy = (
                re.search(r"\(\d+\)$|(?i:copy)", other.names[0] + " " + source.sheet.names[0]) or "(" in other.names[0]
            )
            if is_copy and filecmp.cmp(other.path, path, shallow=False):  # type: ignore[attr-defined]
                inventory.sources.remove(source)
                inventory.unread[source.sheet.label] = f"a copy of {other.label}"
                break
        else:
            earlier.append(source)


def _stem(sheet: Sheet) -> list[str]:
    return [name.casefold() for name in sheet.names[isinstance(sheet, WorkbookSheet) :]]
