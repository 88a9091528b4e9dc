"""Which of a site's files is which table, in which format, and of which extract."""

import filecmp
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from adrd_assets.errors import InputError
from adrd_assets.extracts import mri, omop_vocabulary, places
from adrd_assets.extracts.feeds import Feed, Lookup
from adrd_assets.extracts.formats import FEEDS, native
from adrd_assets.extracts.places import Place
from adrd_assets.extracts.sources.base import Sheet, squash
from adrd_assets.extracts.sources.delimited import DelimitedSheet
from adrd_assets.extracts.sources.files import open_sheets, split_name
from adrd_assets.extracts.sources.ndjson import ResourceSheet
from adrd_assets.settings.extracts import SiteReading

NO_TABLE = "not a table"
NOT_USED = "not a table that is used"
LONE = "needs the table {} in the same folder"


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
    idle_mappings: list[str] = field(default_factory=list)
    """The tables that have a mapping which fits no file."""

    def of(self, table: str) -> list[list[Source]]:
        """A table's sources, by extract, oldest first."""
        own = [source for source in self.sources if source.table == table]
        return [[s for s in own if s.extract == extract] for extract in sorted({s.extract for s in own})]

    def looked_up(self, lookup: Lookup, extract: Place = ()) -> list[Sheet]:
        find = places.by_name if isinstance(lookup.source, str) else places.by_pattern
        names = [lookup.source] if isinstance(lookup.source, str) else lookup.source
        found = [(place, sheet) for sheet in self.sheets if (place := find(sheet, names)) is not None]
        found = [(place, sheet) for place, sheet in found if place == extract or not lookup.is_required]
        return [sheet for _, sheet in sorted(found, key=lambda pair: pair[0]) if sheet.has(lookup.key)]

    def vocabulary(self) -> dict[str, list[Sheet]]:
        return {name: self.looked_up(Lookup(name, key, {})) for name, (key, *_) in omop_vocabulary.COLUMNS.items()}

    def used(self) -> list[Sheet]:
        used = {source.sheet for source in self.sources}.union(*self.vocabulary().values())
        for feed, extract in {(source.feed, source.extract) for source in self.sources}:
            used.update(*(self.looked_up(lookup, extract) for lookup in (feed.lookups if feed else ())))
        return [sheet for sheet in self.sheets if sheet in used]


def list_sheets(folder: Path, files: Iterable[Path], settings: SiteReading) -> Inventory:
    """Every sheet of the site whose place in the inbox is `folder`, as yet unrecognised."""
    inventory, known = Inventory(), _known_columns([*_mapped_feeds(settings), *FEEDS])
    for path in sorted(files):
        # The simulator's planted truth lies beside its extracts.
        is_truth = "truth" in path.relative_to(folder).parts[:-1]
        sheets = [] if is_truth else open_sheets(path, folder, encoding=settings.encoding, known=known)
        inventory.sheets += sheets
        if not sheets:
            inventory.unread[f"{folder.name}/{path.relative_to(folder).as_posix()}"] = NO_TABLE
    if settings.database:
        from adrd_assets.extracts.sources.database import list_tables

        inventory.sheets += list_tables(settings.database, folder)
    return inventory


def take_inventory(folder: Path, files: Iterable[Path], settings: SiteReading) -> Inventory:
    inventory, mapped = list_sheets(folder, files, settings), _mapped_feeds(settings)
    for sheet in inventory.sheets:
        inventory.sources += _recognise(sheet, mapped, inventory)
    _add_loosely_named(inventory)
    filled = {source.table for source in inventory.sources if not (source.feed and source.feed.is_supplement)}
    inventory.sources = [source for source in inventory.sources if source.table in filled]
    _drop_copies(inventory)
    used = set(inventory.used())
    for sheet in inventory.sheets:
        if sheet not in used and sheet.path:
            inventory.unread.setdefault(sheet.label, NOT_USED)
    feeds = {source.feed for source in inventory.sources}
    inventory.idle_mappings = [feed.table for feed in mapped if feed not in feeds]
    return inventory


def _mapped_feeds(settings: SiteReading) -> list[Feed]:
    return [native.feed_from_mapping(table, one) for table, many in settings.tables.items() for one in many]


def _known_columns(feeds: list[Feed]) -> frozenset[str]:
    names = {name for feed in feeds for name in (*feed.source_columns, *"|".join(feed.needs).split("|"))}
    names |= {name for feed in feeds for lookup in feed.lookups for name in (lookup.key, *lookup.columns.values())}
    return frozenset(map(squash, names.union(mri.KNOWN_COLUMNS, *omop_vocabulary.COLUMNS.values())))


def _place(feed: Feed, sheet: Sheet) -> Place | None:
    if feed.patterns:
        return places.by_pattern(sheet, feed.patterns)
    if feed.sources:
        return places.by_name(sheet, feed.sources)
    return places.folder_of(sheet) if is_legible(sheet) and not feed.missing(sheet) else None


def is_legible(sheet: Sheet) -> bool:
    """Whether to look into a sheet whose name says nothing. A text file that cannot be read is then no error."""
    try:
        return bool(sheet.path and sheet.keys)
    except InputError:
        if isinstance(sheet, DelimitedSheet):
            return False
        raise


def find_format(sheet: Sheet) -> str | None:
    """The name of the built-in format that reads the sheet as it is."""
    return next((feed.format for feed in FEEDS if _place(feed, sheet) is not None and not feed.missing(sheet)), None)


