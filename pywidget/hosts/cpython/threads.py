"""Runs blocking code beside the event loop."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial, wraps
from typing import Any, TypeVar

from ...protocol.json_codec import JsonObject
from ...tools import LOCAL_USER, Toolbox
from ...tools.functions.signature import Signature

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """Cancelling this abandons the work. Unlike a thread of `asyncio.to_thread`, a stuck one
    neither keeps the program from exiting nor uses up a pool that other calls need."""
    outcome: Future[list[T] | BaseException] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result([work()])
            except BaseException as error:
                # As a value: a future refuses StopIteration, and gives others a meaning of its own.
                outcome.set_result(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    if isinstance(result := await asyncio.wrap_future(outcome), BaseException):
        raise result
    return result[0]


class ThreadedToolbox(Toolbox):
    """Tools with a thread for each call of one that is not async."""

    user = LOCAL_USER

    def _runnable(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return awaitable(function)

    async def _convert(self, signature: Signature, arguments: JsonObject) -> dict[str, Any]:
        # A validator is the project's code too, and may block.
        return await in_thread(partial(signature.convert, arguments))


def awaitable(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as an async one, which never blocks the loop unless it was async already."""

    @wraps(function)
    async def call(*positional: Any, **named: Any) -> Any:
        value = await in_thread(partial(function, *positional, **named))
        # A plain decorator can hide an async function.
        return await value if inspect.isawaitable(value) else value

    return function if inspect.iscoroutinefunction(function) else call
