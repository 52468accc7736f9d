"""Conversations in the visitor's browser."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

from ...changed_indexes import changed_indexes
from ...errors import AgentError, Code
from ...protocol.json_codec import dumps, loads, read
from ...protocol.messages import Conversation, ConversationDetail, ConversationSave, Message
from ...protocol.wire.conversations import read_detail
from .local_owners import Owners
from .local_records import Key, LocalRecords, keys_of

_Stored = tuple[Conversation, str, tuple[Message, ...] | None]
"""A conversation, the text of its head, and its messages."""


class LocalConversations:
    def __init__(self, records: LocalRecords, owners: Owners) -> None:
        self._records = records
        self._owners = owners
        self._last_seen: _Stored | None = None

    async def list(self) -> tuple[Conversation, ...]:
        [heads] = await self._records.read((*await self._owners.place(only_to_read=True), "head"))
        conversations = (read(Conversation, loads(head)) for head in heads)
        return tuple(sorted(conversations, key=lambda each: each.updated_at, reverse=True))

    async def create(self, title: str | None) -> Conversation:
        conversation = Conversation(uuid4().hex, title, 0, "ACTIVE", now := _now(), now)
        head, body = await self._keys(conversation.conversation_id)
        await self._records.write([(head, text := dumps(conversation)), ((*body, "state"), "null")])
        self._last_seen = conversation, text, ()
        return conversation

    async def get(self, conversation_id: str) -> ConversationDetail:
        heads, body = await self._records.read(*await self._keys(conversation_id))
        # IndexedDB sorts numbers before strings, so the model state comes last.
        *messages, state = json.loads(f"[{','.join(body) or 'null'}]")
        context = {"messages": messages, "modelState": state}
        detail = read_detail({"conversation": loads(_found(heads)), "context": context})
        self._last_seen = detail.conversation, heads[0], detail.context.messages
        return detail

    async def save(self, conversation_id: str, body: ConversationSave) -> Conversation:
        head_key, body_key = await self._keys(conversation_id)
        old, old_head, stored = await self._as_stored(conversation_id, body.revision)
        title = old.title if body.title is None else body.title
        new = replace(old, title=title, revision=old.revision + 1, updated_at=_now())
        messages = body.context.messages
        if stored is None:
            stored, remove = (), [body_key]
        else:
            remove = [(*body_key, position) for position in range(len(messages), len(stored))]
        new_head = dumps(new)
        put = [(head_key, new_head), ((*body_key, "state"), dumps(body.context.model_state))]
        changed = (*changed_indexes(stored, messages), *range(len(stored), len(messages)))
        put += [((*body_key, position), dumps(messages[position])) for position in changed]
        # The guard is checked inside the transaction: another tab may have saved since the read.
        guard = head_key, old_head
        if old.revision != body.revision or not await self._records.write(put, remove, guard):
            self._last_seen = None
            _found((await self._records.read(head_key))[0])
            raise AgentError(Code.CONVERSATION_CONFLICT, "Another tab changed this conversation.")
        self._last_seen = new, new_head, messages
        return new

    async def _as_stored(self, conversation_id: str, revision: int) -> _Stored:
        """From memory if this revision is the last seen. Otherwise its messages are unknown."""
        last = self._last_seen
        if last and (last[0].conversation_id, last[0].revision) == (conversation_id, revision):
            return last
        [heads] = await self._records.read((await self._keys(conversation_id))[0])
        return read(Conversation, loads(head := _found(heads))), head, None

    async def delete(self, conversation_id: str) -> None:
        await self._records.write(remove=await self._keys(conversation_id))

    async def _keys(self, conversation_id: str) -> tuple[Key, Key]:
        return keys_of(await self._owners.place(), conversation_id)


def _found(heads: list[str]) -> str:
    if not heads:
        raise AgentError(Code.CONVERSATION_NOT_FOUND, "This conversation has been deleted.")
    return heads[0]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
