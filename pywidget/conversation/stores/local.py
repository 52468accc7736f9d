"""Conversations whose only home is the browser.

    ["v2", "head", id]       a `Head` as JSON; `record_rows` has the keys of the rest

Version 1 had these. They are read as they are, and replaced in the transaction of the first save:

    ["head", id]             the Conversation
    ["body", id, position]   one message
    ["body", id, "state"]    the model state
"""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import uuid4
from weakref import WeakKeyDictionary

from ...errors import AgentError, Code
from ...protocol.json_codec import dumps, read, reader
from ...protocol.messages import Context, Conversation
from ..changes import Change, Head
from ..importing import import_context
from ..record import Record
from .ports import Key, Rows
from .record_rows import FORMAT, RecordRows, read_entries

HEADS: tuple[Key, Key] = (FORMAT, "head"), ("head",)
FIRST_PARTS = FORMAT, "head", "body"
"""Every key of every store begins with one of these."""


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True, slots=True)
class _Seen:
    """A head as it was read. A write takes place only if its row still has that text."""

    head: Head
    row: tuple[Key, str]


class LocalStore:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._records = RecordRows(rows, (FORMAT,))
        self._seen: WeakKeyDictionary[Record, _Seen] = WeakKeyDictionary()
        self._created: _Seen | None = None

    async def list(self) -> tuple[Conversation, ...]:
        new, old = (json.loads(f"[{','.join(texts)}]") for texts in await self._rows.read(*HEADS))
        found = reader(tuple[Conversation, ...])([head["conversation"] for head in new] + old)
        return tuple(sorted(found, key=lambda each: each.updated_at, reverse=True))

    async def create(self, title: str | None) -> Conversation:
        conversation = Conversation(uuid4().hex, title, 0, "ACTIVE", now := timestamp(), now)
        self._created = created = _as_seen(Head(conversation, None))
        await self._rows.write([created.row])
        return conversation

    async def read(self, conversation_id: str, record: Record, *, has_unsaved: bool) -> Head:
        new_key, old_key, body_key = _keys(conversation_id)
        new, entries, old, body = await self._rows.read(
            new_key, self._records.entries_key(conversation_id), old_key, body_key
        )
        if new:
            record.merge(read_entries(entries))
            seen = _Seen(read(Head, json.loads(new[0])), (new_key, new[0]))
        elif old:
            *messages, state = json.loads(f"[{','.join(body)}]")
            context = read(Context, {"messages": messages, "modelState": state})
            _, tip = import_context(record, context, is_newer=not has_unsaved)
            seen = _Seen(Head(read(Conversation, json.loads(old[0])), tip), (old_key, old[0]))
        else:
            raise AgentError(Code.CONVERSATION_NOT_FOUND, "This conversation has been deleted.")
        self._seen[record] = seen
        return seen.head

    async def write(self, known: Conversation, record: Record, change: Change) -> Conversation:
        name = known.conversation_id
        new_key, *old_keys = _keys(name)
        seen = self._seen.get(record, self._created)
        while True:
            if seen and seen.head.conversation.conversation_id == name:
                after = _as_seen(_changed(seen.head, change))
                migrating = seen.row[0] != new_key
                # The record's own copy, since another tab may have stored a later one.
                entries = record if migrating else [record.find(e) or e for e in change.entries]
                put = [after.row, *self._records.as_rows(name, entries)]
                if await self._rows.write(put, old_keys if migrating else (), seen.row):
                    self._seen[record] = after
                    return after.head.conversation
            await self.read(name, record, has_unsaved=True)
            seen = self._seen[record]

    async def delete(self, conversation_id: str) -> None:
        await self._rows.write(
            remove=[*_keys(conversation_id), *self._records.keys(conversation_id)]
        )

    async def write_blob(self, conversation_id: str, blob_id: str, data: bytes) -> None:
        row = self._records.blob_key(conversation_id, blob_id), data
        head_key = _keys(conversation_id)[0]
        # Guarded, or a blob could outlive a conversation that another tab has just deleted.
        while heads := (await self._rows.read(head_key))[0]:
            if await self._rows.write([row], guard=(head_key, heads[0])):
                return

    async def read_blob(self, conversation_id: str, blob_id: str) -> bytes | None:
        return await self._records.read_blob(conversation_id, blob_id)

    async def move_to(self, other: "LocalStore", only: str | None = None) -> None:
        """Each conversation is removed only once it is there, and has not changed meanwhile."""
        while names := [
            c.conversation_id for c in await self.list() if only in (None, c.conversation_id)
        ]:
            for name in names:
                head = await self.read(name, record := Record(), has_unsaved=False)
                for blob_id in record.blobs:
                    if (data := await self.read_blob(name, blob_id)) is not None:
                        await other._rows.write([(other._records.blob_key(name, blob_id), data)])
                await other._rows.write([_as_seen(head).row, *other._records.as_rows(name, record)])
                keys = *_keys(name), *self._records.keys(name)
                await self._rows.write(remove=keys, guard=self._seen[record].row)


def _keys(conversation_id: str) -> tuple[Key, Key, Key]:
    """Of its head, and of its head and its body in version 1."""
    return (FORMAT, "head", conversation_id), ("head", conversation_id), ("body", conversation_id)


def _as_seen(head: Head) -> _Seen:
    return _Seen(head, (_keys(head.conversation.conversation_id)[0], dumps(head)))


def _changed(head: Head, change: Change) -> Head:
    old = head.conversation
    title = old.title if change.title is None else change.title
    new = replace(old, title=title, revision=old.revision + 1, updated_at=timestamp())
    return Head(new, change.tip or head.tip)
