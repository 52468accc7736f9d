"""The one thread that parses, stores and loads large bodies.

Each of those briefly takes several times the body's size, which the budget does not count, so only
one may run at a time.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

LARGE_BYTES = 1_000_000

# Work on a larger body takes long enough for other users' streams to stutter.
_INLINE_BYTES = 100_000
_WORK_SECONDS = 0.04


async def run_by_size(size: int, work: Callable[[], T]) -> T:
    if size <= _INLINE_BYTES:
        return work()
    threads = large_work if size > LARGE_BYTES else None
    return await asyncio.get_running_loop().run_in_executor(threads, work)


@contextmanager
def without_rests() -> Iterator[None]:
    """For work that holds a lock which other requests wait for. Its rest comes afterwards."""
    if not isinstance(rests := sys.getprofile(), _Rests):
        yield
        return
    sys.setprofile(None)
    try:
        yield
    finally:
        sys.setprofile(rests)


class _LargeWork(Executor):
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "pywidget-large")

    def submit(self, work: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return self._thread.submit(_with_rests, lambda: work(*arguments, **named))


class _Rests:
    """An ordinary request gives up the interpreter's lock a hundred times, and each time would
    wait for this thread's next step, and so for all of the work. A rest lets it finish. Only a
    profile function gets a turn between the steps of a library."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    def __call__(self, *_: object) -> None:
        if (worked := time.monotonic() - self._began) > _WORK_SECONDS:
            time.sleep(worked / 2)
            self._began = time.monotonic()


def _with_rests(work: Callable[[], T]) -> T:
    sys.setprofile(_Rests())
    try:
        return work()
    finally:
        sys.setprofile(None)


large_work: Executor = _LargeWork()
