"""Keeps in the browser what a server has not confirmed yet, so that a later page can save it.

    ["v2", "outbox", server, "row", row id]             an `Unsaved` as JSON
    ["v2", "outbox", server, "blob", row id, blob id]   bytes

Each writer has a row of its own, and removes it when all is saved.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ...errors import AgentError
from ...protocol.json_codec import dumps, read
from ...protocol.messages import Conversation
from ..changes import Change
from ..record import Record
from .ports import Key, Rows
from .record_rows import FORMAT


@dataclass(frozen=True, slots=True)
class Unsaved:
    row_id: str
    key: str
    """Names the conversation until the server has."""
    conversation: Conversation | None
    witnesses: tuple[str, ...]
    """Ids of conversations of the same user."""
    change: Change
    blobs: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.conversation.conversation_id if self.conversation else self.key

    def fits(self, stored: Conversation, record: Record) -> bool:
        """A server may give two users the same conversation id."""
        mine = self.conversation or stored
        if not record.nodes:
            return mine.title == stored.title
        links = (each in record.nodes for e in self.change.entries for each in (e.id, e.parent))
        return mine.created_at == stored.created_at or any(links)


class Outbox:
    def __init__(self, rows: Rows, server: str, knows_user: Callable[[], bool]) -> None:
        """`knows_user` says whether the server has named the user, so that `rows` are theirs."""
        self._rows = rows
        self._prefix: Key = FORMAT, "outbox", server
        self.knows_user = knows_user

    async def all(self) -> list[Unsaved]:
        [texts] = await self._rows.read((*self._prefix, "row"))
        return [read(Unsaved, json.loads(text)) for text in texts]

    async def put(self, unsaved: Unsaved) -> None:
        await self._rows.write([(self._row(unsaved.row_id), dumps(unsaved))])

    async def put_blob(self, row_id: str, blob_id: str, data: bytes) -> None:
        await self._rows.write([((*self._blobs(row_id), blob_id), data)])

    async def blob(self, row_id: str, blob_id: str) -> bytes | None:
        [found] = await self._rows.read((*self._blobs(row_id), blob_id))
        return found[0] if found else None

    async def remove(self, row_id: str) -> None:
        await self._rows.write(remove=[self._row(row_id), self._blobs(row_id)])

    async def remove_all_of(self, names: set[str]) -> None:
        with suppress(AgentError):
            for each in await self.all():
                if each.name in names:
                    await self.remove(each.row_id)

    async def remove_if_unchanged(self, unsaved: Unsaved) -> None:
        """For another writer's row, which may be that of a tab that is still open."""
        row = self._row(unsaved.row_id)
        await self._rows.write(
            remove=[row, self._blobs(unsaved.row_id)], guard=(row, dumps(unsaved))
        )

    def _row(self, row_id: str) -> Key:
        return *self._prefix, "row", row_id

    def _blobs(self, row_id: str) -> Key:
        return *self._prefix, "blob", row_id
