"""The bytes of a conversation's outputs, for as long as its store does not have them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..errors import AgentError, Code, as_agent_error
from ..limits import MAX_BLOB_BYTES
from .stores.ports import RecordStore

_NO_ROOM = f"A conversation keeps up to {MAX_BLOB_BYTES // 2**20} MB of tables, images and files."


class UnsavedBlobs:
    def __init__(self) -> None:
        self.waiting: dict[str, bytes] = {}
        self._failed: set[str] = set()
        """Those of `waiting` that only `retry` sends again, so that no save waits for them."""
        self._refused: dict[str, bytes] = {}
        """They last for as long as this page shows the conversation."""
        self._to_copy: dict[str, Callable[[str], Awaitable[bytes | None]]] = {}

    @property
    def has_failed(self) -> bool:
        return bool(self._failed)

    def get(self, blob_id: str) -> bytes | None:
        return self.waiting.get(blob_id, self._refused.get(blob_id))

    def add(self, blobs: dict[str, bytes], bytes_kept: int) -> AgentError | None:
        if bytes_kept + sum(map(len, blobs.values())) <= MAX_BLOB_BYTES:
            self.waiting |= blobs
            return None
        self._refused |= blobs
        return AgentError(Code.QUOTA_EXCEEDED, _NO_ROOM)

    def copy(self, blob_ids: list[str], read: Callable[[str], Awaitable[bytes | None]]) -> None:
        """From another conversation, with the next save."""
        self._to_copy |= dict.fromkeys(blob_ids, read)

    def retry(self) -> None:
        self._failed.clear()

    async def write(self, store: RecordStore, conversation_id: str) -> AgentError | None:
        """Gives the last failure, if there is one."""
        while self._to_copy:
            blob_id, read = self._to_copy.popitem()
            with suppress(AgentError):
                if (found := await read(blob_id)) is not None:
                    self.waiting[blob_id] = found
        error = None
        for blob_id in [each for each in self.waiting if each not in self._failed]:
            try:
                await store.write_blob(conversation_id, blob_id, self.waiting[blob_id])
            except Exception as cause:
                error = as_agent_error(cause)
                if error.code not in (Code.QUOTA_EXCEEDED, Code.REQUEST_TOO_LARGE):
                    self._failed.add(blob_id)
                    continue
                self._refused[blob_id] = self.waiting[blob_id]
            del self.waiting[blob_id]
        return error
