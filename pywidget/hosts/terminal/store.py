"""A terminal has one conversation, which is never opened again, so nothing is stored."""

from dataclasses import replace

from ...conversation.changes import Change, Head
from ...conversation.record import Record
from ...errors import AgentError, Code
from ...protocol.messages import Conversation, new_id


class NoStore:
    async def list(self) -> tuple[Conversation, ...]:
        return ()

    async def create(self, title: str | None) -> Conversation:
        return Conversation(new_id("conversation"), title, 0, "ACTIVE", "", "")

    async def read(self, conversation_id: str, record: Record, *, has_unsaved: bool) -> Head:
        raise AgentError(Code.CONVERSATION_NOT_FOUND, "A terminal keeps no conversations.")

    async def write(self, known: Conversation, record: Record, change: Change) -> Conversation:
        return replace(known, revision=known.revision + 1)

    async def delete(self, conversation_id: str) -> None:
        pass

    async def write_blob(self, conversation_id: str, blob_id: str, data: bytes) -> None:
        pass

    async def read_blob(self, conversation_id: str, blob_id: str) -> bytes | None:
        return None
