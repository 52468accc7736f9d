"""Each user's conversations. These calls block.

A conversation is a row for each entry of its record. A client of revision A saves a whole context
instead, which is kept as it is beside the entries until another client sends a change.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, Delete, Row, Table, false, func, select

from ..errors import Code
from ..protocol.json_codec import dumps, loads, members
from ..protocol.messages import Conversation
from .bodies import ChangeRows, Save
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import blobs, calls, entries, feedback
from .schema import conversations as table
from .stored_json import EntryRow, StoredRecord

_SUMMARY = (table.c.id, table.c.title, table.c.revision, table.c.created_at, table.c.updated_at)
_CONTEXT_BYTES = func.length(table.c.context).label("context_bytes")
_MAX_DRIVER_BUFFER_BYTES = 2_000_000
_KEYS_PER_QUERY = 500

_Row = Row[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class _Import:
    """A stored context as entries, which holds for as long as the revision is the same."""

    revision: int
    entries: list[EntryRow]
    tip: bytes


class Conversations:
    def __init__(self, database: Database, limits: GatewayLimits) -> None:
        self._limits = limits
        self._database = database
        self._transaction = database.transaction

    def newest(self, user_id: str, limit: int) -> list[Conversation]:
        query = select(*_SUMMARY).where(self._of(user_id)).order_by(table.c.updated_at.desc())
        with self._transaction() as connection:
            return list(map(_conversation, connection.execute(query.limit(limit))))

    def page(self, user_id: str, after: str, limit: int) -> list[Conversation]:
        """By id, so that a save between two pages cannot move a conversation out of both."""
        query = select(*_SUMMARY).where(self._of(user_id), table.c.id > after).order_by(table.c.id)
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
            context=b"",
            size=0,
        )
        with self._transaction() as connection:
            if connection.execute(count).scalar_one() >= (
                limit := self._limits.max_conversations_per_user
            ):
                message = f"This server keeps at most {limit} of your conversations. Delete some."
                raise over_quota(message)
            return _conversation(connection.execute(insert.returning(*_SUMMARY)).one())

    def size(self, user_id: str, conversation_id: str) -> int:
        query = select(table.c.size).where(self._owned(user_id, conversation_id))
        with self._transaction() as connection:
            return connection.scalar(query) or 0

    def get(self, user_id: str, conversation_id: str) -> tuple[Conversation, bytes]:
        """With its context of revision A, as JSON."""
        conversation, record = self.get_record(user_id, conversation_id)
        return conversation, record.as_context()

    def get_record(self, user_id: str, conversation_id: str) -> tuple[Conversation, StoredRecord]:
        head = select(*_SUMMARY, table.c.size, table.c.context, table.c.tip)
        head = head.where(self._owned(user_id, conversation_id)).with_for_update(read=True)
        in_it = select(entries.c.json).filter_by(conversation=conversation_id)
        with self._transaction("read") as connection:
            if not (row := connection.execute(head).first()):
                raise no_such_conversation()
            _close_afterwards_if_large(connection, row.size)
            rows = list(connection.scalars(in_it))
        return _conversation(row), StoredRecord(row.tip or b"null", rows, row.context)

    def save(self, user_id: str, conversation_id: str, body: Save) -> Conversation:
        """Replaces the context, unless the revision is stale. The entries stay."""
        with self._transaction("write") as connection:
            _close_afterwards_if_large(connection, len(body.context))
            head = self.lock(connection, user_id, conversation_id)
            if head.revision != body.revision:
                message = "This conversation has been changed elsewhere."
                code = Code.CONVERSATION_CONFLICT
                raise RefusedError(409, code, message, currentRevision=head.revision)
            growth = len(body.context) - head.context_bytes
            self._check_room(connection, user_id, growth)
            return _revise(connection, head, body.title, growth, context=body.context)

    def apply(
        self,
        user_id: str,
        conversation_id: str,
        change: ChangeRows,
        imported: _Import | None = None,
    ) -> Conversation | None:
        """Gives None, and changes nothing, if a context has to be imported first."""
        with self._transaction("write") as connection:
            head = self.lock(connection, user_id, conversation_id)
            growth, tip = -head.context_bytes, change.tip
            if head.context_bytes:
                if not (imported and imported.revision == head.revision):
                    return None
                _close_afterwards_if_large(connection, head.size)
                growth += self._merge(connection, head.id, imported.entries)
                tip = tip or imported.tip
            growth += self._merge(connection, head.id, change.entries)
            if tip:
                old = select(func.length(table.c.tip)).filter_by(id=head.id)
                growth += len(tip) - (connection.scalar(old) or 0)
            if growth > 0 and head.size + growth > (limit := self._limits.max_conversation_bytes):
                raise over_quota(
                    f"This server keeps at most {limit} bytes of one conversation. Start a new one."
                )
            self._check_room(connection, user_id, growth)
            return _revise(
                connection, head, change.title, growth, context=b"", tip=tip or table.c.tip
            )

    def import_and_apply(
        self, user_id: str, conversation_id: str, change: ChangeRows
    ) -> Conversation | None:
        """Parsing can take seconds, so it happens before the lock is taken. Gives None, and
        changes nothing, if another context is saved in that time."""
        conversation, record = self.get_record(user_id, conversation_id)
        imported = None
        if record.context:
            imported = _Import(conversation.revision, *record.take_context_as_entries())
        del record
        return self.apply(user_id, conversation_id, change, imported)

    def delete(self, user_id: str, conversation_id: str) -> None:
        in_it = calls.c.conversation == self._database.sign("conversation", conversation_id)
        with self._transaction() as connection:
            connection.execute(calls.delete().where(self._of(user_id, calls), in_it))
            connection.execute(self._delete_ratings(user_id, conversation_id))
            connection.execute(table.delete().where(self._owned(user_id, conversation_id)))

    def delete_all(self, user_id: str) -> int:
        with_blobs = select(blobs.c.conversation).where(self._of(user_id, blobs)).distinct()
        with self._transaction() as connection:
            large = connection.scalars(with_blobs).all()
        # One at a time, or a gigabyte of blobs could outlast the limit on a transaction.
        for conversation_id in large:
            self.delete(user_id, conversation_id)
        with self._transaction() as connection:
            for rows in (calls, feedback):
                connection.execute(rows.delete().where(self._of(user_id, rows)))
            return len(large) + connection.execute(table.delete().where(self._of(user_id))).rowcount

    def lock(self, connection: Connection, user_id: str, conversation_id: str) -> _Row:
        """Keeps every other writer of this conversation waiting until the transaction ends."""
        query = select(table.c.id, table.c.revision, table.c.size, _CONTEXT_BYTES)
        query = query.where(self._owned(user_id, conversation_id)).with_for_update()
        if not (head := connection.execute(query).first()):
            raise no_such_conversation()
        return head

    def stored_bytes(self, connection: Connection, user_id: str) -> int:
        """Without blobs, so that they can never keep text from being saved."""
        return int(connection.scalar(select(func.sum(table.c.size)).where(self._of(user_id))) or 0)

    def _delete_ratings(self, user_id: str, conversation_id: str) -> Delete:
        """An answer that was rated before its conversation was saved is found by its entry."""
        answers = select(entries.c.key).join(table).where(self._owned(user_id, conversation_id))
        unsaved = feedback.c.conversation.is_(None) & feedback.c.entry.in_(answers)
        named = _has_id(feedback.c.conversation, conversation_id)
        return feedback.delete().where(self._of(user_id, feedback), named | unsaved)

    def _check_room(self, connection: Connection, user_id: str, growth: int) -> None:
        """A user who is past the limit can still make a conversation smaller."""
        limit = self._limits.max_stored_bytes_per_user
        if growth > 0 and self.stored_bytes(connection, user_id) + growth > limit:
            raise user_is_full(limit)

    def _merge(self, connection: Connection, conversation_id: str, rows: Iterable[EntryRow]) -> int:
        """Keeps the higher version of each entry, or on a tie the earlier. Gives the growth."""
        newest: dict[str, EntryRow] = {}
        for row in rows:
            if row.key not in newest or row.version > newest[row.key].version:
                newest[row.key] = row
        stored = select(entries.c.key, entries.c.version, func.length(entries.c.json))
        stored = stored.filter_by(conversation=conversation_id)
        keys, replaced_bytes = list(newest), 0
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            among = entries.c.key.in_(keys[start : start + _KEYS_PER_QUERY])
            for key, version, size in connection.execute(stored.where(among)):
                if version >= newest[key].version:
                    del newest[key]
                else:
                    replaced_bytes += size
        written_bytes = sum(len(row.json) for row in newest.values())
        _close_afterwards_if_large(connection, written_bytes)
        if newest:
            insert = self._database.upsert(entries).values(conversation=conversation_id)
            replace = {"version": insert.excluded.version, "json": insert.excluded.json}
            upsert = insert.on_conflict_do_update(index_elements=entries.primary_key, set_=replace)
            connection.execute(upsert, [members(row) for row in newest.values()])
        return written_bytes - replaced_bytes

    def _of(self, user_id: str, rows: Table = table) -> ColumnElement[bool]:
        return rows.c.owner == self._database.owner(user_id)

    def _owned(self, user_id: str, conversation_id: str) -> ColumnElement[bool]:
        return _has_id(table.c.id, conversation_id) & self._of(user_id)


def _has_id(column: ColumnElement[str], conversation_id: str) -> ColumnElement[bool]:
    # An id from a URL can hold characters that the database would fail on.
    return column == conversation_id if conversation_id.isprintable() else false()


def _revise(
    connection: Connection, head: _Row, title: str | None, growth: int, **columns: Any
) -> Conversation:
    update = table.update().filter_by(id=head.id)
    update = update.values(
        title=table.c.title if title is None else dumps(title),
        revision=head.revision + 1,
        updated_at=now(),
        size=head.size + growth,
        **columns,
    )
    return _conversation(connection.execute(update.returning(*_SUMMARY)).one())


def _close_afterwards_if_large(connection: Connection, size: int) -> None:
    """Both drivers keep a buffer of the largest size so far, for as long as a connection lasts."""
    if size > _MAX_DRIVER_BUFFER_BYTES:
        connection.detach()


def _conversation(row: _Row) -> Conversation:
    times = (time.isoformat(timespec="microseconds") + "Z" for time in row[3:5])
    return Conversation(row.id, loads(row.title), row.revision, "ACTIVE", *times)


def no_such_conversation() -> RefusedError:
    return RefusedError(404, Code.CONVERSATION_NOT_FOUND, "There is no such conversation.")


def over_quota(message: str) -> RefusedError:
    return RefusedError(429, Code.QUOTA_EXCEEDED, message)


def user_is_full(limit: int) -> RefusedError:
    return over_quota(
        f"This server keeps at most {limit} bytes of your conversations. Delete some."
    )
