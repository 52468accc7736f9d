"""Whose conversations a controller keeps in the browser, and so where they are.

    [scope, ...]                    of a site with no logins
    [scope, "user", account, ...]   of one user of a server with logins
    [scope, "logins", endpoint]     what is known of that server: see `_NO_LOGINS`

Conversations from before a server was known to have logins do not say who wrote them. They move,
once, to the first user whom the server names.
"""

import asyncio
from collections.abc import Awaitable, Callable

from ...errors import AgentError
from ...protocol.wire import Endpoint
from .local_records import Key, LocalRecords

# Any other value is the account to which the earlier conversations are being moved.
_NO_LOGINS, _LOGINS = "no", "yes"


class Owners:
    def __init__(
        self,
        records: LocalRecords,
        scope: str,
        endpoint: Endpoint | None = None,
        has_tag: Callable[[], Awaitable[bool]] | None = None,
    ) -> None:
        """`has_tag` says whether any of the server's responses has named a user."""
        self._records = records
        self._scope = scope
        self._endpoint = endpoint
        self._has_tag = has_tag
        self._asking = asyncio.Lock()
        self._has_no_logins = False
        self.account: str | None = None

    async def place(self, *, only_to_read: bool = False) -> Key:
        """Raises unless the server has said who the user is, or that it has no logins."""
        if self._endpoint and not self.account:
            async with self._asking:
                if not self.account:
                    await self._identify(self._endpoint, only_to_read)
        return place_of(self._scope, self.account)

    async def _identify(self, endpoint: Endpoint, only_to_read: bool) -> None:
        has_tag = self._has_tag and await self._has_tag()
        if self._has_no_logins and not has_tag:
            return
        mark = self._scope, "logins", endpoint.url
        marks, unowned = await self._records.read(mark, (self._scope, "head"))
        known = marks[0] if marks else None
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
        if known in (None, _NO_LOGINS):
            # Guarded, because in another tab someone else may have been first.
            await self._records.write(put=[(mark, account or _NO_LOGINS)], guard=(mark, known))
        if account and await self._records.read(mark) == [[account]]:
            await self._records.move((self._scope,), place_of(self._scope, account))
            await self._records.write(put=[(mark, _LOGINS)])
        self.account, self._has_no_logins = account, not account


def place_of(scope: str, account: str | None) -> Key:
    return (scope, "user", account) if account else (scope,)
