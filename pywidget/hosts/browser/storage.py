"""Where a controller's conversations are kept, and how its tabs hear of each other's changes."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from ...controller import Controller, Notice
from ...conversation.stores.local import LocalStore
from ...conversation.stores.outbox import Outbox
from ...conversation.stores.ports import Key, RecordStore
from ...conversation.stores.split import SplitStore
from ...conversation.tabs import News
from ...conversation.writer import Storage
from ...errors import AgentError, Code
from ...protocol.json_codec import dumps, read
from ...protocol.wire import Endpoint, HttpConversations
from ...protocol.wire.records import HttpRecords
from ...tasks import spawn
from .bridge import Remote
from .database import Database, UserRows, place_of
from .owners import Owners
from .remote import RemoteConversations

Home = Literal["browser", "server", "host"]
"""The last is a `conversationClient` of the page's own."""


class BrowserStorage:
    def __init__(
        self,
        page: Remote,
        database: Database,
        scope: str,
        home: Home,
        endpoint: Endpoint | None,
        controller: Callable[[], Controller],
        on_renamed: Callable[[str, str | None], object],
    ) -> None:
        self._page = page
        self._database = database
        self._scope = scope
        self._controller = controller
        self._server = endpoint if home == "server" else None
        self._name = self._server.url if self._server else home
        self._owners = Owners(
            database,
            scope,
            endpoint if home == "browser" else None,
            partial(page.call, "hasTag"),
            controller,
        )
        rows = UserRows(database, self._place)
        self._local = LocalStore(rows)
        if home == "browser":
            self.storage = Storage(self._local, None, self._announce, on_renamed)
            return
        messages = HttpConversations(self._server) if self._server else RemoteConversations(page)
        store: RecordStore = SplitStore(messages, rows, self._name, self._warn)
        if self._server:
            store = HttpRecords(self._server, store)
        outbox = Outbox(rows, self._name, lambda: bool(self.account))
        self.storage = Storage(store, outbox, self._announce, on_renamed)

    @property
    def account(self) -> str | None:
        return self._server.named_account if self._server else self._owners.account

    def hear(self, text: str) -> None:
        # A tab of a later build may say things that this one cannot read.
        with suppress(ValueError):
            name, account, news = json.loads(text)
            if news is None and account in (None, self.account):
                self._forget_erased()
            elif (name, account) == (self._name, self.account):
                self._controller().hear(read(News, news))

    async def claim(self) -> None:
        await self._owners.claim()

    async def erase(self) -> None:
        self._controller().discard_unsaved()
        with suppress(AgentError):
            await self._place(False)
        await self._database.erase(self._scope, self.account)
        self._announce(None)

    def _forget_erased(self) -> None:
        """Or this tab would go on showing it, and write it back."""
        (controller := self._controller()).discard_unsaved()
        if self.storage.store is self._local:
            spawn(controller.catch_up())

    async def _place(self, only_to_read: bool) -> Key:
        if not self._server:
            return await self._owners.place(only_to_read)
        if not self._server.has_answered:
            raise AgentError(Code.STORAGE_FAILED, "The server has not said yet who the user is.")
        return place_of(self._scope, self.account)

    def _announce(self, news: News | None) -> None:
        """None says that the storage has been erased."""
        self._page.notify("announce", dumps([self._name, self.account, news]))

    def _warn(self, error: AgentError) -> None:
        self._controller().warn(Notice("versions-not-saved", error.message))
