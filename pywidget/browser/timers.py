"""Timers that let go when they are cancelled.

Pyodide's event loop keeps a cancelled timer until it is due, and every run cancels one: its
deadline, which can be weeks away.
"""

import asyncio
from collections.abc import Callable
from contextvars import Context
from typing import Any

from pyodide.ffi.wrappers import clear_timeout, set_timeout  # type: ignore[import-not-found]

from ..limits import MAX_DURATION_MS


class _Timer(asyncio.Handle):
    def start(self, delay_ms: float, loop: asyncio.AbstractEventLoop) -> None:
        self._timeout = set_timeout(lambda: loop.call_soon(self._fire), delay_ms)

    def cancel(self) -> None:
        clear_timeout(self._timeout)
        super().cancel()

    def _fire(self) -> None:
        if not self.cancelled():
            self._run()


def release_cancelled_timers() -> None:
    loop = asyncio.get_event_loop()
    schedule = loop.call_later

    def call_later(
        delay: float, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        # The loop also sends its immediate callbacks this way, and has a faster queue for them.
        if not 0 < delay * 1000 <= MAX_DURATION_MS:
            return schedule(delay, callback, *args, context=context)
        timer = _Timer(callback, args, loop, context)
        timer.start(delay * 1000, loop)
        return timer

    loop.call_later = call_later  # type: ignore[assignment]
