"""Requests to an /ai endpoint, with its rules for errors and retries."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from json import JSONDecodeError
from typing import Any, TypeVar

from ...errors import AgentError, Code
from ...limits import MAX_ERROR_CHARACTERS, MAX_MESSAGE_CHARACTERS
from ..http import HttpRequest, HttpResponse, Transport
from ..json_codec import MAX_JSON_VALUES, ShapeError, dumps, loads, read
from ..silence import SilenceLimit

T = TypeVar("T")

USER_HEADER = "X-Agent-User"
"""An opaque tag for the logged-in user, which the gateway sends and a controller repeats."""
ACCOUNT_HEADER = "X-Agent-Account"
"""Comes with the tag. Unlike the tag, it stays the same when the gateway gets a new database."""
USER_ROUTE = "/user"
"""Answers with only those two headers. It is asked only of a server that has sent a tag."""
RESULTS_HEADER = "X-Agent-Tool-Results"
"""Sent with the list of tools by a server from which a call's lost answer can be fetched."""
ATTACHMENTS = "attachments"
"""In that header, it says that a call may have this key, to be answered with a tool stream."""
WORDS = "words"
"""In that header, it says that `/tools/words` has the question for some tools' approval."""
FEEDBACK = "feedback"
"""In that header, it says that `/feedback` takes visitors' ratings."""
RECORD_HEADER = "X-Agent-Record"
"""Sent as `1` with `/conversations` by a server that stores whole records, under `/records`."""
MORE_HEADER = "X-Agent-More"
"""Sent as `1` by such a server with a list that it has cut. `GET /records` has the whole list."""

# By URL, because the worker makes a new `Endpoint` for each request.
_results_headers: dict[str, str] = {}
_keeps_records: dict[str, bool] = {}

_CODES_BY_STATUS = {
    401: Code.AUTH_REQUIRED,
    403: Code.AUTH_REQUIRED,
    413: Code.REQUEST_TOO_LARGE,
}
_NO_SUCH_ROUTE = (404, 405, 501)
_CONVERSATION_CODES = {404: Code.CONVERSATION_NOT_FOUND, 409: Code.CONVERSATION_CONFLICT}
# Routes that only later revisions of the protocol have, and a key of each one's response.
_LATER_ROUTES = {"/model/config": "contextWindowTokens", "/model/targets": "targets"}


def later_revision() -> AgentError:
    return AgentError(
        Code.UNSUPPORTED_SERVER,
        "This server speaks a later revision of the PatchBridge Agent protocol. "
        "pywidget speaks the first one, in which a context has `modelState`.",
    )


def expect(kind: type[T], value: Any, what: str) -> T:
    """Keeps a response of the wrong shape out of the state."""
    try:
        return read(kind, value)
    except ShapeError as error:
        raise AgentError(Code.INVALID_STATE, f"{what} is malformed: {error}.") from error


