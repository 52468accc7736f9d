"""Chooses and manages conversations.

There is at most one navigation. It publishes only for as long as it is the current one, so a late
result never overwrites a newer state.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any

from .. import utf16
from ..conversation.export import HEADINGS, as_markdown
from ..conversation.library import Library, Watcher
from ..conversation.pending import PendingSaves
from ..conversation.search import Search
from ..conversation.writer import ConversationWriter, Storage
from ..errors import AgentError, Code, as_agent_error
from ..limits import MAX_TITLE_LENGTH
from ..tasks import ended, spawn
from ..trace import TraceLog
from .bookmark import Bookmark
from .display import Display
from .state import BUSY, FRESH_START, NAVIGATING, Notice, StateStore, Status

Done = Awaitable[None]


class Navigator:
    def __init__(
        self,
        storage: Storage,
        end_turn: Callable[[AgentError | None], bool],
        *,
        bookmark: Bookmark,
        traces: TraceLog | None,
        pending_saves: PendingSaves,
        image_title: str,
        list_limit: Callable[[], int | None],
    ) -> None:
        """`end_turn` makes a running turn fail with that error, or without one leave the screen.
        It says whether there was one."""
        self._state = StateStore()
        watcher = Watcher(self._on_change, self._on_blob_failure, self.lock_out)
        self.library = Library(storage, pending_saves, watcher, image_title)
        self.display = Display(self._state, self.library, bookmark, traces)
        self._end_turn = end_turn
        self._search = Search(self.library.record_of)
        self._bookmark = bookmark
        self._traces = traces
        self._list_limit = list_limit
        self._loading_id: str | None = None
        self.task: asyncio.Task[None] | None = None
        self.try_again: Callable[[], Done] | None = None
        """Set if the last navigation failed."""
        self.closed = False

    def initialize(self, preferred_id: str | None = None) -> Done:
        async def open_first() -> None:
            await self._list()
            wanted = preferred_id or await self._bookmark.get()
            self._require_current()
            listed = [conversation.conversation_id for conversation in self.library.listed]
            if listed:
                self._state.update(status=Status.LOADING_CONVERSATION)
                await self._load(wanted if wanted in listed else listed[0])
            else:
                self.display.open(self.library.new(), Status.IDLE)

        return self._navigate(Status.LOADING_CONVERSATIONS, open_first)

    def refresh(self) -> Done:
        async def refresh() -> None:
            try:
                await self._list()
            except Exception as cause:
                error = as_agent_error(cause)
                if error.locks_out or self._state.value.status not in BUSY:
                    self._fail_until_listed(error)
                else:
                    self._state.warn(Notice("list-unavailable", error.message))

        return ended() if self.closed else spawn(refresh())

    def relist(self) -> Done:
        """Lists again after a failure, and returns to the conversation that was on screen."""

        async def relist() -> None:
            await self._list()
            self._require_current()
            self.library.show(writer := self.library.back_from_lock())
            # The list's failure may have taken the place of a save's.
            await writer.flush()
            self._require_current()
            self.display.open(writer, Status.DONE if writer.record.nodes else Status.IDLE)

        return self._navigate(Status.LOADING_CONVERSATIONS, relist)

    def lock_out(self, error: AgentError) -> None:
        """The page has learnt that the user has gone."""
        if not (self.closed or self._state.logged_out):
            self._fail_until_listed(error)

    def load(self, conversation_id: str) -> Done:
        return self._navigate(Status.LOADING_CONVERSATION, lambda: self._load(conversation_id))

    def start_new(self) -> None:
        if not self.closed:
            self.interrupt()
            self.display.open(self.library.new(), Status.IDLE, notices=())

    def save(self, writer: ConversationWriter) -> Done:
        """Shows that conversation, and saves what is unsaved in it."""

        async def save() -> None:
            await writer.flush()
            self._require_current()
            self.display.open(writer, Status.DONE)

        self.interrupt()
        writer.save()
        self.display.open(writer, Status.SAVING)
        return self._navigate(Status.SAVING, save)

    async def delete(self, conversation_id: str) -> None:
        if self.closed:
            return
        await self.library.delete(conversation_id)
        if self._loading_id == conversation_id:
            self.start_new()
        if self._traces:
            await self._traces.remove(conversation_id)

    async def rename(self, conversation_id: str, title: str) -> None:
        title = " ".join(title.split())
        if not 0 < utf16.length(title) <= MAX_TITLE_LENGTH:
            problem = f"A title needs 1 to {MAX_TITLE_LENGTH} characters."
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        if not self.closed:
            await (await self.library.writer_of(conversation_id)).rename(title)

    async def export(self, conversation_id: str, headings: Mapping[str, str] | None) -> str:
        writer = await self.library.writer_of(conversation_id)
        return await as_markdown(writer, {**HEADINGS, **(headings or {})})

    async def search(self, query: str) -> tuple[str, ...]:
        return await self._search.find(query, self._state.value.conversations)

    def interrupt(self) -> None:
        """Ends whatever has the screen: a navigation or a turn."""
        self.try_again = self._loading_id = None
        if self.task:
            self.task.cancel()
            self.task = None
        self._end_turn(None)

    def _on_change(self, writer: ConversationWriter | None) -> None:
        if writer and writer.id and self._traces:
            self._traces.attach(writer, writer.id)
        state = self._state.value
        # The list can be back before the error has been cleared.
        if self._state.logged_out and not state.conversations:
            return
        if self._state.logged_out or writer is not self.library.current:
            self._state.update(conversations=self.display.listed())
        elif writer.deleted and state.status in NAVIGATING:
            self.display.open(self.library.new(), state.status)
        elif writer.deleted:
            self.start_new()
        elif state.status in BUSY:
            self.display.show()
        else:
            self._show_at_rest(writer)

    def _show_at_rest(self, writer: ConversationWriter) -> None:
        """Another tab has changed the conversation, or a save has succeeded at last."""
        state, changes = self._state.value, self.display.contents()
        if (
            changes["messages"] != state.messages
            or changes["busy_elsewhere"] != state.busy_elsewhere
        ):
            changes["run_outcome"] = self.display.stored_outcome()
            # The error of a turn that another tab has taken further has nothing left to offer.
            if state.error and not (writer.is_failing or self.try_again):
                changes |= {"error": None, "status": Status.DONE}
        if writer.failures and not writer.is_failing:
            changes["notices"] = tuple(each for each in state.notices if each.kind != "not-saved")
            if state.error in writer.failures:
                self.try_again = None
                changes |= {"error": None, "status": Status.DONE}
        self.display.show(**changes)

    def _on_blob_failure(self, writer: ConversationWriter, error: AgentError) -> None:
        if writer is self.library.current and not self._state.logged_out:
            self._state.warn(Notice("output-not-saved", error.message))

    async def _list(self) -> None:
        error = self._state.value.error
        await self.library.refresh()
        if self._state.logged_out and self._state.value.error is not error:
            return
        self._state.update(conversations=self.library.listed)
        if len(self.library.listed) == (limit := self._list_limit()):
            self._state.warn(Notice("list-full", f"The server lists the newest {limit}."))

    def _fail_until_listed(self, error: AgentError) -> None:
        if not self._end_turn(error):
            self.interrupt()
            self.try_again = self.relist
            self._state.fail(error)

    async def _load(self, conversation_id: str) -> None:
        self._loading_id = conversation_id
        writer = await self.library.open(conversation_id)
        self._require_current()
        if writer.deleted:
            writer = self.library.new()
        self.display.open(
            writer,
            Status.DONE if writer.id or writer.record.nodes else Status.IDLE,
            allowed_tools=(),
        )
        self._loading_id = None
        if writer.failures:
            self._state.warn(Notice("not-saved", writer.failures[-1].message))

    def _navigate(self, status: Status, work: Callable[[], Coroutine[Any, Any, None]]) -> Done:
        async def navigate() -> None:
            try:
                await work()
            except Exception as error:
                self._require_current()
                self.try_again = lambda: self._navigate(status, work)
                self._state.fail(error)

        if self.closed:
            return ended()
        self.interrupt()
        self.task = spawn(navigate())
        self._state.update(**FRESH_START, status=status, notices=())
        return ended(self.task)

    def _require_current(self) -> None:
        if asyncio.current_task() is not self.task:
            raise asyncio.CancelledError
