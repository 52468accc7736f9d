"""The operations of [openapi] where there is no page: their requests go to `base_url`."""

import gzip
import re
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin, urlsplit

import httpx2

from ...errors import AgentError, ConfigError, ToolError
from ...protocol.http import HttpRequest
from ...protocol.json_codec import JsonObject
from ...runtime.options import check_arguments
from ...tools import Attachment, ToolCallContext, ToolProgress, ToolResult, Verdict
from ...tools.functions.calling_page import (
    NoAnswerError,
    Request,
    Response,
    called_by,
    read_response,
)
from ...tools.openapi.operation import Listing
from ...tools.openapi.response import REDIRECTED_TO
from ...tools.openapi.tools import ApiTools
from .environment import ENV_FILE, Environment
from .provider import is_http_url
from .transport import HttpTransport

_ORIGIN = "OPENAPI_ORIGIN"
_HEADER = "OPENAPI_HEADER_"
_MAX_REDIRECTS = 5


@dataclass(frozen=True, slots=True)
class Server:
    """Stands in for the page, and like it keeps requests and their login on one origin."""

    origin: str
    headers: Mapping[str, str] = field(repr=False)
    has_card = False

    async def send(self, request: Request) -> Response:
        url = self.origin + request.url
        for redirects in range(_MAX_REDIRECTS + 1):
            response = await self._send(request, url)
            if response.status not in (301, 302, 303, 307, 308):
                moved = {REDIRECTED_TO: urlsplit(url).path} if redirects else {}
                return replace(response, headers={**response.headers, **moved})
            url = urljoin(url, response.headers.get("location", ""))
            if not url.startswith(f"{self.origin}/"):
                raise NoAnswerError(f"It redirected to another site, {urlsplit(url).hostname}.")
            if response.status < 307:
                request = replace(request, method="GET", body=None)
        raise NoAnswerError(f"It redirected more than {_MAX_REDIRECTS} times.")

    async def _send(self, request: Request, url: str) -> Response:
        headers = {**request.headers, **self.headers}
        sent = HttpRequest(request.method, url, headers, request.body, request.wants_bytes)
        try:
            async with (
                aclosing(HttpTransport(https=url.startswith("https:"))) as transport,
                transport.send(sent) as response,
            ):
                return await read_response(request, response)
        except AgentError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise ToolError(f"{self.origin} cannot be reached: {error}") from error
            raise NoAnswerError(str(error)) from error

    def report(self, progress: ToolProgress) -> None:
        pass

    def show(self, attachments: tuple[Attachment, ...]) -> None:
        pass


def find_server(environment: Environment, base_url: str | None) -> Server:
    if not is_http_url(url := environment.text(_ORIGIN) or base_url or ""):
        if environment.text(_ORIGIN):
            raise ConfigError(f"{_ORIGIN} must start with https:// or http://.")
        raise ConfigError(
            "Outside a page, [openapi] needs the API's address. "
            f'Add the like of base_url = "http://localhost:8000" to it, or set {_ORIGIN}.'
        )
    parts = urlsplit(url)
    if environment.text(_ORIGIN) and (parts.path.strip("/") or "@" in parts.netloc):
        raise ConfigError(f"{_ORIGIN} takes only a scheme, a host and a port.")
    origin = f"{parts.scheme}://{parts.netloc.lower()}"
    headers = _login(environment)
    # Django wants its cookie's token in a header too, and over HTTPS the request's origin.
    if token := re.search(r"\bcsrftoken=([^;]+)", headers.get("cookie", "")):
        headers = {"x-csrftoken": token[1], "origin": origin} | headers
    return Server(origin, headers)


def _login(environment: Environment) -> dict[str, str]:
    headers = {}
    for name, value in {**environment.file, **environment.shell}.items():
        if not name.startswith(_HEADER):
            continue
        # A shell's variable follows its user into every folder, whose files name other servers.
        if name in environment.shell and _ORIGIN not in environment.shell:
            raise ConfigError(
                f"{name} is set in the shell, so set {_ORIGIN} there too, to say which server it "
                f"is for. Or move it to the project's {ENV_FILE}."
            )
        if not (value.isascii() and value.isprintable()):
            raise ConfigError(f"{name} has a line break or a character outside ASCII in it.")
        headers[name.removeprefix(_HEADER).lower().replace("_", "-")] = value
    return headers


class ServerTools(ApiTools):
    def __init__(self, listing: Listing, files: Mapping[str, bytes], server: Server) -> None:
        async def read_file(name: str) -> bytes:
            return gzip.decompress(files[name])

        async def find_attached(context: ToolCallContext, name: str) -> bytes:
            raise ToolError(f"{name} cannot be sent: no file is attached here.")

        super().__init__(listing, read_file, check_arguments, find_attached)
        self._server = server

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        with called_by(self._server):
            return await super().invoke(name, arguments, context)

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        with called_by(self._server):
            return await super().words_for(name, arguments, context)