class Endpoint:
    def __init__(self, url: str, transport: Transport) -> None:
        self.url = url.rstrip("/")
        self._transport = transport
        self.has_answered = False
        self.has_cut_list = False
        """Whether the server said so of its latest list of conversations."""
        self.named_account: str | None = None
        """The first that the server has named. It refuses this page's requests for any other."""

    @property
    def keeps_results(self) -> bool:
        return bool(_results_headers.get(self.url))

    @property
    def carries_attachments(self) -> bool:
        return ATTACHMENTS in _results_headers.get(self.url, "")

    @property
    def has_words(self) -> bool:
        return WORDS in _results_headers.get(self.url, "")

    @property
    def keeps_records(self) -> bool | None:
        """None until the server has listed conversations or created one."""
        return _keeps_records.get(self.url)

    async def offers(self, extension: str) -> bool:
        """Asks the server, unless it has already listed its tools."""
        if self.url not in _results_headers:
            await self.json("GET", "/tools")
        return extension in _results_headers[self.url]

    async def account(self, *, has_logins: bool) -> str | None:
        """Names the logged-in user. None means that the server tells no users apart."""
        # A route of the protocol, unless the server is known to be a gateway.
        route = USER_ROUTE if has_logins else "/tools"
        async with self._transport.send(HttpRequest("GET", self.url + route, {}, None)) as r:
            account = r.headers.get(ACCOUNT_HEADER.lower()) or r.headers.get(USER_HEADER.lower())
            # With 409, it names someone other than the controller's user.
            if (account and r.status != 409) or r.ok or r.status in _NO_SUCH_ROUTE:
                return account
            error = _failure("GET", route, r.status, await _error_body(r))
        error.retryable = not error.locks_out
        raise error

    async def json(
        self,
        method: str,
        route: str,
        body: Any = None,
        *,
        max_characters: int = MAX_MESSAGE_CHARACTERS,
        max_values: int = MAX_JSON_VALUES,
    ) -> Any:
        request = partial(self._json, method, route, body, max_characters, max_values)
        return await _retrying_get(method, request)

    async def upload(self, route: str, data: bytes) -> None:
        async with self.open("PUT", route, data) as response:
            # Closing a response before its end would also close the connection.
            await response.text(MAX_ERROR_CHARACTERS)

    async def download(self, route: str, max_bytes: int) -> bytes:
        async def get() -> bytes:
            async with self.open("GET", route, wants_bytes=True) as response:
                return await response.content(max_bytes)

        if len(data := await _retrying_get("GET", get)) > max_bytes:
            message = f"GET {self.url}{route} answered with more than {max_bytes} bytes."
            raise AgentError(Code.INVALID_STATE, message)
        return data

    @asynccontextmanager
    async def open(
        self,
        method: str,
        route: str,
        body: Any = None,
        accept: str | None = None,
        *,
        wants_bytes: bool = False,
        silence_seconds: float | None = None,
    ) -> AsyncIterator[HttpResponse]:
        """A body of `bytes` is sent as it is, and any other as JSON."""
        headers = {}
        if isinstance(body, bytes):
            headers["Content-Type"] = "application/octet-stream"
        elif body is not None:
            headers["Content-Type"], body = "application/json", dumps(body)
        headers |= {"Accept": accept} if accept else {}
        request = HttpRequest(method, self.url + route, headers, body, wants_bytes)
        transport = self._transport
        transport = SilenceLimit(transport, silence_seconds) if silence_seconds else transport
        async with transport.send(request) as r:
            if r.ok:
                self.has_answered = True
                self.named_account = self.named_account or r.headers.get(ACCOUNT_HEADER.lower())
                if route == "/tools":
                    _results_headers[self.url] = r.headers.get(RESULTS_HEADER.lower(), "")
                elif route == "/conversations":
                    _keeps_records[self.url] = r.headers.get(RECORD_HEADER.lower()) == "1"
                    if method == "GET":
                        self.has_cut_list = r.headers.get(MORE_HEADER.lower()) == "1"
                yield r
                return
            error = _failure(method, route, r.status, await _error_body(r))
        if r.status == 400 and method != "GET" and await self._is_later_revision():
            raise later_revision() from error
        raise error

    async def _json(
        self, method: str, route: str, body: Any, max_characters: int, max_values: int
    ) -> Any:
        async with self.open(method, route, body) as response:
            text = await response.text(max_characters)
        if method == "DELETE":
            return None
        try:
            if len(text) > max_characters:
                raise ValueError(f"it passed the limit of {max_characters} characters")
            return loads(text, max_values=max_values)
        except ValueError as error:
            problem = (
                "did not answer with JSON. Is that an /ai endpoint?"
                if isinstance(error, JSONDecodeError)
                else f"gave an answer that cannot be read: {error}."
            )
            raise AgentError(Code.INVALID_STATE, f"{method} {self.url}{route} {problem}") from error

    async def _is_later_revision(self) -> bool:
        for route, key in _LATER_ROUTES.items():
            with suppress(AgentError, TypeError):
                if key in await self.json("GET", route):
                    return True
        return False


async def _retrying_get(method: str, request: Callable[[], Awaitable[T]]) -> T:
    try:
        return await request()
    except AgentError as error:
        # Chromium can reuse a connection that an aborted stream left dead.
        if method == "GET" and error.connection_failed:
            return await request()
        raise


async def _error_body(response: HttpResponse) -> dict[str, Any]:
    """The error envelope's contents. Proxies and crashed servers send none."""
    with suppress(AgentError, ValueError, TypeError, KeyError):
        envelope = dict(loads(await response.text(MAX_ERROR_CHARACTERS))["error"])
        return {key: value for key, value in envelope.items() if type(value) is str}
    return {}


def _failure(method: str, route: str, status: int, envelope: dict[str, str]) -> AgentError:
    if route.startswith(("/conversations/", "/records/")) and status in _CONVERSATION_CODES:
        fitting = _CONVERSATION_CODES[status]
    elif status in _CODES_BY_STATUS:
        fitting = _CODES_BY_STATUS[status]
    elif route.startswith(("/conversations", "/records")):
        fitting = Code.CONVERSATION_FAILED
    elif route == "/feedback":
        fitting = Code.SERVER_FAILED
    else:
        fitting = Code.TOOL_FAILED if route.startswith("/tools") else Code.MODEL_FAILED
    # Views offer a way out of a request that is too large, whatever the server calls it.
    code = fitting if status == 413 else envelope.get("code", fitting)
    message = envelope.get("message", f"The server answered {method} {route} with status {status}.")
    return AgentError(code, message, status=status)
