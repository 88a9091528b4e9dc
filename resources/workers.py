"""Independent pieces of work, done here or on a Dask cluster, with the same answers in the same order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from resources.errors import ResourceError
from resources.work import do, pack, unwrap

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 20
_MOST_PROCESSES = 8
"""Each loads its own copy of the libraries, and is sent its own copy of the data."""


@dataclass(frozen=True)
class Workers:
    scheduler: str | None = None

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As lazy as the built-in `map`, but for the few items in flight. Dask repeats what a lost worker held."""
        return self._spread(work, items) if self.scheduler else map(work, items)

    @contextmanager
    def share(self) -> Iterator[Callable[[Callable[[Item], Result], Iterable[Item]], Iterator[Result]]]:
        """A `map` for work that keeps only one core busy. With no cluster, this machine's cores share it."""
        from joblib import effective_n_jobs

        from resources.processes import Helpers

        n_helpers = min(effective_n_jobs(-1), _MOST_PROCESSES) - 1
        if self.scheduler or not n_helpers:
            yield self.map
        else:
            with Helpers(n_helpers) as helpers:
                yield helpers.map

    def _spread(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        items = iter(items)
        # With nothing to do, there is no need of a scheduler.
        for first in items:
            with self._connect() as client:
                packed = client.submit(bytes, pack(work), pure=False)
                futures = (client.submit(do, packed, packed.key, item, pure=False) for item in chain([first], items))
                yield from map(unwrap, _in_order(futures, lambda: 2 * sum(client.nthreads().values())))

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise ResourceError("operations.dask_scheduler needs Dask. Install the extra named dask.") from None
        try:
            return Client(self.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise ResourceError(
                "The Dask scheduler did not answer. Check operations.dask_scheduler in study.yaml, or remove it."
            ) from None


def _in_order(futures: Iterator[Any], count_ahead: Callable[[], int]) -> Iterator[Any]:
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        while len(waiting) > count_ahead():
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