def _recognise(sheet: Sheet, mapped: list[Feed], inventory: Inventory) -> list[Source]:
    named = {feed: place for feed in (*mapped, *FEEDS) if (place := _place(feed, sheet)) is not None}
    if named and not sheet.keys:
        inventory.unread[sheet.label] = "empty"
        return []
    fitting = [feed for feed in named if not feed.missing(sheet)]
    own = [feed for feed in fitting if feed in mapped]
    built_in = [feed for feed in fitting if feed.table not in {each.table for each in own}]
    chosen = own + [feed for feed in built_in if feed.format == built_in[0].format]
    for feed in named:
        # Another site's file may have the same name and a known format; else the mapping is at fault.
        if feed in mapped and feed not in own and (feed.patterns or own) and (own or not built_in):
            _refuse(feed, sheet)
    if chosen:
        sources = [Source(feed.table, named[feed], sheet, feed) for feed in chosen]
        return [source for source in sources if _has_lookups(source, inventory)]
    for table, names in mri.NAMES.items():
        if (place := places.by_name(sheet, names)) is not None and sheet.keys:
            return [Source(table, place, sheet)] if mri.is_usable(sheet) else []
    if not named and is_legible(sheet) and (kind := mri.recognise(sheet)):
        return [Source(kind, places.folder_of(sheet), sheet)]
    if suspects := [feed for feed in named if _is_meant_as(feed, sheet, inventory)]:
        _refuse(max(suspects, key=lambda feed: len(feed.needs) - 2 * len(feed.missing(sheet))), sheet)
    return []


def _is_meant_as(feed: Feed, sheet: Sheet, inventory: Inventory) -> bool:
    """Whether a sheet that lacks columns is a faulty table, and not something else under a table's name."""
    if isinstance(sheet, ResourceSheet):
        return False
    siblings = [other for other in inventory.sheets if other.path == sheet.path] if sheet.N_OWN_NAMES > 1 else []
    is_titled = bool(re.fullmatch(squash(feed.table) + places.PART, squash(sheet.names[0])))
    if len(siblings) > 1 and not is_titled:
        return feed.format == "native" and all(map(feed.missing, siblings))
    if feed.needs and any(map(sheet.has, feed.needs[0].split("|"))):
        return True
    is_prose = sheet.label.lower().endswith(".txt") and not any(map(sheet.has, feed.source_columns))
    is_plural = any(squash(name).startswith(squash(feed.table)) for name in sheet.names)
    return feed.format in ("native", "mapped") and is_plural and not is_prose


def _refuse(feed: Feed, sheet: Sheet) -> None:
    missing = " and no column ".join(need.replace("|", " or ") for need in feed.missing(sheet))
    raise InputError(
        f"{sheet.label}: the header row has no column {missing}. Add or rename it, or say which of your columns to use "
        f"under extracts.tables.{feed.table} in study.yaml; `adrd check` proposes a mapping."
    )


def _has_lookups(source: Source, inventory: Inventory) -> bool:
    for lookup in source.feed.lookups if source.feed else ():
        if isinstance(lookup.source, tuple):
            sheets = inventory.looked_up(lookup)
            lacking = [name for name in lookup.columns if not all(sheet.has(name) for sheet in sheets)]
            if lacking or not sheets:
                raise InputError(
                    f"{source.sheet.label}: it is joined to {lookup.source[0]}, but no such file has the column "
                    f"{(lacking or [lookup.key])[0]}. Correct extracts.tables.{source.table}.joins in study.yaml."
                )
        elif lookup.is_required and not inventory.looked_up(lookup, source.extract):
            inventory.unread[source.sheet.label] = LONE.format(lookup.source)
            return False
    return True


def _add_loosely_named(inventory: Inventory) -> None:
    """`Clinic notes export.csv` is the notes, if it has their columns and its extract has no other."""
    taken = {(source.table, source.extract) for source in inventory.sources}
    used = {source.sheet for source in inventory.sources}
    for sheet in [sheet for sheet in inventory.sheets if sheet not in used]:
        name, place = squash("".join(sheet.names[: sheet.N_OWN_NAMES])), places.folder_of(sheet)
        for feed in FEEDS:
            is_named = feed.format == "native" and squash(feed.table) in name and "truth" not in name
            if is_named and (feed.table, place) not in taken and is_legible(sheet) and not feed.missing(sheet):
                inventory.sources.append(Source(feed.table, place, sheet, feed))


def _drop_copies(inventory: Inventory) -> None:
    """Parts of one extract add up, so a second copy of a file would double its rows."""
    by_name: dict[object, Sheet] = {}
    by_size: dict[object, Sheet] = {}
    for source in sorted(inventory.sources, key=lambda source: len(source.sheet.label)):
        sheet, path, role = source.sheet, source.sheet.path, (source.extract, source.feed or source.table)
        if path is None:
            continue
        other = by_name.setdefault((role, path.parent, split_name(path)[0].casefold()), sheet)
        if other.path != path:
            raise InputError(f"{other.label} and {sheet.label} are one table in two forms. Remove one.")
        other = by_size.setdefault((role, path.stat().st_size), sheet)
        is_suspect = other.path != path and re.search(r"(?i)\(\d+\)|copy| \d\.", path.name)
        if is_suspect and other.path and filecmp.cmp(other.path, path, shallow=False):
            inventory.sources.remove(source)
            inventory.unread[sheet.label] = f"a copy of {other.label}"
