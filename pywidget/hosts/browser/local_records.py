"""The worker's records: texts under keys. Under the key of their place, conversations are

    [..., "head", id]                 the Conversation
    [..., "body", id, "state"]        its model state
    [..., "body", id, position]       one message, so a save writes only those that are new

as JSON text. The database's version, in `database.ts`, is this format's version.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import AgentError, Code
from .bridge import JavaScriptError, Remote

Key = tuple[str | int, ...]


def keys_of(place: Key, conversation_id: str) -> tuple[Key, Key]:
    return (*place, "head", conversation_id), (*place, "body", conversation_id)


@dataclass(frozen=True, slots=True)
class LocalRecords:
    worker: Remote

    async def read(self, *prefixes: Key) -> list[list[str]]:
        """For each prefix, the texts under it. Numbers sort before strings."""
        found: list[list[str]] = await self._call("read", prefixes)
        return found

    async def write(
        self,
        put: Sequence[tuple[Key, str]] = (),
        remove: Sequence[Key] = (),
        guard: tuple[Key, str | None] | None = None,
    ) -> bool:
        """One transaction, which changes nothing unless the guard's key still has its value."""
        return bool(await self._call("write", {"guard": guard, "remove": remove, "put": put}))

    async def move(self, old: Key, new: Key) -> None:
        """Moves all conversations, each whole or not at all, even while another tab saves one."""
        while heads := (await self.read((*old, "head")))[0]:
            for head in heads:
                conversation_id = json.loads(head)["conversationId"]
                old_keys = keys_of(old, conversation_id)
                new_head, new_body = keys_of(new, conversation_id)
                [body] = await self.read(old_keys[1])
                names: list[str | int] = [*range(len(body) - 1), "state"]
                put = [((*new_body, name), text) for name, text in zip(names, body, strict=False)]
                await self.write([(new_head, head), *put], old_keys, (old_keys[0], head))

    async def _call(self, method: str, argument: Any) -> Any:
        try:
            return await self.worker.call(method, argument)
        except JavaScriptError as error:
            full = error.name == "QuotaExceededError"
            problem = "is full; delete some conversations" if full else f"cannot be used: {error}"
            raise AgentError(Code.STORAGE_FAILED, f"This browser's storage {problem}") from error
