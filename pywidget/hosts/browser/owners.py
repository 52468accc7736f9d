"""Whose conversations a controller keeps in the browser, when a server has logins but no history.

Conversations from before the server was known to have logins do not say who wrote them. They are
shown to nobody until a user claims them.
"""

import asyncio
from collections.abc import Awaitable, Callable

from ...controller import Controller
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
        controller: Callable[[], Controller],
    ) -> None:
        """`has_tag` says whether any of the server's responses has named a user."""
        self._database = database
        self._scope = scope
        self._endpoint = endpoint
        self._has_tag = has_tag
        self._controller = controller
        self._asking = asyncio.Lock()
        self._has_no_logins = self._has_asked = False
        self.account: str | None = None

    async def place(self, only_to_read: bool) -> Key:
        """Raises unless the server has said who the user is, or that it has no logins."""
        if self._endpoint and not self.account:
            async with self._asking:
                if not self.account:
                    await self._identify(self._endpoint, only_to_read)
        return place_of(self._scope, self.account)

    async def claim(self) -> None:
        await self.place(False)
        if self.account:
            await self._store_of(None).move_to(self._store_of(self.account))
            self._controller().show_unclaimed(0)

    def _store_of(self, account: str | None) -> LocalStore:
        async def place(_: bool) -> Key:
            return place_of(self._scope, account)

        return LocalStore(UserRows(self._database, place))

    async def _identify(self, endpoint: Endpoint, only_to_read: bool) -> None:
        has_tag = await self._has_tag()
        # A site may have gained logins, so each page asks before it first writes.
        needs_no_request = not has_tag and (only_to_read or self._has_asked)
        if self._has_no_logins and needs_no_request:
            return
        mark = self._scope, "logins", endpoint.url
        marks, *heads = await self._database.read(mark, *((self._scope, *key) for key in HEADS))
        known, unowned = marks[0] if marks else None, sum(map(len, heads))
        if known == _NO_LOGINS and needs_no_request:
            self._has_no_logins = True
            return
        try:
            account = await endpoint.account(has_logins=has_tag or known == _LOGINS)
        except AgentError as error:
            is_only_offline = known == _NO_LOGINS and not (has_tag or error.locks_out)
            # In the second case there is nothing to show, whoever is looking.
            if is_only_offline or (only_to_read and not (known or unowned)):
                return
            raise
        self._has_asked = True
        if known != _LOGINS:
            # Guarded, because another tab may have learnt of the logins meanwhile.
            value = _LOGINS if account else _NO_LOGINS
            await self._database.write(put=[(mark, value)], guard=(mark, known))
        if account:
            await self._meet(account, unowned)
        self.account, self._has_no_logins = account, not account

    async def _meet(self, account: str, unowned: int) -> None:
        controller = self._controller()
        if self._has_no_logins:
            # Going on with the conversation on screen claims it. The others leave the list.
            if shown := controller.state.conversation:
                await self._store_of(None).move_to(self._store_of(account), shown.conversation_id)
            unowned = len(await self._store_of(None).list())
            controller.refresh_conversations()
        controller.show_unclaimed(unowned)
