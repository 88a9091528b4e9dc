"""Progress and messages, always on standard error."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track as rich_track

T = TypeVar("T")

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def track(items: Iterable[T], description: str, *, total: int | None = None) -> Iterator[T]:
    """Yield `items` under a progress bar, which is drawn only on a terminal."""
    if console.is_terminal:
        items = rich_track(items, escape(description), total=total, console=console, transient=True)
    yield from items


@contextmanager
def timed(description: str) -> Iterator[None]:
    """Show that a piece of work is under way, and print how long it took."""
    start = time.perf_counter()
    with console.status(escape(description)) if console.is_terminal else nullcontext():
        yield
    console.print(f"{time.perf_counter() - start:6.1f} s  {description}")
