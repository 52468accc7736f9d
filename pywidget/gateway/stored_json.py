"""Turns stored entries into a context of revision A, and such a context into entries."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from typing import Any

from ..conversation.branch import Branch
from ..conversation.entries import Call, Entry, Rated, Summary
from ..conversation.importing import import_context
from ..conversation.record import Record
from ..errors import Code
from ..protocol.json_codec import MAX_JSON_VALUES, decoder_for, dumps, members, read, reader
from ..protocol.messages import Context
from .refusal import RefusedError

JSON_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)

_SLICE_CHARACTERS = 2**20
# With escapes in place of UTF-8, some characters would take six times the room.
_ENCODER = json.JSONEncoder(default=members, separators=(",", ":"), ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class EntryRow:
    key: str
    version: int
    json: bytes


@dataclass(slots=True)
class StoredRecord:
    """Each part is JSON."""

    tip: bytes
    entries: list[bytes]
    context: bytes
    """Empty unless the last write was a PUT of revision A."""

    def as_context(self) -> bytes:
        if self.context:
            return self.context
        record = self._parsed()
        return to_json(Branch(record).end_at(record.tip).context)

    def take_context_as_entries(self) -> tuple[list[EntryRow], bytes]:
        """Gives the entries that the context adds or revises, and its tip. Each form of the
        context is let go as soon as the next is made, since one can take 256 MB."""
        text, self.context = self.context.decode(), b""
        context = read(Context, decoder_for(text).decode(text))
        del text
        entries, tip = import_context(self._parsed(), context)
        rows = [EntryRow(entry_key(entry), entry.version, to_json(entry)) for entry in entries]
        return rows, to_json(tip)

    def _parsed(self) -> Record:
        # Each save is within this limit, but many together could take gigabytes once parsed.
        if sum(map(_count_values, self.entries)) > MAX_JSON_VALUES:
            message = f"This conversation has more than {MAX_JSON_VALUES} values. Start a new one."
            raise RefusedError(413, Code.REQUEST_TOO_LARGE, message)
        values = (decoder_for(text).decode(text) for text in map(bytes.decode, self.entries))
        return Record(map(reader(Entry), values), json.loads(self.tip))


def entry_key(entry: Entry) -> str:
    """Tells entries apart as a `Record` does, where a call or a summary can share its id with an
    entry of the tree, and a summary belongs to its parent."""
    if isinstance(entry, Summary):
        return row_key(entry.id, entry.type, entry.parent)
    return row_key(entry.id, entry.type) if isinstance(entry, Call | Rated) else row_key(entry.id)


def row_key(*names: str | None) -> str:
    """A client's id can be too long for an index, or hold characters that a database refuses."""
    return sha256(dumps(names).encode()).hexdigest()[:32]


def to_json(value: Any) -> bytes:
    return _utf8(
        piece for text in _ENCODER.iterencode(value) for piece in _slices(text, 0, len(text))
    )


def utf8_between(text: str, start: int, end: int) -> bytes:
    return _utf8(_slices(text, start, end))


def _count_values(text: bytes) -> int:
    bare = JSON_STRING.sub(b"", text)
    return sum(map(bare.count, b",[{"))


def _slices(text: str, start: int, end: int) -> Iterable[str]:
    """Encoding a long text at once would set aside four bytes for each of its characters."""
    starts = range(start, end, _SLICE_CHARACTERS)
    return (text[at : min(at + _SLICE_CHARACTERS, end)] for at in starts)


def _utf8(pieces: Iterable[str]) -> bytes:
    encoded = BytesIO()
    for piece in pieces:
        # Half a surrogate pair has no UTF-8, and this writes it as JSON's own escape.
        encoded.write(piece.encode(errors="backslashreplace"))
    return encoded.getvalue()
