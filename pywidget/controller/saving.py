"""An open conversation, and the saving of it: one write at a time, always of the newest."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ..errors import AgentError, Code, as_agent_error
from ..ports import ConversationStore
from ..protocol.messages import (
    EMPTY_CONTEXT,
    Context,
    Conversation,
    ConversationDetail,
    ConversationSave,
)
from ..tasks import ended, spawn
from .history import title_for

Save = asyncio.Future[AgentError | None]
"""Resolves to what went wrong, if anything. Most saves have nobody waiting to catch it."""


class PendingSaves:
    """The saves under way. Controllers that share one never read a conversation that another,
    perhaps already disposed, is still writing."""

    def __init__(self) -> None:
        self._threads: dict[Save, Thread] = {}

    def add(self, save: Save, thread: "Thread") -> None:
        self._threads[save] = thread
        save.add_done_callback(self._threads.pop)

    async def settled(self, conversation_id: str) -> None:
        await ended(*(save for save, t in self._threads.items() if t.id == conversation_id))

    def abandon(self, conversation_id: str) -> None:
        """The conversation is deleted, so however its saves end, they are no news."""
        for thread in self._threads.values():
            if thread.id == conversation_id:
                thread.deleted = True


class Thread:
    def __init__(
        self,
        store: ConversationStore,
        pending: PendingSaves,
        on_stored: Callable[["Thread", Conversation], None],
        listed: Callable[[], tuple[Conversation, ...]],
        image_title: str,
        detail: ConversationDetail | None = None,
    ) -> None:
        self._store = store
        self._pending = pending
        self._on_stored = on_stored
        self._listed = listed
        self._image_title = image_title
        self.conversation = detail.conversation if detail else None
        self.context = detail.context if detail else EMPTY_CONTEXT
        self.deleted = False
        self._new_title: str | None = None
        self._stored = self._wanted = self.context
        self._unconfirmed: list[Context] = []
        self._tried_to_create = False
        self._conflict: AgentError | None = None
        self._queued: Save | None = None
        self.last_save: Save | None = None

    @property
    def id(self) -> str | None:
        return self.conversation.conversation_id if self.conversation else None

    def save(self, context: Context) -> Save:
        self._wanted = context
        if self._queued is None:
            self._queued = self.last_save = spawn(self._save_after(self.last_save))
            self._pending.add(self._queued, self)
        return self._queued

    async def flush(self) -> None:
        """Raises unless the context is stored. Writes only if it was not yet."""
        if error := await asyncio.shield(self.save(self.context)):
            raise error

    async def rename(self, title: str) -> None:
        self._new_title = title
        error = await asyncio.shield(self.save(self._wanted))
        if self._new_title == title:
            self._new_title = None
        if error:
            raise error

    async def _save_after(self, previous: Save | None) -> AgentError | None:
        if previous and not previous.done():
            await ended(previous)
        try:
            try:
                self.conversation = self.conversation or await self._create()
            finally:
                self._queued = None
            changed = self._new_title or self._wanted != self._stored
            if self._conflict is None and changed and not self.deleted:
                await self._write(self.conversation, self._wanted)
        except Exception as error:
            return None if self.deleted else as_agent_error(error)
        return self._conflict

    async def _create(self) -> Conversation:
        title = title_for(self._wanted.messages, self._image_title)
        with suppress(Exception):
            if left_empty := await self._find_left_empty(title):
                return left_empty
        self._tried_to_create = True
        return await self._store.create(title)

    async def _find_left_empty(self, title: str) -> Conversation | None:
        """A lost response, a crash or a reload can come between creating and the first save."""
        for each in await self._store.list() if self._tried_to_create else self._listed():
            if (each.title, each.revision) == (title, 0):
                await self._pending.settled(each.conversation_id)
                found = await self._store.get(each.conversation_id)
                if not found.context.messages:
                    return found.conversation
        return None

    async def _write(self, conversation: Conversation, context: Context) -> None:
        body = ConversationSave(
            self._new_title or conversation.title, conversation.revision, context
        )
        try:
            self.conversation = await self._store.save(conversation.conversation_id, body)
        except Exception as error:
            if not (isinstance(error, AgentError) and error.code == Code.CONVERSATION_CONFLICT):
                self._unconfirmed.append(context)
                raise
            if ours := await self._find_own_write(conversation):
                self.conversation = ours
                await self._write(ours, context)
                return
            # Only the user can settle this, so later saves do not ask the store again.
            self._conflict = error
            raise
        self._stored = context
        self._unconfirmed.clear()
        if not self.deleted:
            self._on_stored(self, self.conversation)

    async def _find_own_write(self, conversation: Conversation) -> Conversation | None:
        """A save that failed for us may still have raised the revision."""
        if not self._unconfirmed:
            return None
        theirs = await self._store.get(conversation.conversation_id)
        attempts, self._unconfirmed = self._unconfirmed, []
        return theirs.conversation if theirs.context in attempts else None
