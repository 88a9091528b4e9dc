"""Independent pieces of work, done here or on a Dask cluster, with the same answers in the same order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from resources.errors import ResourceError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 20
_loaded = threading.local()


@dataclass(frozen=True)
class Workers:
    scheduler: str | None = None

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As lazy as the built-in `map`, but for the few items in flight. Dask repeats what a lost worker held."""
        return self._spread(work, items) if self.scheduler else map(work, items)

    def _spread(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        client = None
        waiting: deque[Any] = deque()
        try:
            for item in items:
                if client is None:
                    client = self._connect()
                    packed = client.submit(bytes, _pack(work), pure=False)
                waiting.append(client.submit(_do, packed, packed.key, item, pure=False))
                while len(waiting) > 2 * sum(client.nthreads().values()):
                    yield _unwrap(waiting.popleft().result())
            while waiting:
                yield _unwrap(waiting.popleft().result())
        finally:
            if client is not None:
                client.close()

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


def _pack(work: Callable[..., Any]) -> bytes:
    import cloudpickle

    return cloudpickle.dumps(work)


def _do(packed: bytes, key: str, item: Any) -> tuple[Any, Exception | None]:
    """Each worker thread unpacks the work once, so that a model that it loads serves all its items."""
    import cloudpickle

    if getattr(_loaded, "key", None) != key:
        _loaded.work, _loaded.key = cloudpickle.loads(packed), key
    try:
        return _loaded.work(item), None
    except Exception as error:
        # Dask would write the exception and the task's arguments, which are patient data, to the worker's log.
        return None, error


def _unwrap(outcome: tuple[Result, Exception | None]) -> Result:
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]
