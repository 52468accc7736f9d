"""Whose conversations a controller keeps in the browser, when a server has logins but no history.

Conversations from before the server was known to have logins do not say who wrote them. They are
shown to nobody until a user claims them.
"""

import asyncio
from collections.abc import Awaitable, Callable

from ...conversation.stores.local import HEADS, LocalStore
from ...conversation.stores.ports import Key
from ...errors import AgentError
from ...protocol.wire import Endpoint
from .database import Database, UserRows, place_of

_NO_LOGINS, _LOGINS = "no", "yes"


class Owners:
    def __init__(
        self,
        database: Database,
        scope: str,
        endpoint: Endpoint | None,
        has_tag: Callable[[], Awaitable[bool]],
        show_unclaimed: Callable[[int], object],
    ) -> None:
        """`has_tag` says whether any of the server's responses has named a user."""
        self._database = database
        self._scope = scope
        self._endpoint = endpoint
        self._has_tag = has_tag
        self._show_unclaimed = show_unclaimed
        self._asking = asyncio.Lock()
        self._has_no_logins = False
        self.account: str | None = None

    async def place(self, only_to_read: bool) -> Key:
        """Raises unless the server has said who the user is, or that it has no logins."""
        if self._endpoint and not self.account:
            async with self._asking:
                if not self.account:
                    await self._identify(self._endpoint, only_to_read)
        return place_of(self._scope, self.account)

    async def claim(self, own: LocalStore) -> None:
        async def nobodys(_: bool) -> Key:
            return place_of(self._scope, None)

        await self.place(False)
        if self.account:
            await LocalStore(UserRows(self._database, nobodys)).move_to(own)
            self._show_unclaimed(0)

    async def _identify(self, endpoint: Endpoint, only_to_read: bool) -> None:
        has_tag = await self._has_tag()
        if self._has_no_logins and not has_tag:
            return
        mark = self._scope, "logins", endpoint.url
        marks, *heads = await self._database.read(mark, *((self._scope, *key) for key in HEADS))
        known, unowned = marks[0] if marks else None, sum(map(len, heads))
        if known == _NO_LOGINS and not has_tag:
            self._has_no_logins = True
            return
        try:
            account = await endpoint.account(has_logins=bool(has_tag or known))
        except AgentError:
            # There is nothing to show, whoever is looking.
            if only_to_read and not (known or unowned):
                return
            raise
        if known != _LOGINS:
            # Guarded, because another tab may have learnt of the logins meanwhile.
            value = _LOGINS if account else _NO_LOGINS
            await self._database.write(put=[(mark, value)], guard=(mark, known))
        self.account, self._has_no_logins = account, not account
        if account:
            self._show_unclaimed(unowned)
