"""Each user's conversations. These calls block."""

from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Row, false, func, select

from ..errors import Code
from ..messages import EMPTY_CONTEXT, Conversation
from ..shapes import dumps, loads
from .bodies import SaveBody
from .database import Database, now
from .refusal import RefusedError
from .schema import conversations as table

_SUMMARY = (table.c.id, table.c.title, table.c.revision, table.c.created_at, table.c.updated_at)


class Conversations:
    def __init__(self, database: Database, max_per_user: int) -> None:
        self._max_per_user = max_per_user
        self._transaction = database.transaction

    def newest(self, owner: str, limit: int) -> list[Conversation]:
        query = select(*_SUMMARY).where(table.c.owner == owner).order_by(table.c.updated_at.desc())
        with self._transaction() as connection:
            return list(map(_conversation, connection.execute(query.limit(limit))))

    def create(self, owner: str, title: str | None) -> Conversation:
        """Requests that arrive together on several connections can pass the limit by a few."""
        count = select(func.count()).where(table.c.owner == owner)
        created_at = now()
        insert = table.insert().values(
            id=uuid4().hex,
            owner=owner,
            title=dumps(title),
            revision=0,
            created_at=created_at,
            updated_at=created_at,
            context=dumps(EMPTY_CONTEXT),
        )
        with self._transaction() as connection:
            if connection.execute(count).scalar_one() >= (limit := self._max_per_user):
                message = f"This server keeps at most {limit} of your conversations. Delete some."
                raise RefusedError(429, Code.QUOTA_EXCEEDED, message)
            return _conversation(connection.execute(insert.returning(*_SUMMARY)).one())

    def get(self, owner: str, conversation_id: str) -> tuple[Conversation, str]:
        """With its context as JSON text, which there is no need to parse."""
        query = select(*_SUMMARY, table.c.context).where(_owned(owner, conversation_id))
        with self._transaction() as connection:
            if not (row := connection.execute(query).first()):
                raise _not_found()
        return _conversation(row), row.context

    def save(self, owner: str, conversation_id: str, body: SaveBody) -> Conversation:
        """One statement checks the revision and replaces the context, so nothing comes between."""
        owned = _owned(owner, conversation_id)
        update = table.update().where(owned, table.c.revision == body.revision)
        update = update.values(
            title=table.c.title if body.title is None else dumps(body.title),
            revision=body.revision + 1,
            updated_at=now(),
            context=dumps(body.context),
        )
        with self._transaction() as connection:
            if row := connection.execute(update.returning(*_SUMMARY)).first():
                return _conversation(row)
            if (current := connection.scalar(select(table.c.revision).where(owned))) is None:
                raise _not_found()
        message = "This conversation has been changed elsewhere."
        raise RefusedError(409, Code.CONVERSATION_CONFLICT, message, currentRevision=current)

    def delete(self, owner: str, conversation_id: str) -> None:
        with self._transaction() as connection:
            connection.execute(table.delete().where(_owned(owner, conversation_id)))

    def delete_all(self, owner: str) -> int:
        with self._transaction() as connection:
            return connection.execute(table.delete().where(table.c.owner == owner)).rowcount


def _owned(owner: str, conversation_id: str) -> ColumnElement[bool]:
    # An id from a URL can hold characters that the database would fail on.
    if not conversation_id.isprintable():
        return false()
    return (table.c.id == conversation_id) & (table.c.owner == owner)


def _conversation(row: Row[*tuple[Any, ...]]) -> Conversation:
    times = (time.isoformat(timespec="microseconds") + "Z" for time in row[3:5])
    return Conversation(row.id, loads(row.title), row.revision, "ACTIVE", *times)


def _not_found() -> RefusedError:
    return RefusedError(404, Code.CONVERSATION_NOT_FOUND, "There is no such conversation.")
