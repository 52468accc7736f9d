"""One time limit over many short waits."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


class Deadline:
    """`asyncio.timeout_at` around each wait would do, but it leaves a cancelled timer behind each
    time. With one for every word of hundreds of streams, the garbage collector runs all the time,
    and a full collection holds up every stream."""

    def __init__(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self._expire)
        self._passed = False
        self._wait: asyncio.Timeout | None = None

    async def within(self, step: Awaitable[T]) -> T:
        """Raises TimeoutError if the deadline comes first."""
        try:
            async with asyncio.timeout(0 if self._passed else None) as self._wait:
                return await step
        finally:
            self._wait = None

    def close(self) -> None:
        self._timer.cancel()

    def _expire(self) -> None:
        self._passed = True
        if self._wait:
            self._wait.reschedule(0)
