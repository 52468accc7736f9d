"""The one thread that parses, stores and loads large bodies.

Each of those briefly takes several times the body's size, which the budget does not count, so only
one may run at a time.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

LARGE_BYTES = 1_000_000

_WORK_SECONDS = 0.04


class _LargeWork(Executor):
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "pywidget-large")

    def submit(self, work: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return self._thread.submit(_with_rests, lambda: work(*arguments, **named))


def _with_rests(work: Callable[[], T]) -> T:
    """An ordinary request gives up the interpreter's lock a hundred times, and each time would
    wait for this thread's next step, and so for all of the work. A rest lets it finish. Only a
    profile function gets a turn between the steps of a library."""
    began = time.monotonic()

    def rest_if_due(*_: object) -> None:
        nonlocal began
        if (worked := time.monotonic() - began) > _WORK_SECONDS:
            time.sleep(worked / 2)
            began = time.monotonic()

    sys.setprofile(rest_if_due)
    try:
        return work()
    finally:
        sys.setprofile(None)


large_work: Executor = _LargeWork()
