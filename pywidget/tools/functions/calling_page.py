"""What a running tool can ask of the page that called it."""

import json as jsonlib
from asyncio import CancelledError
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import unquote, urlencode, urlsplit

from ...errors import AgentError, Code, ToolError
from ...protocol.http import HttpResponse
from ..definition import Attachment, ToolProgress
from .results import as_plain

_MAX_PROGRESS_CHARACTERS = 200
_MAX_QUOTED_CHARACTERS = 500
_MAX_RESPONSE_LENGTH = 20_000_000
_READING_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, str]
    body: str | bytes | None
    wants_bytes: bool = False
    """Whether the response is to have `content` in place of `text`."""

    def json(self) -> Any:
        return jsonlib.loads(self.body or "")


@dataclass(frozen=True, slots=True)
class Response:
    text: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name."""
    content: bytes = field(default=b"", repr=False)

    def json(self) -> Any:
        return jsonlib.loads(self.content or self.text)


async def read_response(request: Request, response: HttpResponse) -> Response:
    """For a `Page` that has a transport."""
    text = "" if request.wants_bytes else await response.text(_MAX_RESPONSE_LENGTH)
    content = await response.content(_MAX_RESPONSE_LENGTH) if request.wants_bytes else b""
    if len(text or content) > _MAX_RESPONSE_LENGTH:
        answered = f"{request.method} {request.url} answered {response.status}"
        unit = "characters" if text else "bytes"
        raise ToolError(f"{answered}, with more than {_MAX_RESPONSE_LENGTH} {unit}.")
    return Response(text, response.status, response.headers, content)


class SiteError(ToolError):
    """The site answered with an error status. Unless the tool catches it, the model is told."""

    def __init__(self, request: Request, response: Response) -> None:
        said = response.text[:_MAX_QUOTED_CHARACTERS]
        super().__init__(f"{request.method} {request.url} answered {response.status}. {said}")
        self.response = response


class NoAnswerError(ToolError):
    """The request may have reached the site, but its answer did not come back."""


class Page(Protocol):
    @property
    def has_card(self) -> bool: ...

    async def send(self, request: Request) -> Response:
        """Raises NoAnswerError, or another ToolError if it is known what became of it."""

    def report(self, progress: ToolProgress) -> None: ...

    def show(self, attachments: tuple[Attachment, ...]) -> None: ...


@dataclass(slots=True)
class Traffic:
    """What became of the requests of one call."""

    unanswered: list[tuple[Request, str]] = field(default_factory=list)
    """With what came instead."""
    writes: list[Request] = field(default_factory=list)
    """Those that the site has not refused."""

    def check(self, failure: Exception | None) -> None:
        """Raises if the way in which a writing tool ended could make the model write again."""
        # Even if the tool has caught the error: its "that failed" would be a guess.
        for request, problem in self.unanswered:
            if failure or request.method not in _READING_METHODS:
                said = f"The site did not answer {request.method} {request.url}. {problem}"
                raise AgentError(Code.TOOL_OUTCOME_UNKNOWN, said)
        if not (failure and self.writes):
            return
        sent = f"The site had already been sent {self.writes[-1].method} {self.writes[-1].url}."
        if isinstance(failure, SiteError):
            raise ToolError(f"{failure} {sent}") from failure
        if not isinstance(failure, ToolError):
            said = f"The tool failed with {failure!r}. {sent}"
            raise AgentError(Code.TOOL_OUTCOME_UNKNOWN, said) from failure


current_page: ContextVar[Page | None] = ContextVar("page", default=None)
_traffic: ContextVar[Traffic | None] = ContextVar("traffic", default=None)


@contextmanager
def watching_traffic() -> Iterator[Traffic]:
    token = _traffic.set(traffic := Traffic())
    try:
        yield traffic
    finally:
        _traffic.reset(token)


@contextmanager
def called_by(page: Page) -> Iterator[None]:
    token = current_page.set(page)
    try:
        yield
    finally:
        current_page.reset(token)


async def fetch(
    url: str,
    *,
    method: str = "GET",
    params: Mapping[str, Any] | None = None,
    json: Any = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    """Call the site's own API as the visitor. Raises SiteError on a status outside 200 to 299."""
    parts = urlsplit(url)
    # An argument that is put into a path must not be able to climb out of it.
    if ".." in unquote(parts.path).replace("\\", "/").rstrip().split("/"):
        raise ToolError(f"{url} was not requested, because its path has a `..` in it.")
    given = {name: value for name, value in as_plain(params or {}).items() if value is not None}
    query = "&".join(filter(None, [parts.query, urlencode(given, doseq=True)]))
    body = None if json is None else jsonlib.dumps(as_plain(json))
    sent = {} if body is None else {"content-type": "application/json"}
    sent |= {name.lower(): value for name, value in (headers or {}).items()}
    return await send(Request(method.upper(), parts._replace(query=query).geturl(), sent, body))


async def send(request: Request) -> Response:
    """Sends it through the calling page, and notes in the call's `Traffic` what became of it."""
    if not (page := current_page.get()):
        raise ToolError("This tool calls the site's API, which it can do only from a page.")
    traffic = _traffic.get() or Traffic()
    if writes := request.method not in _READING_METHODS:
        # Before the answer, since the tool can fail while this request is under way.
        traffic.writes.append(request)
    try:
        return await _answer(page, request, traffic.unanswered)
    except ToolError:
        if writes:
            traffic.writes.remove(request)
        raise


async def _answer(page: Page, request: Request, unanswered: list[tuple[Request, str]]) -> Response:
    try:
        response = await page.send(request)
    except NoAnswerError as error:
        unanswered.append((request, str(error)))
        raise
    except CancelledError:
        unanswered.append((request, "The tool stopped waiting for it."))
        raise
    if 200 <= response.status < 300:
        # A tool that has tried again knows the outcome.
        unanswered[:] = [each for each in unanswered if each[0] != request]
        return response
    if not _is_sites_own(response):
        unanswered.append((request, f"The status was {response.status}."))
    raise SiteError(request, response)


def _is_sites_own(response: Response) -> bool:
    """A proxy, a CDN or a server that is restarting answers for a site that may have done the
    work. Some do so in JSON, but then with a status of their own."""
    if response.status < 500:
        return True
    if response.status in (502, 503, 504) or response.status >= 520:
        return False
    try:
        return isinstance(response.json(), dict | list)
    except ValueError:
        return False


def progress(text: str, fraction: float | None = None) -> None:
    """Say on the tool's card what it is doing, and how much is done, from 0 to 1."""
    if page := current_page.get():
        done = None if fraction is None else min(1.0, max(0.0, float(fraction)))
        page.report(ToolProgress(str(text)[:_MAX_PROGRESS_CHARACTERS], done))
