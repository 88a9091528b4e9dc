"""Progress and messages, always on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track as rich_track

T = TypeVar("T")

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def track(items: Iterable[T], description: str, *, total: int | None = None) -> Iterator[T]:
    """Yield `items` under a progress bar, which is drawn only on a terminal."""
    if console.is_terminal:
        items = rich_track(items, description, total=total, console=console, transient=True)
    yield from items
