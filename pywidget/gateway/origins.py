"""Which pages may call the gateway. This is what keeps other sites from using a login cookie."""

import re
from collections.abc import Iterable
from functools import partial

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import Code, ConfigError
from ..protocol.wire import ACCOUNT_HEADER, RESULTS_HEADER, USER_HEADER
from ..protocol.wire.endpoint import MORE_HEADER, RECORD_HEADER
from .refusal import RefusedError

_ORIGIN = re.compile(r"https?://(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:[0-9]+)?")
_DEFAULT_PORT = re.compile(r"^(https:.*):443$|^(http:.*):80$")
_EXPOSED = (USER_HEADER, ACCOUNT_HEADER, RESULTS_HEADER, RECORD_HEADER, MORE_HEADER, "Retry-After")
_cors = partial(
    CORSMiddleware, allow_methods=("GET", "POST", "PUT", "DELETE"), allow_headers=("*",)
)


class Origins:
    def __init__(self, listed: Iterable[str], *, public: bool) -> None:
        """`public` allows no cookies, and no POST without an origin, which no browser sends."""
        self.listed = frozenset(map(_normalized, listed))
        self._public = public

    def guard(self, app: ASGIApp) -> ASGIApp:
        served = _cors(
            app,
            allow_origins=self.listed,
            allow_credentials=not self._public,
            expose_headers=_EXPOSED,
        )
        # Any page may read that it is refused, or its browser would report only a failed fetch.
        refused = _cors(_refuse, allow_origin_regex=".*", allow_credentials=True, max_age=0)

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            is_refused = scope["type"] == "http" and not self._allows(Request(scope))
            await (refused if is_refused else served)(scope, receive, send)

        return guarded

    def _allows(self, request: Request) -> bool:
        origin = request.headers.get("origin")
        if origin in self.listed:
            return True
        # Unlike Host, no proxy rewrites this header. Browsers omit it on plain HTTP.
        if site := request.headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        if origin is None:
            return not (self._public and request.method == "POST")
        return origin.partition("://")[2] == request.headers.get("host")


async def _refuse(scope: Scope, receive: Receive, send: Send) -> None:
    message = "This server takes requests only from its own pages and listed origins."
    if _ORIGIN.fullmatch(origin := Request(scope).headers.get("origin", "")):
        message = f"The site {origin} is not allowed. Add it to the gateway's `origins`."
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    response = RefusedError(403, Code.ORIGIN_FORBIDDEN, message, headers).response()
    await response(scope, receive, send)


def _normalized(origin: str) -> str:
    """As a browser writes it in the Origin header."""
    if not _ORIGIN.fullmatch(plain := origin.lower().removesuffix("/")):
        raise ConfigError(f"{origin!r} is not an origin; write it like https://example.com.")
    return _DEFAULT_PORT.sub(r"\1\2", plain)
