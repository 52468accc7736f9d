"""Schedules the callbacks of Pyodide's event loop more cheaply than it does.

It makes each callback a task of the browser's, with a proxy and a stack of its own. And it keeps a
cancelled timer until that is due, though every run cancels one: its deadline, perhaps weeks away.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextvars import Context
from functools import partial
from itertools import count
from typing import Any

from js import clearTimeout, setTimeout  # type: ignore[import-not-found]
from pyodide.ffi import create_proxy  # type: ignore[import-not-found]

from ...limits import MAX_DURATION_MS

# Callbacks run for at most this long before the worker reads its messages, such as Stop.
_SLICE_SECONDS = 0.005


class _Timer(asyncio.Handle):
    on_cancel: Callable[[], None]

    def cancel(self) -> None:
        self.on_cancel()
        super().cancel()


class Scheduler:
    def __init__(self) -> None:
        self._loop = loop = asyncio.get_event_loop()
        self._in_a_new_task = loop.call_later
        self._ready: deque[asyncio.Handle] = deque()
        self._awake = False
        self._timers: dict[int, _Timer] = {}
        self._timer_keys = count()
        # One for all timers, because making a proxy costs more than setting a timeout.
        self._on_timeout = create_proxy(self.running_after(self._fire))
        vars(loop).update(call_soon=self._call_soon, call_later=self._call_later)

    def running_after(self, receive: Callable[[Any], None]) -> Callable[[Any], None]:
        """Wraps `receive` so that the callbacks it schedules run at once, in the same task."""

        def receive_and_run(packet: Any) -> None:
            was_awake, self._awake = self._awake, True
            try:
                receive(packet)
            finally:
                if not was_awake:
                    self._run_ready()

        return receive_and_run

    def _call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        self._ready.append(handle := asyncio.Handle(callback, args, self._loop, context))
        if not self._awake:
            self._wake()
        return handle

    def _call_later(
        self,
        delay: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> asyncio.Handle:
        if delay <= 0:
            return self._call_soon(callback, *args, context=context)
        key = next(self._timer_keys)
        timer = self._timers[key] = _Timer(callback, args, self._loop, context)
        timeout = setTimeout(self._on_timeout, min(delay * 1000, MAX_DURATION_MS), key)
        timer.on_cancel = partial(self._clear, key, timeout)
        return timer

    def _fire(self, key: int) -> None:
        self._ready.append(self._timers.pop(key))

    def _clear(self, key: int, timeout: Any) -> None:
        if self._timers.pop(key, None):
            clearTimeout(timeout)

    def _wake(self) -> None:
        self._awake = True
        self._in_a_new_task(0, self._run_ready)

    def _run_ready(self) -> None:
        until = time.monotonic() + _SLICE_SECONDS
        while self._ready and time.monotonic() < until:
            if not (handle := self._ready.popleft()).cancelled():
                handle._run()
        self._awake = False
        if self._ready:
            self._wake()
