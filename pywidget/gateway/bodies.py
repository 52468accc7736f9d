"""The bodies of requests, read to the letter of the wire."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, TypeVar

from starlette.requests import Request

from .. import utf16
from ..errors import Code
from ..host.threads import in_thread
from ..messages import Context, Message
from ..shapes import JsonObject, Rule, ShapeError, Text, loads, read
from ..stream import ModelRequest
from .refusal import RefusedError, invalid

T = TypeVar("T")

_JSON = "application/json"
_MAX_PROBLEM_CHARACTERS = 300
# Checking a larger body takes long enough for other users' streams to stutter.
_INLINE_BYTES = 100_000

Title = Annotated[
    str, Rule(lambda title: utf16.length(title) <= 256, "must be at most 256 characters")
]
Revision = Annotated[int, Rule(lambda number: 0 <= number < 2**53, "must be 0 or more, below 2^53")]


@dataclass(frozen=True, slots=True)
class StreamBody:
    request: ModelRequest
    trace_id: str | None = None
    conversation_id: str | None = None

    def __post_init__(self) -> None:
        if not self.request.messages:
            raise ShapeError("has no messages")
        if self.request.max_tokens is not None and self.request.max_tokens < 1:
            raise ShapeError("has a maxTokens below 1")
        _check_ids(self.request.messages)


@dataclass(frozen=True, slots=True)
class CallBody:
    name: Text
    arguments: JsonObject
    trace_id: str | None = None
    conversation_id: str | None = None
    tool_call_id: str | None = None
    request_id: str | None = None


@dataclass(frozen=True, slots=True)
class CreateBody:
    title: Title | None = None


@dataclass(frozen=True, slots=True)
class SaveBody:
    revision: Revision
    context: Context
    title: Title | None = None

    def __post_init__(self) -> None:
        _check_ids(self.context.messages)


async def read_body(request: Request, kind: type[T], max_bytes: int) -> T:
    """No body at all counts as an empty object."""
    body = await _bytes(request, max_bytes)
    if body and request.headers.get("content-type", "").split(";")[0].strip().lower() != _JSON:
        raise RefusedError(415, Code.INVALID_ARGUMENT, f"Send {_JSON}.", {"Accept": _JSON})

    def parse() -> T:
        try:
            return read(kind, loads(body.decode() or "{}"), exact=True)
        except ValueError as error:
            problem = str(error)[:_MAX_PROBLEM_CHARACTERS]
            raise invalid(f"The request is malformed: {problem}.") from None

    return parse() if len(body) <= _INLINE_BYTES else await in_thread(parse)


async def _bytes(request: Request, max_bytes: int) -> bytearray:
    def check(size: int) -> None:
        if size > max_bytes:
            message = f"The request is larger than this server's limit of {max_bytes} bytes."
            raise RefusedError(413, Code.REQUEST_TOO_LARGE, message)

    check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check(len(body))
    return body


def _check_ids(messages: tuple[Message, ...]) -> None:
    for message_id, uses in Counter(message.id for message in messages).most_common(1):
        if uses > 1:
            raise ShapeError(f"uses the message id {message_id!r} more than once")
