"""Names the browser's permission when it is what keeps a page from a model on the local network."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from ...errors import AgentError, Code
from ...protocol.http import HttpRequest, HttpResponse, Transport
from .bridge import Remote

_LOOPBACK = r"(.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1]?"
_LOCAL = r".*\.local|(10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.[\d.]+|\[?(f[cd]..|fe80):.*"
_PUBLIC_SPACE, _LOCAL_SPACE, _LOOPBACK_SPACE = range(3)
_PERMISSIONS = {_LOCAL_SPACE: "local-network", _LOOPBACK_SPACE: "loopback-network"}
_OLDER_PERMISSION = "local-network-access"


@dataclass(frozen=True, slots=True)
class LocalNetworkAware:
    """To the page, a request that the browser blocks looks like any other failure."""

    transport: Transport
    page: Remote

    @asynccontextmanager
    async def send(self, request: HttpRequest) -> AsyncIterator[HttpResponse]:
        response = None
        try:
            async with self.transport.send(request) as response:
                yield response
        except AgentError as error:
            url, host = request.url, urlsplit(request.url).hostname
            if response is None and error.connection_failed and await is_blocked(url, self.page):
                raise AgentError(
                    Code.LOCAL_NETWORK_BLOCKED,
                    f"This page lacks the browser's permission for local network access, which "
                    f"it needs to reach {host}. A page can ask for it only over HTTPS.",
                    retryable=True,
                ) from error
            raise


async def is_blocked(url: str, page: Remote) -> bool:
    """Whether the page needs a permission for it, which the visitor has not given."""
    if (space := _space(urlsplit(url).hostname or "")) == _PUBLIC_SPACE:
        return False
    state, page_host = await page.call("permission", _PERMISSIONS[space])
    if state is None:
        state, _ = await page.call("permission", _OLDER_PERMISSION)
    return state in ("denied", "prompt") and _space(page_host) < space


def _space(host: str) -> int:
    if re.fullmatch(_LOOPBACK, host):
        return _LOOPBACK_SPACE
    return _LOCAL_SPACE if re.fullmatch(_LOCAL, host) else _PUBLIC_SPACE
