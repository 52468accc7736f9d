"""Bodies on their way in and out, within the limits on size, memory and time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..errors import Code
from ..protocol.json_codec import MAX_JSON_VALUES
from .budget import Hold
from .limits import GatewayLimits
from .refusal import RefusedError

T = TypeVar("T")

_JSON = "application/json"
_PIECE_BYTES = 64 * 1024
# Parsing a larger body takes long enough for other users' streams to stutter.
_INLINE_BYTES = 100_000
_HEAVY_BYTES = 1_000_000
# Parsed, a tiny value takes as much memory as this much of an image does.
_BYTES_PER_VALUE = 25

# One at a time, because parsing can briefly take nine times the body's size.
_heavy_parser = ThreadPoolExecutor(1, "pywidget-parser")


async def receive_body(
    request: Request,
    parse: Callable[[bytearray], T],
    max_bytes: int,
    hold: Hold,
    limits: GatewayLimits,
) -> T:
    """A request that states its size is refused before any of it is read."""

    def admit(size: int) -> None:
        if size > max_bytes:
            message = f"The request is larger than this server's limit of {max_bytes} bytes."
            raise RefusedError(413, Code.REQUEST_TOO_LARGE, message)
        hold(size)

    admit(stated := int(request.headers.get("content-length", 0)))
    body, scale, next_piece = bytearray(), _Scale(), _PIECE_BYTES
    try:
        async with _paced(limits) as progressed:
            async for chunk in request.stream():
                admit(max(stated, len(body) + len(chunk)))
                body += chunk
                scale.add(chunk)
                if len(body) >= next_piece:
                    next_piece = len(body) + _PIECE_BYTES
                    progressed()
    except TimeoutError:
        message = "The request arrived too slowly."
        raise RefusedError(408, Code.NETWORK_ERROR, message, {"Connection": "close"}) from None
    if body and request.headers.get("content-type", "").split(";")[0].strip().lower() != _JSON:
        raise RefusedError(415, Code.INVALID_ARGUMENT, f"Send {_JSON}.", {"Accept": _JSON})
    hold(weight := scale.weight)
    if weight <= _INLINE_BYTES:
        return parse(body)
    threads = _heavy_parser if weight > _HEAVY_BYTES else None
    return await asyncio.get_running_loop().run_in_executor(threads, parse, body)


class _Scale:
    """A body's weight is the size of the image that would take as much memory to serve."""

    def __init__(self) -> None:
        self._bytes = self._values = 0
        self._is_plain = True

    def add(self, chunk: bytes) -> None:
        self._bytes += len(chunk)
        self._values += len(chunk) - len(chunk.translate(None, b",[{"))
        # One emoji makes Python use four bytes for each character, and U+007F is escaped as six.
        self._is_plain &= chunk.isascii() and b"\x7f" not in chunk

    @property
    def weight(self) -> int:
        text = self._bytes if self._is_plain else 2 * self._bytes
        return text + _BYTES_PER_VALUE * min(self._values, MAX_JSON_VALUES)


class PacedResponse(Response):
    """Large JSON in pieces. Given it whole, the server would keep a copy, outside the budget, for
    as long as the client did not read."""

    def __init__(self, parts: Sequence[bytes], limits: GatewayLimits) -> None:
        super().__init__(headers={"Content-Length": str(sum(map(len, parts)))}, media_type=_JSON)
        self._parts = parts
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        with suppress(TimeoutError):
            async with _paced(self._limits) as progressed:
                for part in self._parts:
                    for at in range(0, len(part), _PIECE_BYTES):
                        piece = part[at : at + _PIECE_BYTES]
                        await send({"type": "http.response.body", "body": piece, "more_body": True})
                        progressed()
                        # To a fast client, `send` never waits.
                        await asyncio.sleep(0)
                await send({"type": "http.response.body"})


@asynccontextmanager
async def _paced(limits: GatewayLimits) -> AsyncIterator[Callable[[], None]]:
    """Raises TimeoutError unless the function that it gives is called often enough."""
    clock = asyncio.get_running_loop().time
    end = clock() + limits.max_call_seconds
    async with asyncio.timeout(limits.max_stall_seconds) as timeout:
        yield lambda: timeout.reschedule(min(clock() + limits.max_stall_seconds, end))
