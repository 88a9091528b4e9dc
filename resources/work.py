"""A piece of work as another process receives it, and the conditions under which every process gives one answer."""

import threading
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")

_loaded = threading.local()


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS threads spin while they wait: beside one busy process they made Ward ten times slower.

    Their number also changes the last bits of a sum. torch's own threads are not affected.
    """
    return _find_thread_pools().limit(limits=1, user_api="blas")


@cache
def _find_thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  Only a library that is loaded can be limited.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def pack(work: Callable[..., Any]) -> bytes:
    import cloudpickle

    return cloudpickle.dumps(work)


def unpack(packed: bytes, key: str) -> None:
    """Each worker thread unpacks the work once, so that a model that it loads serves all its items."""
    import cloudpickle

    if getattr(_loaded, "key", None) != key:
        _loaded.work, _loaded.key = cloudpickle.loads(packed), key


def do(packed: bytes, key: str, item: Any) -> tuple[Any, Exception | None]:
    """A warning or an exception may quote a patient's data, so neither reaches the worker's log."""
    unpack(packed, key)
    try:
        with one_blas_thread(), warnings.catch_warnings(action="ignore"):
            return _loaded.work(item), None
    except Exception as error:
        return None, error


def unwrap(outcome: tuple[Result, Exception | None]) -> Result:
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]
