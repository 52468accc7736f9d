"""The bodies of requests, read to the letter of the wire."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from typing import Annotated, TypeVar

from .. import utf16
from ..errors import Code
from ..limits import MAX_MESSAGE_CHARACTERS
from ..protocol.json_codec import JsonObject, Rule, ShapeError, Text, loads, read
from ..protocol.messages import Context, Message
from ..protocol.stream import ModelRequest
from .cost import image_data, input_tokens
from .refusal import RefusedError, invalid

T = TypeVar("T")

_MAX_PROBLEM_CHARACTERS = 300
# The provider's request is built on the event loop, where more would hold up other users.
_MAX_BLOCKS = 20_000
_SLICE_CHARACTERS = 2**20
_KEY = re.compile(r'\s*[{,]\s*("[^"]*")\s*:\s*')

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
    attachments: bool = False
    """Whether the client has a card on which to show a table, an image or a file."""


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


@dataclass(frozen=True, slots=True)
class Save:
    revision: int
    title: str | None
    context: bytes
    """As the client wrote it. Written again, some characters would take six times the room."""


def parse(kind: type[T], body: bytearray) -> T:
    return _read(kind, _take_text(body))


def parse_stream(max_images: int, body: bytearray) -> tuple[StreamBody, int]:
    """With an estimate of the request's tokens."""
    size, parsed = len(body), parse(StreamBody, body)
    if sum(len(message.blocks) for message in parsed.request.messages) > _MAX_BLOCKS:
        raise _too_large(f"{_MAX_BLOCKS} blocks")
    images = image_data(parsed.request)
    if len(images) > max_images:
        raise _too_large(f"{max_images} images")
    # Images count the same at any size, so they must not be a place for other text.
    if not all(data.isascii() and "\x7f" not in data for data in images):
        raise invalid("An image has characters that belong neither in base64 nor in a URL.")
    if size - sum(map(len, images)) > MAX_MESSAGE_CHARACTERS:
        raise _too_large(f"{MAX_MESSAGE_CHARACTERS} bytes besides images")
    return parsed, input_tokens(parsed.request)


def parse_save(body: bytearray) -> Save:
    parsed = _read(SaveBody, text := _take_text(body))
    revision, title = parsed.revision, parsed.title
    del parsed
    start, end = _span_of("context", text)
    context = BytesIO()
    for at in range(start, end, _SLICE_CHARACTERS):
        context.write(text[at : min(at + _SLICE_CHARACTERS, end)].encode())
    return Save(revision, title, context.getvalue())


def _take_text(body: bytearray) -> str:
    """Empties the body, to free its memory. No body at all counts as an empty object."""
    try:
        return body.decode() or "{}"
    except ValueError as error:
        problem = str(error)
    finally:
        body.clear()
    raise _malformed(problem)


def _read(kind: type[T], text: str) -> T:
    try:
        return read(kind, loads(text), exact=True)
    except ValueError as error:
        problem = str(error)
    # Not raised from the error, which holds the whole text.
    raise _malformed(problem)


def _span_of(name: str, text: str) -> tuple[int, int]:
    """Where a member's value is, in an object that has been read, and so has only known keys."""
    decoder, spans, end = json.JSONDecoder(), {}, 0
    while key := _KEY.match(text, end):
        end = decoder.raw_decode(text, key.end())[1]
        spans[json.loads(key[1])] = key.end(), end
    return spans[name]


def _malformed(problem: str) -> RefusedError:
    return invalid(f"The request is malformed: {problem[:_MAX_PROBLEM_CHARACTERS]}.")


def _too_large(limit: str) -> RefusedError:
    message = f"This server passes at most {limit} to the model in one request."
    return RefusedError(413, Code.REQUEST_TOO_LARGE, message)


def _check_ids(messages: tuple[Message, ...]) -> None:
    for message_id, uses in Counter(message.id for message in messages).most_common(1):
        if uses > 1:
            raise ShapeError(f"uses the message id {message_id!r} more than once")
