"""The time that one check of a call's arguments may take.

The check looks at the clock itself, because neither a thread nor a worker can be interrupted.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

_ends_at = ContextVar("ends_at", default=math.inf)


@contextmanager
def within(seconds: float) -> Iterator[None]:
    token = _ends_at.set(monotonic() + seconds)
    try:
        yield
    finally:
        _ends_at.reset(token)


def check_time() -> None:
    if monotonic() > _ends_at.get():
        raise TimeoutError
