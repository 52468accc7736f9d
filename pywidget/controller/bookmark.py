"""Remembers which conversation was open. It is a convenience, so its failures are ignored."""

from contextlib import suppress

from ..ports import KeyValueStore
from ..tasks import spawn

DEFAULT_KEY = "patchbridge-agent:last-conversation"


class Bookmark:
    def __init__(self, storage: KeyValueStore | None = None, key: str = DEFAULT_KEY) -> None:
        self._storage = storage
        self._key = key

    async def get(self) -> str | None:
        with suppress(Exception):
            return None if self._storage is None else await self._storage.get(self._key)
        return None

    def set(self, conversation_id: str | None) -> None:
        async def write(storage: KeyValueStore) -> None:
            with suppress(Exception):
                await storage.set(self._key, conversation_id)

        if self._storage is not None:
            spawn(write(self._storage))
