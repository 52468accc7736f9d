"""The tables, images and files of conversations, stored in chunks. These calls block."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, func, select
from sqlalchemy.exc import IntegrityError

from ..errors import Code
from ..limits import MAX_BLOB_BYTES
from .conversations import Conversations, no_such_conversation, over_quota, user_is_full
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import blobs, chunks
from .stored_json import row_key

CHUNK_BYTES = 512 * 1024

# Counted for each blob in the user's total, or empty ones could be stored without end.
_ROW_BYTES = 256
_IS_COMPLETE = blobs.c.expires_at.is_(None)


@dataclass(frozen=True, slots=True)
class Upload:
    id: str
    user_id: str
    conversation_id: str
    name: str
    reserved_bytes: int
    refusal: RefusedError
    """For a body that turns out to be longer."""


class Blobs:
    def __init__(
        self, database: Database, conversations: Conversations, limits: GatewayLimits
    ) -> None:
        self._database = database
        self._conversations = conversations
        self._limits = limits

    def begin(
        self, user_id: str, conversation_id: str, name: str, size: int | None
    ) -> Upload | None:
        """Gives None if the blob is already stored. With no `size`, it reserves all the room."""
        owner, limit = self._database.owner(user_id), self._limits.max_stored_bytes_per_user
        with self._database.transaction() as connection:
            # Left by processes that were killed, or that lost the database.
            connection.execute(blobs.delete().where(blobs.c.expires_at < now()))
        with self._database.transaction("write") as connection:
            self._conversations.lock(connection, user_id, conversation_id)
            if connection.scalar(select(blobs.c.id).where(_named(conversation_id, name))):
                return None
            theirs = select(func.sum(blobs.c.size + _ROW_BYTES)).where(blobs.c.owner == owner)
            used = int(connection.scalar(theirs) or 0) + _ROW_BYTES
            room = limit - used - self._conversations.stored_bytes(connection, user_id)
            refusal = user_is_full(limit)
            if (room_here := _room_in(connection, conversation_id)) <= room:
                room, refusal = room_here, _conversation_is_full()
            if (size or 0) > room:
                raise refusal
            reserved = room if size is None else size
            upload = Upload(uuid4().hex, user_id, conversation_id, name, reserved, refusal)
            seconds = self._limits.max_call_seconds + 3 * self._limits.max_database_seconds
            row = {"id": upload.id, "conversation": conversation_id, "key": row_key(name)}
            expires_at = now() + timedelta(seconds=seconds)
            connection.execute(
                blobs.insert().values(owner=owner, size=reserved, expires_at=expires_at, **row)
            )
        return upload

    def append(self, upload: Upload, start: int, chunk: bytes) -> None:
        try:
            with self._database.transaction() as connection:
                row = {"blob": upload.id, "start": start, "content": chunk}
                connection.execute(chunks.insert(), row)
        except IntegrityError:
            raise no_such_conversation() from None

    def finish(self, upload: Upload, size: int) -> None:
        """Makes it readable, unless another upload of the same blob has finished first."""
        conversation_id = upload.conversation_id
        with self._database.transaction("write") as connection:
            self._conversations.lock(connection, upload.user_id, conversation_id)
            if connection.scalar(select(blobs.c.id).where(_named(conversation_id, upload.name))):
                return
            if size > _room_in(connection, conversation_id):
                raise _conversation_is_full()
            complete = blobs.update().filter_by(id=upload.id).values(size=size, expires_at=None)
            if not connection.execute(complete).rowcount:
                raise RefusedError(408, Code.NETWORK_ERROR, "The request arrived too slowly.")

    def discard_if_unfinished(self, upload: Upload) -> None:
        with self._database.transaction() as connection:
            connection.execute(blobs.delete().where(blobs.c.id == upload.id, ~_IS_COMPLETE))

    def find(self, user_id: str, conversation_id: str, name: str) -> tuple[str, int]:
        """The id under which its chunks are stored, and its size."""
        if not conversation_id.isprintable():
            raise _no_such_blob()
        owned = blobs.c.owner == self._database.owner(user_id)
        query = select(blobs.c.id, blobs.c.size).where(_named(conversation_id, name), owned)
        with self._database.transaction() as connection:
            if not (row := connection.execute(query).first()):
                raise _no_such_blob()
        return row.id, row.size

    def chunk(self, blob_id: str, start: int) -> bytes:
        query = select(chunks.c.content).filter_by(blob=blob_id, start=start)
        with self._database.transaction() as connection:
            content: bytes | None = connection.scalar(query)
        if not content:
            raise _no_such_blob()
        return content


def _named(conversation_id: str, name: str) -> ColumnElement[bool]:
    return (blobs.c.conversation == conversation_id) & (blobs.c.key == row_key(name)) & _IS_COMPLETE


def _room_in(connection: Connection, conversation_id: str) -> int:
    """Unfinished uploads do not count here, or one that broke off would block its own retry."""
    used = select(func.sum(blobs.c.size)).filter_by(conversation=conversation_id)
    return MAX_BLOB_BYTES - int(connection.scalar(used.where(_IS_COMPLETE)) or 0)


def _conversation_is_full() -> RefusedError:
    return over_quota(
        f"A conversation keeps at most {MAX_BLOB_BYTES // 2**20} MB of tables, images and files, "
        "and this one does not fit. Its text is still saved."
    )


def _no_such_blob() -> RefusedError:
    return RefusedError(404, Code.CONVERSATION_NOT_FOUND, "There is no such table, image or file.")
