"""The connections to the provider."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from ..errors import AgentError
from ..hosts.cpython.transport import HttpTransport
from ..protocol.http import HttpRequest, HttpResponse

_ENDING_SECONDS = 0.05
_PIECE_CHARACTERS = 2**18


class ProviderTransport(HttpTransport):
    """Frees a body once it is sent. httpx2 keeps one that it got whole until the response ends."""

    def send(self, request: HttpRequest) -> AbstractAsyncContextManager[HttpResponse]:  # type: ignore[override]
        if isinstance(request.body, str):
            text = request.body
            size = len(text if text.isascii() else text.encode())
            headers = {**request.headers, "Content-Length": str(size)}
            stream: Any = _pieces(text)
            request = replace(request, headers=headers, body=stream)
        return _read_to_its_end(super().send(request))


@asynccontextmanager
async def _read_to_its_end(
    sending: AbstractAsyncContextManager[HttpResponse],
) -> AsyncIterator[HttpResponse]:
    """A reply's last event comes just before the end of its response. Leaving at that event would
    close the connection, and each call would wait for handshakes of its own."""
    async with sending as response:
        yield response
        with suppress(TimeoutError, AgentError):
            async with asyncio.timeout(_ENDING_SECONDS):
                async for _ in response.chunks:
                    pass


async def _pieces(text: str) -> AsyncIterator[bytes]:
    """Given whole, a large body would be copied twice while other requests wait."""
    for at in range(0, len(text), _PIECE_CHARACTERS):
        yield text[at : at + _PIECE_CHARACTERS].encode()
