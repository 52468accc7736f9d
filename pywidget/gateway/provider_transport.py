"""The connections to the provider."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Any

from ..hosts.cpython.transport import HttpTransport
from ..protocol.http import HttpRequest, HttpResponse


class ProviderTransport(HttpTransport):
    """Frees a body once it is sent. httpx2 keeps one that it got whole until the response ends."""

    def send(self, request: HttpRequest) -> AbstractAsyncContextManager[HttpResponse]:  # type: ignore[override]
        if isinstance(request.body, str):
            data = request.body.encode()
            headers = {**request.headers, "Content-Length": str(len(data))}
            stream: Any = _once(data)
            request = replace(request, headers=headers, body=stream)
        return super().send(request)


async def _once(data: bytes) -> AsyncIterator[bytes]:
    yield data
