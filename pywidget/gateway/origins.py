"""Which pages may call the gateway. This is what keeps other sites from using a login cookie."""

import re
from collections.abc import Iterable

from starlette.requests import Request

from ..errors import Code, ConfigError
from .refusal import RefusedError

_ORIGIN = re.compile(r"https?://(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:[0-9]+)?")
_DEFAULT_PORT = re.compile(r"^(https:.*):443$|^(http:.*):80$")


class Origins:
    def __init__(self, listed: Iterable[str], *, pages_only: bool) -> None:
        """`pages_only` also refuses a POST that names no origin, which no browser sends."""
        self.listed = frozenset(map(_as_browsers_write_it, listed))
        self._pages_only = pages_only

    def check(self, request: Request) -> None:
        if not self._allows(request):
            message = "This server takes requests only from its own pages and listed origins."
            raise RefusedError(403, Code.ORIGIN_FORBIDDEN, message)

    def _allows(self, request: Request) -> bool:
        origin = request.headers.get("origin")
        if origin in self.listed:
            return True
        # This stays true behind a proxy that rewrites Host, but plain HTTP pages do not get it.
        if site := request.headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        if origin is None:
            return not (self._pages_only and request.method == "POST")
        return origin.partition("://")[2] == request.headers.get("host")


def _as_browsers_write_it(origin: str) -> str:
    if not _ORIGIN.fullmatch(plain := origin.lower().removesuffix("/")):
        raise ConfigError(f"{origin!r} is not an origin; write it like https://example.com.")
    return _DEFAULT_PORT.sub(r"\1\2", plain)
