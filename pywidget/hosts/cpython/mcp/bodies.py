"""Bounds what is read from a server over HTTP."""

from collections.abc import AsyncIterator

import httpx2

from ....limits import MAX_MESSAGE_CHARACTERS
from .process import TOO_LONG


async def limit_body(response: httpx2.Response) -> None:
    """The SDK limits each event of a stream, and reads any other body whole."""
    is_stream = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    if isinstance(response.stream, httpx2.AsyncByteStream) and not (
        response.is_success and is_stream
    ):
        response.stream = _LimitedBody(response.stream)


class _LimitedBody(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream) -> None:
        self._body = body

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._body:
            if (size := size + len(chunk)) > MAX_MESSAGE_CHARACTERS:
                raise httpx2.ReadError(TOO_LONG)
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()
