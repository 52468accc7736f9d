"""The browser's database, through the worker's script. Each key begins with whose it is:

    [scope, ...]                    of a site with no logins
    [scope, "user", account, ...]   of one user of a server with logins
    [scope, "logins", endpoint]     whether that server has logins
    [scope, "drafts", ...]          what is attached to drafts, which the page stores

`conversation/stores` says what comes after that.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...conversation.stores.local import FIRST_PARTS
from ...conversation.stores.ports import Key
from ...errors import AgentError, Code
from ...views.drafts import DRAFT_ROWS
from .bridge import JavaScriptError, Remote


def place_of(scope: str, account: str | None) -> Key:
    return (scope, "user", account) if account else (scope,)


@dataclass(frozen=True, slots=True)
class Database:
    worker: Remote

    async def read(self, *prefixes: Key) -> list[list[Any]]:
        found: list[list[Any]] = await self._call("read", prefixes)
        return found

    async def write(
        self,
        put: Sequence[tuple[Key, str | bytes]] = (),
        remove: Sequence[Key] = (),
        guard: tuple[Key, str | None] | None = None,
    ) -> bool:
        return bool(await self._call("write", {"guard": guard, "remove": remove, "put": put}))

    async def erase(self, scope: str, account: str | None) -> None:
        """That user's rows, and those that name no user, which may be theirs. If nobody can be
        named, the one who asked is among all of them."""
        unnamed = [(scope, part) for part in (*FIRST_PARTS, DRAFT_ROWS)]
        await self.write(remove=[place_of(scope, account), *unnamed])

    async def _call(self, method: str, argument: Any) -> Any:
        try:
            return await self.worker.call(method, argument)
        except JavaScriptError as error:
            full = error.name == "QuotaExceededError"
            problem = "is full; delete some conversations" if full else f"cannot be used: {error}"
            raise AgentError(Code.STORAGE_FAILED, f"This browser's storage {problem}") from error


@dataclass(frozen=True, slots=True)
class UserRows:
    """The part of the database that is one user's."""

    database: Database
    place: Callable[[bool], Awaitable[Key]]
    """It is told whether the caller only reads, and raises if the user is not known."""

    async def read(self, *prefixes: Key) -> list[list[Any]]:
        place = await self.place(True)
        return await self.database.read(*((*place, *prefix) for prefix in prefixes))

    async def write(
        self,
        put: Sequence[tuple[Key, str | bytes]] = (),
        remove: Sequence[Key] = (),
        guard: tuple[Key, str | None] | None = None,
    ) -> bool:
        place = await self.place(False)
        return await self.database.write(
            [((*place, *key), value) for key, value in put],
            [(*place, *prefix) for prefix in remove],
            guard and ((*place, *guard[0]), guard[1]),
        )
