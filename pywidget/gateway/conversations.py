"""Each user's conversations. These calls block."""

from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, Row, Table, false, func, select

from ..errors import Code
from ..protocol.json_codec import dumps, loads
from ..protocol.messages import EMPTY_CONTEXT, Conversation
from .bodies import Save
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import calls
from .schema import conversations as table

_SUMMARY = (table.c.id, table.c.title, table.c.revision, table.c.created_at, table.c.updated_at)
_LARGE_BYTES = 2_000_000
_EMPTY = dumps(EMPTY_CONTEXT).encode()


class Conversations:
    def __init__(self, database: Database, limits: GatewayLimits) -> None:
        self._limits = limits
        self._database = database
        self._transaction = database.transaction

    def newest(self, user_id: str, limit: int) -> list[Conversation]:
        query = select(*_SUMMARY).where(self._of(user_id)).order_by(table.c.updated_at.desc())
        with self._transaction() as connection:
            return list(map(_conversation, connection.execute(query.limit(limit))))

    def create(self, user_id: str, title: str | None) -> Conversation:
        """Requests that arrive together on several connections can pass the limit by a few."""
        count = select(func.count()).where(self._of(user_id))
        created_at = now()
        insert = table.insert().values(
            id=uuid4().hex,
            owner=self._database.owner(user_id),
            title=dumps(title),
            revision=0,
            created_at=created_at,
            updated_at=created_at,
            context=_EMPTY,
            size=len(_EMPTY),
        )
        with self._transaction() as connection:
            if connection.execute(count).scalar_one() >= (
                limit := self._limits.max_conversations_per_user
            ):
                message = f"This server keeps at most {limit} of your conversations. Delete some."
                raise RefusedError(429, Code.QUOTA_EXCEEDED, message)
            return _conversation(connection.execute(insert.returning(*_SUMMARY)).one())

    def size(self, user_id: str, conversation_id: str) -> int:
        query = select(table.c.size).where(self._owned(user_id, conversation_id))
        with self._transaction() as connection:
            return connection.scalar(query) or 0

    def get(self, user_id: str, conversation_id: str) -> tuple[Conversation, bytes]:
        """With its context as JSON, which there is no need to parse."""
        query = select(*_SUMMARY, table.c.context).where(self._owned(user_id, conversation_id))
        with self._transaction() as connection:
            if not (row := connection.execute(query).first()):
                raise _not_found()
            _retire_if_large(connection, len(row.context))
        return _conversation(row), row.context

    def save(self, user_id: str, conversation_id: str, body: Save) -> Conversation:
        """One statement checks the revision and replaces the context, so nothing comes between."""
        owned, size = self._owned(user_id, conversation_id), len(body.context)
        limit = self._limits.max_stored_bytes_per_user
        stored = select(func.sum(table.c.size)).where(self._of(user_id)).correlate(None)
        # A user who is past the limit can still make a conversation smaller.
        fits = (table.c.size >= size) | (stored.scalar_subquery() - table.c.size + size <= limit)
        update = table.update().where(owned, table.c.revision == body.revision, fits)
        update = update.values(
            title=table.c.title if body.title is None else dumps(body.title),
            revision=body.revision + 1,
            updated_at=now(),
            context=body.context,
            size=size,
        )
        with self._transaction() as connection:
            _retire_if_large(connection, size)
            if row := connection.execute(update.returning(*_SUMMARY)).first():
                return _conversation(row)
            if (current := connection.scalar(select(table.c.revision).where(owned))) is None:
                raise _not_found()
        if current == body.revision:
            message = f"This server keeps at most {limit} bytes of your conversations. Delete some."
            raise RefusedError(429, Code.QUOTA_EXCEEDED, message)
        message = "This conversation has been changed elsewhere."
        raise RefusedError(409, Code.CONVERSATION_CONFLICT, message, currentRevision=current)

    def delete(self, user_id: str, conversation_id: str) -> None:
        in_it = calls.c.conversation == self._database.sign("conversation", conversation_id)
        with self._transaction() as connection:
            connection.execute(calls.delete().where(self._of(user_id, calls), in_it))
            connection.execute(table.delete().where(self._owned(user_id, conversation_id)))

    def delete_all(self, user_id: str) -> int:
        with self._transaction() as connection:
            connection.execute(calls.delete().where(self._of(user_id, calls)))
            return connection.execute(table.delete().where(self._of(user_id))).rowcount

    def _of(self, user_id: str, rows: Table = table) -> ColumnElement[bool]:
        return rows.c.owner == self._database.owner(user_id)

    def _owned(self, user_id: str, conversation_id: str) -> ColumnElement[bool]:
        # An id from a URL can hold characters that the database would fail on.
        if not conversation_id.isprintable():
            return false()
        return (table.c.id == conversation_id) & self._of(user_id)


def _retire_if_large(connection: Connection, size: int) -> None:
    """Both drivers keep a buffer of the largest size so far, for as long as a connection lasts."""
    if size > _LARGE_BYTES:
        connection.detach()


def _conversation(row: Row[*tuple[Any, ...]]) -> Conversation:
    times = (time.isoformat(timespec="microseconds") + "Z" for time in row[3:5])
    return Conversation(row.id, loads(row.title), row.revision, "ACTIVE", *times)


def _not_found() -> RefusedError:
    return RefusedError(404, Code.CONVERSATION_NOT_FOUND, "There is no such conversation.")
