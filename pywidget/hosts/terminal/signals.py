"""Turns signals into orderly stops, so that no server outlives the command."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from .exits import Exit

_EXITS = {"SIGINT": Exit.STOPPED, "SIGTERM": Exit.TERMINATED, "SIGHUP": Exit.HUNG_UP}


@contextmanager
def on_signals(stop: Callable[[Exit], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    # Windows has no SIGHUP, and under nohup it is to stay ignored.
    exits = {
        number: _EXITS[number.name]
        for number in signal.Signals
        if number.name in _EXITS
        if number is signal.SIGINT or signal.getsignal(number) is not signal.SIG_IGN
    }
    waiting = False

    def deliver(reason: Exit) -> None:
        nonlocal waiting
        waiting = False
        stop(reason)

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal waiting
        if waiting and number == signal.SIGINT and asyncio.current_task(loop):
            # The loop has not run since the last one, so this task is blocking it.
            raise asyncio.CancelledError
        waiting = True
        loop.call_soon_threadsafe(deliver, exits[signal.Signals(number)])

    previous = {number: signal.signal(number, handle) for number in exits}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
