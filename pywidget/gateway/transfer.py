"""Bodies on their way in and out, within the limits on size, memory and time."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..errors import Code
from ..protocol.json_codec import MAX_JSON_VALUES
from .budget import Hold
from .large_work import run_by_size
from .limits import GatewayLimits
from .refusal import RefusedError

T = TypeVar("T")

JSON = "application/json"

_PIECE_BYTES = 64 * 1024
# Parsed, a tiny value takes as much memory as this much of an image does.
_BYTES_PER_VALUE = 25


async def receive_json(
    request: Request,
    parse: Callable[[bytearray], T],
    max_bytes: int,
    hold: Hold,
    limits: GatewayLimits,
) -> T:
    """A request that states a size for which there is no room is refused before it is read."""
    body, weight = bytearray(), _Weight()

    def check_size(size: int) -> None:
        if size > max_bytes:
            message = f"The request is larger than this server's limit of {max_bytes} bytes."
            raise RefusedError(413, Code.REQUEST_TOO_LARGE, message)

    async def keep(chunk: bytes) -> None:
        check_size(len(body) + len(chunk))
        hold.resize(len(body) + len(chunk))
        body.extend(chunk)
        weight.add(chunk)

    check_size(stated := stated_size(request) or 0)
    hold.check_room(stated)
    try:
        await receive_chunks(request, keep, hold, limits)
        if body:
            require_type(request, JSON)
        hold.resize(weight.total)
        return await run_by_size(weight.total, partial(parse, body))
    except Exception:
        # The error's traceback leads here, and may last until the next garbage collection.
        body.clear()
        raise


async def receive_chunks(
    request: Request, take: Callable[[bytes], Awaitable[None]], hold: Hold, limits: GatewayLimits
) -> None:
    try:
        async with _paced(hold, limits) as progressed:
            since_progress = 0
            async for chunk in request.stream():
                await take(chunk)
                if (since_progress := since_progress + len(chunk)) >= _PIECE_BYTES:
                    since_progress = 0
                    progressed()
    except TimeoutError:
        message = "The request arrived too slowly."
        raise RefusedError(408, Code.NETWORK_ERROR, message, {"Connection": "close"}) from None


def stated_size(request: Request) -> int | None:
    length = request.headers.get("content-length")
    return None if length is None else int(length)


def require_type(request: Request, wanted: str) -> None:
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != wanted:
        raise RefusedError(415, Code.INVALID_ARGUMENT, f"Send {wanted}.", {"Accept": wanted})


class _Weight:
    """Estimates the memory that a body takes once parsed, as the size of an image that does too."""

    def __init__(self) -> None:
        self._bytes = self._values = 0
        self._is_plain = True

    def add(self, chunk: bytes) -> None:
        self._bytes += len(chunk)
        self._values += len(chunk) - len(chunk.translate(None, b",[{"))
        # One emoji makes Python use four bytes for each character, and U+007F is escaped as six.
        self._is_plain &= chunk.isascii() and b"\x7f" not in chunk

    @property
    def total(self) -> int:
        text = self._bytes if self._is_plain else 2 * self._bytes
        return text + _BYTES_PER_VALUE * min(self._values, MAX_JSON_VALUES)


class PacedStream(Response):
    """Sends a large body in pieces. Given it whole, the server would keep a copy, outside the
    budget, for as long as the client did not read. With a `hold`, the budget can end it."""

    def __init__(
        self,
        parts: AsyncGenerator[bytes, None],
        size: int,
        headers: Mapping[str, str],
        limits: GatewayLimits,
        hold: Hold | None,
    ) -> None:
        super().__init__(headers={"Content-Length": str(size), **headers})
        self._parts = parts
        self._hold = hold
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        # The status has been sent. The client learns of a failure from the body that falls short.
        with suppress(TimeoutError, RefusedError):
            async with aclosing(self._parts), _paced(self._hold, self._limits) as progressed:
                async for part in self._parts:
                    for at in range(0, len(part), _PIECE_BYTES):
                        piece = part[at : at + _PIECE_BYTES]
                        await send({"type": "http.response.body", "body": piece, "more_body": True})
                        progressed()
                        # `send` never waits for a fast client, and other requests need a turn.
                        await asyncio.sleep(0)
                await send({"type": "http.response.body"})


class PacedResponse(PacedStream):
    """JSON whose parts are in memory already."""

    def __init__(
        self, parts: Sequence[bytes], limits: GatewayLimits, hold: Hold | None = None
    ) -> None:
        async def each_part() -> AsyncGenerator[bytes, None]:
            for part in parts:
                yield part

        super().__init__(each_part(), sum(map(len, parts)), {"Content-Type": JSON}, limits, hold)


@asynccontextmanager
async def _paced(hold: Hold | None, limits: GatewayLimits) -> AsyncIterator[Callable[[], None]]:
    """Raises TimeoutError unless the function that it gives is called often enough, or if the
    budget ends the transfer."""
    clock = asyncio.get_running_loop().time
    deadline = clock() + limits.max_call_seconds

    def progressed() -> None:
        if not timeout.expired():
            timeout.reschedule(min(clock() + limits.max_stall_seconds, deadline))

    def end() -> None:
        nonlocal deadline
        deadline = clock()
        progressed()

    async with asyncio.timeout(limits.max_stall_seconds) as timeout:
        with hold.waiting_for_client(end) if hold else nullcontext():
            yield progressed
