"""What a sheet's name says: whether it is a given table, and which extract it belongs to."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from adrd_assets.extracts.sources.base import Sheet, squash
from adrd_assets.settings.extracts import COLUMNS

Place = tuple[str, ...]
"""An extract: the path of its folder within the site. Files straight in the site's folder have the empty one."""
DATABASE = ("\U0010ffff",)
"""The extract that a database is: it sorts after every folder."""
PART = r"(?:(?:part|chunk|shard|batch|q)?\d+(?:(?:part|of|to|q)\d+)*)?"
_TABLES = frozenset(map(squash, COLUMNS))


def folder_of(sheet: Sheet, depth: int = 0) -> Place:
    """The folder that holds the sheet's file, or that holds the folder whose name is `names[depth]`."""
    return tuple(reversed(sheet.names[max(sheet.N_OWN_NAMES, depth + 1) :])) if sheet.path else DATABASE


def by_name(sheet: Sheet, names: Iterable[str]) -> Place | None:
    """The sheet's extract, if it or its folder of parts has one of these names."""
    wanted, own = [squash(name) for name in names], [squash(name) for name in sheet.names[: sheet.N_OWN_NAMES]]
    if not _TABLES.intersection(own).difference(wanted):
        for depth, folder in enumerate(sheet.names[len(own) :], len(own)):
            if squash(folder) in wanted:
                return folder_of(sheet, depth)
            if "=" not in folder and not folder.isdigit():
                break
    pattern = f"(?:{'|'.join(wanted)}){PART if sheet.path else ''}"
    return folder_of(sheet) if any(re.fullmatch(pattern, name) for name in own) else None


def by_pattern(sheet: Sheet, patterns: Iterable[str]) -> Place | None:
    """The sheet's extract, if a pattern fits its name, its file's name, or the end of its path."""
    names = [*sheet.names[: sheet.N_OWN_NAMES], sheet.path.name if sheet.path else ""]
    for pattern in map(str.lower, patterns):
        is_by_path = "/" in pattern and fnmatchcase(sheet.label.lower(), f"*/{pattern}")
        if is_by_path or any(name.lower() == pattern or fnmatchcase(name.lower(), pattern) for name in names):
            return folder_of(sheet)
    return None
