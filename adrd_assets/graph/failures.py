"""Turning any exception into words that are safe to show."""

import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from polars.exceptions import PanicException

from adrd_assets.errors import InputError
from adrd_assets.graph.validation import SchemaViolation
from resources.errors import ResourceError
from resources.files import write_atomically
from resources.study_folder import StudyFolder

FAILURES = (Exception, PanicException)
"""A panic in Polars is no `Exception`, and may quote a value too."""
_DISK_FULL = ("No space left on device", "database or disk is full", "Disk quota exceeded")


@dataclass
class Problem(Exception):
    message: str
    exit_code: int
    """2 if the user's input or settings are at fault, else 1."""
    stops_all: bool = False
    """Whether the cause lies outside one site's extracts, so that going on with the other sites is no use."""

    def __str__(self) -> str:
        return self.message


def describe(error: BaseException, folder: StudyFolder | None) -> Problem:
    """A library's message may quote a patient's data, so it goes to a file in `private/` and nowhere else."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, InputError | ResourceError):
        return Problem(str(error), 2, stops_all=isinstance(error, ResourceError))
    details = "".join(traceback.format_exception(error))
    if any(words in details for words in _DISK_FULL):
        return Problem("The disk is full. Free some space and run again: finished work is kept.", 1, stops_all=True)
    place = traceback.extract_tb(error.__traceback__)[-1]
    message = f"Unexpected {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}."
    if isinstance(error, SchemaViolation):
        message = str(error)
    if folder is not None:
        with suppress(OSError):
            path = folder.make_private() / "errors" / f"{time.time_ns()}.txt"
            write_atomically(path, details)
            message += f" The details, which may quote patient data, are in {path}"
    return Problem(message, 1)
