"""Gives up on a model's server from which nothing at all arrives."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from ..errors import AgentError, Code
from .http import HttpRequest, HttpResponse, Transport

T = TypeVar("T")

MIN_SILENCE_SECONDS = 120
_SHARE_OF_THE_TURN = 0.4


def silence_allowed(turn_seconds: float) -> float:
    """An owner who gives a slow model longer turns has also given it longer to begin."""
    return max(MIN_SILENCE_SECONDS, turn_seconds * _SHARE_OF_THE_TURN)


@dataclass(frozen=True, slots=True)
class SilenceLimit:
    """A transport. Any byte counts, so a model that thinks while its server sends keep-alives
    has the whole turn."""

    transport: Transport
    seconds: float

    @asynccontextmanager
    async def send(self, request: HttpRequest) -> AsyncIterator[HttpResponse]:
        async with AsyncExitStack() as stack:
            watch = _Watch(self.seconds)
            stack.callback(watch.close)
            response = await watch.wait(stack.enter_async_context(self.transport.send(request)))
            del request
            yield replace(response, chunks=_Chunks(response.chunks, watch))


class _Watch:
    """One timer for a whole response, since one for each word of a stream would be costly."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(seconds, self._check)
        self._waiting: tuple[float, asyncio.Timeout] | None = None

    async def wait(self, step: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(None) as timeout:
                self._waiting = self._loop.time(), timeout
                return await step
        except TimeoutError:
            problem = f"Nothing came from the model for {self._seconds:g} seconds."
            raise AgentError(Code.MODEL_SILENT, problem, retryable=True) from None
        finally:
            self._waiting = None

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        now = self._loop.time()
        due = (self._waiting[0] if self._waiting else now) + self._seconds
        if self._waiting and due <= now:
            self._waiting[1].reschedule(now)
        else:
            self._timer = self._loop.call_at(due, self._check)


@dataclass(frozen=True, slots=True)
class _Chunks:
    chunks: AsyncIterator[str]
    watch: _Watch

    def __aiter__(self) -> "_Chunks":
        return self

    def __anext__(self) -> Awaitable[str]:
        return self.watch.wait(anext(self.chunks))
