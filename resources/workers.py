"""Independent pieces of work, done here or on a Dask cluster, with the same answers in the same order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from resources.errors import ResourceError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 20
_MOST_THREADS = 4
"""More would mostly wait for Python's lock."""
_loaded = threading.local()


@dataclass(frozen=True)
class Workers:
    scheduler: str | None = None

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As lazy as the built-in `map`, but for the few items in flight. Dask repeats what a lost worker held."""
        return self._spread(work, items) if self.scheduler else map(work, items)

    def share(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, for one-core work that is safe in threads. With no cluster, this machine's cores share it."""
        if self.scheduler:
            yield from self._spread(work, items)
            return
        from joblib import cpu_count

        n_threads = min(cpu_count(), _MOST_THREADS)
        with ThreadPoolExecutor(n_threads) as pool:
            yield from _in_order((pool.submit(work, item) for item in items), lambda: n_threads)

    def _spread(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        items = iter(items)
        # With nothing to do, there is no need of a scheduler.
        for first in items:
            with self._connect() as client:
                packed = client.submit(bytes, _pack(work), pure=False)
                futures = (client.submit(_do, packed, packed.key, item, pure=False) for item in chain([first], items))
                yield from map(_unwrap, _in_order(futures, lambda: 2 * sum(client.nthreads().values())))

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


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads spin while they wait: beside one busy process they made Ward ten times slower.

    Their number also changes the last bits of a sum. torch's own threads are not affected.
    """
    import scipy.linalg  # noqa: F401  Only a library that is loaded can be limited.
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def _in_order(futures: Iterator[Any], count_ahead: Callable[[], int]) -> Iterator[Any]:
    waiting: deque[Any] = deque()
    for future in futures:
        waiting.append(future)
        while len(waiting) > count_ahead():
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _pack(work: Callable[..., Any]) -> bytes:
    import cloudpickle

    return cloudpickle.dumps(work)


def _do(packed: bytes, key: str, item: Any) -> tuple[Any, Exception | None]:
    """Each worker thread unpacks the work once, so that a model that it loads serves all its items."""
    import cloudpickle

    if getattr(_loaded, "key", None) != key:
        _loaded.work, _loaded.key = cloudpickle.loads(packed), key
    try:
        with one_blas_thread():
            return _loaded.work(item), None
    except Exception as error:
        # Dask would write the exception and the task's arguments, which are patient data, to the worker's log.
        return None, error


def _unwrap(outcome: tuple[Result, Exception | None]) -> Result:
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]
