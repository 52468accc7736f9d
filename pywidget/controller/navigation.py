"""The intents that choose and manage conversations.

There is at most one navigation and one turn. Each is its own generation: it publishes only for
as long as it is the current one, so a late result never overwrites a newer state.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any

from .. import utf16
from ..errors import AgentError, Code, as_agent_error
from ..events import Cancelled
from ..limits import MAX_TITLE_LENGTH
from ..ports import ConversationStore
from ..protocol.messages import Conversation, ConversationDetail
from ..tasks import ended, spawn
from ..trace import TraceLog
from .bookmark import Bookmark
from .export import HEADINGS, as_markdown
from .history import is_unfinished
from .saving import PendingSaves, Thread
from .search import Search
from .state import BUSY, FRESH_START, NAVIGATING, RUNNING, AgentState, Notice, StateStore, Status
from .turn import Turn

Done = Awaitable[None]


class Navigator:
    def __init__(
        self,
        conversations: ConversationStore,
        bookmark: Bookmark | None,
        traces: TraceLog | None,
        pending_saves: PendingSaves | None,
        image_title: str,
        list_limit: int | None,
    ) -> None:
        self._state = StateStore()
        self._store = conversations
        self._search = Search(conversations)
        self._bookmark = bookmark or Bookmark()
        self._traces = traces
        self._pending_saves = pending_saves or PendingSaves()
        self._image_title = image_title
        self._list_limit = list_limit
        self._thread = self._new_thread()
        self._turn: Turn | None = None
        self._navigation: asyncio.Task[None] | None = None
        self._queued_question: asyncio.Task[None] | None = None
        self._failed_navigation: Callable[[], Done] | None = None
        self._loading_id: str | None = None
        self._list_generation = 0
        self._list_edits = 0
        self._disposed = False
        self._traces_hidden = False
        self._show_traces()
        self._state.subscribe(self._hide_traces_while_logged_out)

    @property
    def state(self) -> AgentState:
        return self._state.value

    def subscribe(self, listener: Callable[[AgentState], None]) -> Callable[[], object]:
        return self._state.subscribe(listener)

    def initialize(self, preferred_id: str | None = None) -> Done:
        async def open_first() -> None:
            await self._list()
            wanted = preferred_id or await self._bookmark.get()
            self._require_current()
            listed = [conversation.conversation_id for conversation in self.state.conversations]
            if listed:
                self._state.update(status=Status.LOADING_CONVERSATION)
                await self._load(wanted if wanted in listed else listed[0])
            else:
                self._open(self._new_thread(), Status.IDLE)

        return self._navigate(Status.LOADING_CONVERSATIONS, open_first)

    def recover(self, conversation_id: str | None, cause: AgentError) -> Done:
        """Take over from a controller that died, at its last saved state, and say what happened."""

        async def report(reopened: Done, navigation: asyncio.Task[None] | None) -> None:
            await reopened
            user_moved_on = (
                self._turn or self._queued_question or self._navigation is not navigation
            )
            if not (user_moved_on or self.state.error):
                self._state.fail(cause)

        done = self.initialize(conversation_id) if conversation_id else self.refresh_conversations()
        return spawn(report(done, self._navigation))

    def refresh_conversations(self) -> Done:
        async def refresh() -> None:
            try:
                await self._list()
            except Exception as cause:
                error = as_agent_error(cause)
                if error.locks_out or self.state.status not in BUSY:
                    self._fail_until_listed(error)
                else:
                    self._state.warn(Notice("list-unavailable", error.message))

        return ended() if self._disposed else spawn(refresh())

    def lock_out(self, error: AgentError) -> None:
        """The page has learnt that the user has gone."""
        if not (self._disposed or self._state.logged_out):
            self._fail_until_listed(error)

    def load_conversation(self, conversation_id: str) -> Done:
        return self._navigate(Status.LOADING_CONVERSATION, lambda: self._load(conversation_id))

    def start_new_conversation(self) -> None:
        if not self._disposed:
            self._interrupt()
            self._open(self._new_thread(), Status.IDLE, notices=())

    async def delete_conversation(self, conversation_id: str) -> None:
        """Unlike most intents this raises when it fails, and leaves the state alone."""
        if self._disposed:
            return
        await self._pending_saves.settled(conversation_id)
        await self._store.delete(conversation_id)
        self._list_edits += 1
        self._pending_saves.abandon(conversation_id)
        remaining = self._listed_except(conversation_id)
        navigating = self.state.status in NAVIGATING
        if on_screen := self._thread.id == conversation_id:
            self._thread.deleted = True
        if self._loading_id == conversation_id if navigating else on_screen:
            self._interrupt()
            self._open(self._new_thread(), Status.IDLE, conversations=remaining)
        elif on_screen:
            self._open(self._new_thread(), self.state.status, conversations=remaining)
        else:
            self._state.update(conversations=remaining)
        if self._traces:
            await self._traces.remove(conversation_id)

    async def rename_conversation(self, conversation_id: str, title: str) -> None:
        """Raises when it fails, like `delete_conversation`."""
        title = " ".join(title.split())
        if not 0 < utf16.length(title) <= MAX_TITLE_LENGTH:
            problem = f"A title needs 1 to {MAX_TITLE_LENGTH} characters."
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        if not self._disposed:
            await (await self._thread_of(conversation_id)).rename(title)

    async def export_conversation(
        self, conversation_id: str, headings: Mapping[str, str] | None = None
    ) -> str:
        """As Markdown. Raises when it fails, like `delete_conversation`."""
        thread = await self._thread_of(conversation_id)
        title = thread.conversation.title if thread.conversation else None
        return as_markdown(title, thread.context.messages, {**HEADINGS, **(headings or {})})

    async def search_conversations(self, query: str) -> tuple[str, ...]:
        """Raises when it fails, like `delete_conversation`."""
        return await self._search.find(query, self.state.conversations)

    def close_conversation(self) -> Done:
        """Like `start_new_conversation`, but resolves once the old one has been saved."""
        self._interrupt()
        saved = ended(self._turn.finished if self._turn else None, self._thread.last_save)
        self.start_new_conversation()
        return saved

    def dispose(self) -> Done:
        self._disposed = True
        self._state.drop_listeners()
        return self.close_conversation()

    async def _thread_of(self, conversation_id: str) -> Thread:
        """The open thread if it is that conversation's, since a second would conflict with it."""
        if self._thread.id == conversation_id and self._loading_id != conversation_id:
            return self._thread
        await self._pending_saves.settled(conversation_id)
        detail = await self._store.get(conversation_id)
        await ended(self._navigation)
        return self._thread if self._thread.id == conversation_id else self._new_thread(detail)

    def _show_traces(self) -> None:
        if self._traces:
            self._traces.show(None if self._traces_hidden else self._thread.id or self._thread)

    def _hide_traces_while_logged_out(self, _: AgentState) -> None:
        if self._traces_hidden != self._state.logged_out:
            self._traces_hidden = self._state.logged_out
            self._show_traces()

    def _new_thread(self, detail: ConversationDetail | None = None) -> Thread:
        return Thread(
            self._store,
            self._pending_saves,
            self._stored,
            lambda: self.state.conversations,
            self._image_title,
            detail,
        )

    def _open(self, thread: Thread, status: Status, **changes: Any) -> None:
        if thread is not self._thread:
            changes |= {"allowed_tools": (), "tool_runs": ()}
        if any(map(is_unfinished, thread.context.messages[-1:])):
            changes["run_outcome"] = Cancelled()
        self._thread = thread
        self._bookmark.set(thread.id)
        self._show_traces()
        self._state.update(
            **FRESH_START | changes,
            status=status,
            conversation=thread.conversation,
            messages=thread.context.messages,
            model_state=thread.context.model_state,
        )

    def _stored(self, thread: Thread, conversation: Conversation) -> None:
        self._list_edits += 1
        if self._traces:
            self._traces.attach(thread, conversation.conversation_id)
        if self._state.logged_out:
            return
        listed = (conversation, *self._listed_except(conversation.conversation_id))
        if thread is not self._thread:
            self._state.update(conversations=listed)
            return
        self._bookmark.set(thread.id)
        self._state.update(conversations=listed, conversation=conversation)

    def _listed_except(self, conversation_id: str) -> tuple[Conversation, ...]:
        return tuple(c for c in self.state.conversations if c.conversation_id != conversation_id)

    async def _list(self) -> None:
        self._list_generation = generation = self._list_generation + 1
        edits, error = None, self.state.error
        # A list that was requested before our own save or deletion would undo it on screen.
        while edits != self._list_edits:
            edits = self._list_edits
            conversations = await self._store.list()
        if self._state.logged_out and self.state.error is not error:
            return
        if generation == self._list_generation or asyncio.current_task() is self._navigation:
            self._state.update(conversations=conversations)
            if len(conversations) == self._list_limit:
                limit = f"The server lists the newest {self._list_limit}."
                self._state.warn(Notice("list-full", limit))

    def _fail_until_listed(self, error: AgentError) -> None:
        if self._turn and self.state.status in RUNNING:
            self._turn.fail(error)
        else:
            self._interrupt()
            self._failed_navigation = self._relist
            self._state.fail(error)

    def _relist(self) -> Done:
        async def relist() -> None:
            await self._list()
            thread = self._thread
            # The list's failure may have taken the place of a save's.
            if thread.context.messages:
                await thread.flush()
            self._require_current()
            self._open(thread, Status.DONE if thread.context.messages else Status.IDLE)

        return self._navigate(Status.LOADING_CONVERSATIONS, relist)

    async def _load(self, conversation_id: str) -> None:
        self._loading_id = conversation_id
        await self._pending_saves.settled(conversation_id)
        detail = await self._store.get(conversation_id)
        self._require_current()
        self._open(self._new_thread(detail), Status.DONE)

    def _navigate(self, status: Status, work: Callable[[], Coroutine[Any, Any, None]]) -> Done:
        async def navigate() -> None:
            try:
                await work()
            except Exception as error:
                self._require_current()
                self._failed_navigation = lambda: self._navigate(status, work)
                self._state.fail(error)

        if self._disposed:
            return ended()
        self._interrupt()
        self._navigation = spawn(navigate())
        self._state.update(**FRESH_START, status=status, notices=())
        return ended(self._navigation)

    def _require_current(self) -> None:
        if asyncio.current_task() is not self._navigation:
            raise asyncio.CancelledError

    def _interrupt(self) -> None:
        self._failed_navigation = self._loading_id = None
        self._drop_queued_question()
        if self._navigation:
            self._navigation.cancel()
            self._navigation = None
        if self._turn:
            self._turn.leave()

    def _drop_queued_question(self) -> None:
        if self._queued_question:
            self._queued_question.cancel()
            self._queued_question = None
