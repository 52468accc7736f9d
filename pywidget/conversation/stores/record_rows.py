"""A record's entries and blobs as rows.

[*prefix, "entry", conversation id, entry id]    an entry as JSON
[*prefix, "blob", conversation id, blob id]      bytes
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import AgentError, Code
from ...protocol.json_codec import ShapeError, dumps, reader
from ..entries import Entry
from .ports import Key, Rows

FORMAT = "v2"
"""Begins each key. The database's own version stays 1, because raising it would lock out every
older build on the same origin, and each of its tabs that is still open."""


@dataclass(frozen=True, slots=True)
class RecordRows:
    rows: Rows
    prefix: Key

    def entries_key(self, conversation_id: str) -> Key:
        return *self.prefix, "entry", conversation_id

    def keys(self, conversation_id: str) -> tuple[Key, Key]:
        return self.entries_key(conversation_id), (*self.prefix, "blob", conversation_id)

    def as_rows(self, conversation_id: str, entries: Iterable[Entry]) -> list[tuple[Key, str]]:
        return [((*self.entries_key(conversation_id), each.id), dumps(each)) for each in entries]

    def blob_key(self, conversation_id: str, blob_id: str) -> Key:
        return *self.prefix, "blob", conversation_id, blob_id

    async def read_blob(self, conversation_id: str, blob_id: str) -> bytes | None:
        [found] = await self.rows.read(self.blob_key(conversation_id, blob_id))
        return found[0] if found else None


def read_entries(texts: list[str]) -> tuple[Entry, ...]:
    try:
        entries: tuple[Entry, ...] = reader(tuple[Entry, ...])(json.loads(f"[{','.join(texts)}]"))
    except ShapeError as error:
        problem = f"This conversation was stored by a newer version of this page: {error}."
        raise AgentError(Code.INVALID_STATE, problem) from error
    return entries
