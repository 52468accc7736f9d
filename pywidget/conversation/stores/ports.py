"""What saving needs from a host."""

from collections.abc import Sequence
from typing import Any, Protocol

from ...protocol.messages import Conversation, ConversationDetail, ConversationSave
from ..changes import Change, Head
from ..record import Record

Key = tuple[str | int, ...]


class RecordStore(Protocol):
    """A home for whole records. It has no conflicts: two writers give two branches."""

    async def list(self) -> tuple[Conversation, ...]: ...

    async def create(self, title: str | None) -> Conversation: ...

    async def read(self, conversation_id: str, record: Record, *, has_unsaved: bool) -> Head:
        """Merges the stored entries into `record`, which may hold changes that are newer."""

    async def write(self, known: Conversation, record: Record, change: Change) -> Conversation:
        """Also merges into `record` whatever others have stored since the revision `known`."""

    async def delete(self, conversation_id: str) -> None:
        """With its blobs."""

    async def write_blob(self, conversation_id: str, blob_id: str, data: bytes) -> None: ...

    async def read_blob(self, conversation_id: str, blob_id: str) -> bytes | None: ...


class MessageStore(Protocol):
    """Keeps each conversation as one list of messages, as revision A of the wire does."""

    async def list(self) -> tuple[Conversation, ...]: ...

    async def create(self, title: str | None) -> Conversation: ...

    async def get(self, conversation_id: str) -> ConversationDetail: ...

    async def save(self, conversation_id: str, body: ConversationSave) -> Conversation: ...

    async def delete(self, conversation_id: str) -> None: ...


class Rows(Protocol):
    """One user's part of the browser's database: texts and bytes under keys."""

    async def read(self, *prefixes: Key) -> list[list[Any]]:
        """For each prefix, the values under it by key. Numbers sort before strings."""

    async def write(
        self,
        put: Sequence[tuple[Key, str | bytes]] = (),
        remove: Sequence[Key] = (),
        guard: tuple[Key, str | None] | None = None,
    ) -> bool:
        """One transaction, which changes nothing unless the guard's key still has its value."""
