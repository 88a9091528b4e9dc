"""This machine's other cores. Threads would mostly wait for Python's lock."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from itertools import starmap
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar
from uuid import uuid4

from joblib.externals.loky import ProcessPoolExecutor

from resources.work import do, pack, unpack, unwrap

Item = TypeVar("Item")
Result = TypeVar("Result")

# A helper starts no pools of its own, and imports nothing from the folder that it happens to run in.
_ENVIRONMENT = dict.fromkeys(
    ("LOKY_MAX_CPU_COUNT", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "PYTHONSAFEPATH"), "1"
)


class Helpers(ExitStack):
    """Processes that work beside the caller's. They take seconds to start, and the caller never waits for that."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._count = count
        self._starts: list[Future[None]] = []
        lifeline, _ = map(self.enter_context, Pipe(duplex=False))
        # Unlike the standard library's pool, loky's does not run the user's script again in each process.
        self._pool = ProcessPoolExecutor(
            count, initializer=_follow_parent, initargs=(lifeline, gc.get_threshold()), env=_ENVIRONMENT
        )
        self.callback(self._pool.shutdown, kill_workers=True)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """In order, and as lazy as the built-in `map` but for the few items in flight.

        If a helper is killed, as when memory runs short, the caller does the rest alone.
        """
        packed, key = pack(work), uuid4().hex
        self._starts = self._starts or [self._pool.submit(unpack, packed, key) for _ in range(self._count)]
        waiting: deque[tuple[Item, Future[Any]]] = deque()

        def begin(item: Item) -> Future[Any]:
            if sum(not future.done() for _, future in waiting) < 2 * sum(start.done() for start in self._starts):
                with suppress(BrokenExecutor):
                    return self._pool.submit(do, packed, key, item)
            own: Future[Any] = Future()
            own.set_result((work(item), None))
            return own

        def finish(item: Item, future: Future[Any]) -> Result:
            return work(item) if isinstance(future.exception(), BrokenExecutor) else unwrap(future.result())

        for item in items:
            waiting.append((item, begin(item)))
            while waiting and waiting[0][1].done():
                yield finish(*waiting.popleft())
        yield from starmap(finish, waiting)


def _follow_parent(lifeline: Connection, gc_threshold: tuple[int, int, int]) -> None:
    """A helper holds patient data, so it must not outlive a parent that is killed. Ctrl-C is the parent's to answer."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*gc_threshold)

    def wait() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()
