"""Parses the bodies of requests, and refuses whatever the wire does not allow."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, TypeVar

from .. import utf16
from ..conversation.changes import Change
from ..conversation.entries import Entry, Rated
from ..errors import Code
from ..limits import MAX_MESSAGE_CHARACTERS, MAX_TITLE_LENGTH
from ..protocol.json_codec import JsonObject, Rule, ShapeError, Text, decoder_for, loads, read
from ..protocol.messages import Context, Message
from ..protocol.stream import ModelRequest
from .cost import image_data, input_tokens
from .refusal import RefusedError, invalid
from .stored_json import EntryRow, entry_key, to_json, utf8_between

T = TypeVar("T")

_MAX_PROBLEM_CHARACTERS = 300
# Parts of the provider's request are built on the event loop, where more would hold up others.
_MAX_BLOCKS = 20_000
_KEY = re.compile(r'\s*[{,]\s*("[^"]*")\s*:\s*')
_ITEM = re.compile(r"\s*[\[,]\s*+(?!\])")
_SHORT_TITLE = Rule(
    lambda title: utf16.length(title) <= MAX_TITLE_LENGTH,
    f"must be at most {MAX_TITLE_LENGTH} characters",
)

Title = Annotated[str, _SHORT_TITLE]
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


@dataclass(frozen=True, slots=True)
class ChangeRows:
    """A change as it is stored. Its entries are as the client wrote them."""

    entries: list[EntryRow]
    tip: bytes | None
    title: str | None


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
    # An image costs the same tokens at any size, so a client could hide free text in one.
    if not all(data.isascii() and "\x7f" not in data for data in images):
        raise invalid("An image has characters that belong neither in base64 nor in a URL.")
    if size - sum(map(len, images)) > MAX_MESSAGE_CHARACTERS:
        raise _too_large(f"{MAX_MESSAGE_CHARACTERS} bytes besides images")
    return parsed, input_tokens(parsed.request)


def parse_save(body: bytearray) -> Save:
    parsed = _read(SaveBody, text := _take_text(body))
    revision, title = parsed.revision, parsed.title
    del parsed
    return Save(revision, title, utf8_between(text, *_span_of("context", text)))


def parse_change(body: bytearray) -> ChangeRows:
    change = _read(Change, text := _take_text(body))
    if change.title and not _SHORT_TITLE.holds(change.title):
        raise _malformed(f"title {_SHORT_TITLE.problem}")
    for place, problem in enumerate(map(_problem_with, change.entries)):
        if problem:
            raise _malformed(f"entries[{place}] {problem}")
    tip, title = to_json(change.tip) if change.tip else None, change.title
    names = [(entry_key(entry), entry.version) for entry in change.entries]
    # Finding the entries in the text parses them again, and there is no memory for two copies.
    del change
    spans = _item_spans(text, _span_of("entries", text)[0])
    texts = (utf8_between(text, *span) for span in spans)
    rows = [EntryRow(*name, each) for name, each in zip(names, texts, strict=True)]
    return ChangeRows(rows, tip, title)


def _problem_with(entry: Entry) -> str | None:
    """Finds what has the right types, and still could not be stored or made into a message."""
    if max(entry.at, entry.version) >= 2**53:
        return "has an `at` or a `version` that is not below 2^53"
    try:
        _ = isinstance(entry, Rated) or entry.message
    except ShapeError as error:
        return error.problem
    return None


def _take_text(body: bytearray) -> str:
    """Empties the body, to free its memory. No body at all counts as an empty object."""
    try:
        if _has_long_wide_string(body):
            message = f"This server takes at most {MAX_MESSAGE_CHARACTERS} bytes in one text."
            raise RefusedError(413, Code.REQUEST_TOO_LARGE, message)
        return body.decode() or "{}"
    except ValueError as error:
        problem = str(error)
    finally:
        body.clear()
    raise _malformed(problem)


def _has_long_wide_string(body: bytearray) -> bool:
    """Python's parser copies a string each time that it meets a wider character, which for one
    long string can take twelve times the body's size. An image is ASCII, so it can be longer."""
    if len(body) <= MAX_MESSAGE_CHARACTERS or (body.isascii() and b"\\u" not in body):
        return False
    plain = body.replace(b"\\\\", b"..").replace(b'\\"', b"..")
    start = 0
    while start + MAX_MESSAGE_CHARACTERS < len(plain):
        if (end := plain.rfind(b'"', start + 1, start + MAX_MESSAGE_CHARACTERS)) < 0:
            end = plain.find(b'"', start + 1) % (len(plain) + 1)
            if not (string := plain[start:end]).isascii() or b"\\u" in string:
                return True
        start = end
    return False


def _read(kind: type[T], text: str) -> T:
    try:
        return read(kind, loads(text), exact=True)
    except ValueError as error:
        problem = str(error)
    # Not raised from the error, which holds the whole text.
    raise _malformed(problem)


def _span_of(name: str, text: str) -> tuple[int, int]:
    """Where a member's value is, in an object that has been read, and so has only known keys."""
    decoder, spans, end = decoder_for(text), {}, 0
    while key := _KEY.match(text, end):
        end = decoder.raw_decode(text, key.end())[1]
        spans[json.loads(key[1])] = key.end(), end
    return spans[name]


def _item_spans(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Where each item is, in the valid array that begins at `start`."""
    decoder, end = decoder_for(text), start
    while item := _ITEM.match(text, end):
        end = decoder.raw_decode(text, item.end())[1]
        yield item.end(), end


def _malformed(problem: str) -> RefusedError:
    return invalid(f"The request is malformed: {problem[:_MAX_PROBLEM_CHARACTERS]}.")


def _too_large(limit: str) -> RefusedError:
    message = f"This server passes at most {limit} to the model in one request."
    return RefusedError(413, Code.REQUEST_TOO_LARGE, message)


def _check_ids(messages: tuple[Message, ...]) -> None:
    for message_id, uses in Counter(message.id for message in messages).most_common(1):
        if uses > 1:
            raise ShapeError(f"uses the message id {message_id!r} more than once")
