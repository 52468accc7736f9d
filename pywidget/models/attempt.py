"""One request to a provider, and the events of its reply."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

from ..errors import AgentError, Code, protocol_error
from ..limits import MAX_ERROR_CHARACTERS, MAX_MESSAGE_CHARACTERS
from ..ports import ModelStream
from ..protocol.http import HttpResponse, Transport
from ..protocol.json_codec import loads
from ..protocol.stream import BlockStart, ModelEvent
from .dialect import Dialect, Reader
from .provider import Provider
from .quirks import Quirks
from .refusal import Refusal
from .sse import SseParser

_KEEP_ALIVES = ("ping", "keep-alive", "keepalive", "null")

Run = Callable[[Callable[[], Any]], Awaitable[Any]]
"""Does the work whose time grows with the request's size. A server does it on another thread."""


async def run_here(work: Callable[[], Any]) -> Any:
    return work()


async def attempt(dialect: Dialect, transport: Transport, run: Run) -> ModelStream:
    """Raises `Refusal` for whatever the provider itself reports."""
    _check_key(dialect.provider)
    provider, quirks, reader = dialect.provider, dialect.quirks, dialect.reader()
    response = None
    # Held back until something is written in them, so that a failure can still be retried.
    starts: list[ModelEvent] = []
    try:
        async with (
            transport.send(await run(dialect.http_request)) as response,
            aclosing(_frames(response)) as frames,
        ):
            # It holds the request, which the caller may want freed while the reply goes on.
            del dialect
            if not response.ok:
                body = await response.text(MAX_ERROR_CHARACTERS)
                raise Refusal.of_response(response.status, body, response.headers)
            async for data in frames:
                if data.strip() == "[DONE]":
                    reader.complete |= reader.may_give_no_reason
                    break
                if data.strip() in _KEEP_ALIVES:
                    continue
                for event in _read(provider, reader, data):
                    starts.append(event)
                    while starts and not isinstance(event, BlockStart):
                        yield starts.pop(0)
                if reader.finished:
                    break
    except AgentError as error:
        if error.code == Code.NETWORK_ERROR and response is None:
            raise _unreachable(provider, quirks, error) from error
        raise
    if not reader.complete:
        raise protocol_error(
            f"{provider.host} did not stream a complete reply. If this keeps happening, "
            f"check that the URL is that of an API of the kind {quirks.api!r}."
        )
    for event in starts:
        yield event
    for event in reader.end():
        yield event


def _read(provider: Provider, reader: Reader, data: str) -> list[ModelEvent]:
    try:
        chunk = loads(data)
        if failure := reader.failure_in(chunk):
            raise Refusal(failure)
        return reader.feed(chunk)
    except (ValueError, TypeError, AttributeError, LookupError) as cause:
        start = provider.without_key(data)[:200]
        raise protocol_error(f"{provider.host} sent a malformed chunk: {start}") from cause


def _check_key(provider: Provider) -> None:
    """A browser refuses to send such a header, in words that suggest the network."""
    odd = [each for each in provider.api_key or "" if not " " <= each <= "~"]
    if odd:
        problem = (
            f"The API key has the character {odd[0]!r}, which no key has. Copy it again, whole."
        )
        raise AgentError(Code.API_KEY_REQUIRED, problem)


def _unreachable(provider: Provider, quirks: Quirks, cause: AgentError) -> AgentError:
    # A refusal that lacks CORS headers looks to a page like no answer at all.
    if provider.in_browser and quirks.needs_key and not provider.api_key:
        return AgentError(Code.API_KEY_REQUIRED, f"{provider.host} needs an API key.")
    cors = ", and that it allows this page's origin (CORS)" if provider.in_browser else ""
    return AgentError(
        Code.NETWORK_ERROR,
        f"{provider.host} could not be reached. Check the URL, and that the server is running"
        f"{cors}. ({cause})",
    )


async def _frames(response: HttpResponse) -> AsyncGenerator[str, None]:
    """Some servers ignore `stream`, or report an error, with one JSON object and status 200."""
    parser, size = SseParser(), 0
    whole: list[str] | None = None
    async for chunk in response.chunks:
        if not size and chunk.lstrip().startswith("{"):
            whole = []
        size += len(chunk) if size else len(chunk.lstrip())
        if whole is None:
            for data in parser.feed(chunk):
                yield data
        elif size > MAX_MESSAGE_CHARACTERS:
            raise protocol_error(
                f"The reply passed the limit of {MAX_MESSAGE_CHARACTERS} characters."
            )
        else:
            whole.append(chunk)
    for data in parser.end() if whole is None else ["".join(whole).lstrip()]:
        yield data
