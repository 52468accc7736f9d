"""The transport port, over httpx2."""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from typing import AnyStr

import httpx2

from ...errors import AgentError, Code
from ...protocol.http import HttpRequest, HttpResponse

# A local model can be silent for minutes while it loads, or while it reads a long prompt.
TIMEOUT = httpx2.Timeout(600, connect=15)
_CONNECT_TIMEOUT = httpx2.Timeout(None, connect=TIMEOUT.connect)


class HttpTransport:
    """One pool of connections. Redirects are not followed, so a key reaches one origin only."""

    def __init__(self, *, https: bool = True, has_deadline: bool = False) -> None:
        """Without `https` it trusts no server, and saves loading the system's certificates.
        A caller that `has_deadline` of its own saves a timer for each read."""
        self._client = httpx2.AsyncClient(
            verify=https or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            timeout=_CONNECT_TIMEOUT if has_deadline else TIMEOUT,
            # A stream holds its connection to the end, so a cap would make users queue.
            # uvicorn and llama.cpp close an idle one after 5 seconds, even as a request sets out.
            limits=httpx2.Limits(
                max_connections=None, max_keepalive_connections=20, keepalive_expiry=4
            ),
        )

    @asynccontextmanager
    async def send(self, request: HttpRequest) -> AsyncIterator[HttpResponse]:
        with _as_network_error():
            outgoing = self._client.build_request(
                request.method, request.url, headers=request.headers, content=request.body
            )
            response = await self._client.send(outgoing, stream=True)
        async with aclosing(response):
            status, headers = response.status_code, dict(response.headers)
            if request.wants_bytes:
                yield HttpResponse.of_bytes(status, _chunks(response.aiter_bytes()), headers)
            else:
                # Event streams and JSON are UTF-8, whatever a proxy adds to the content type.
                response.encoding = "utf-8-sig"
                yield HttpResponse(status, _chunks(response.aiter_text()), headers)

    async def aclose(self) -> None:
        await self._client.aclose()


async def _chunks(body: AsyncIterator[AnyStr]) -> AsyncIterator[AnyStr]:
    with _as_network_error():
        async for chunk in body:
            yield chunk


@contextmanager
def _as_network_error() -> Iterator[None]:
    try:
        yield
    except httpx2.LocalProtocolError:
        # Its message quotes the header, which is most likely the key.
        raise AgentError(Code.NETWORK_ERROR, "A request header is not valid HTTP.") from None
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        raise AgentError(Code.NETWORK_ERROR, str(error) or type(error).__name__) from error
