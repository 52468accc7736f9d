"""All of a user's conversations: the list, and the writers of those that are open or unsaved."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ..errors import AgentError, Code
from ..protocol.messages import Conversation
from ..tasks import ended, spawn
from .changes import Change
from .creating import create_once, title_for
from .record import Record
from .save_queue import Save
from .stores.outbox import Outbox, Unsaved
from .tabs import News
from .unsaved import UnsavedConversations
from .writer import ConversationWriter, Storage


class PendingSaves:
    """The saves under way. Controllers that share one never read a conversation that another,
    perhaps already disposed, is still writing."""

    def __init__(self) -> None:
        self.writers: dict[Save, ConversationWriter] = {}

    def add(self, save: Save, writer: ConversationWriter) -> None:
        if save not in self.writers:
            self.writers[save] = writer
            save.add_done_callback(self.writers.pop)

    async def settled(self, name: str) -> None:
        await ended(*(save for save, each in self.writers.items() if name in (each.id, each.key)))


@dataclass(frozen=True, slots=True)
class Watcher:
    on_change: Callable[[ConversationWriter | None], object]
    """The list may have changed, and so may this writer's conversation."""
    on_blob_failure: Callable[[ConversationWriter, AgentError], object]


class Library:
    def __init__(
        self, storage: Storage, pending: PendingSaves, watcher: Watcher, image_title: str
    ) -> None:
        self._storage = storage
        self._pending = pending
        self._watcher = watcher
        self._image_title = image_title
        self._stored: tuple[Conversation, ...] = ()
        self._list_edits = self._list_requests = 0
        self._has_read_outbox = False
        self._unsaved = UnsavedConversations()
        self._ids_by_key: dict[str, str] = {}
        self._loading: list[ConversationWriter] = []
        self.listed: tuple[Conversation, ...] = ()
        self.current = self.new()
        """The one on screen."""

    def new(self) -> ConversationWriter:
        witness = self._stored[0].conversation_id if self._stored else None
        return ConversationWriter(self._storage, self, witness)

    async def refresh(self) -> None:
        """Lists the store's conversations, and since it has answered, saves what is unsaved."""
        self._list_requests = request = self._list_requests + 1
        edits = None
        # A list that was requested before our own save or deletion would undo it on screen.
        while edits != self._list_edits:
            edits = self._list_edits
            stored = await self._storage.store.list()
        if request == self._list_requests or not self._stored:
            self._set_stored(stored)
        outbox = self._storage.outbox
        self._unsaved.save_again(lambda each: not outbox or outbox.is_for(each.witness, stored))
        if outbox and not self._has_read_outbox:
            with suppress(AgentError):
                await self._take_over(outbox, await outbox.all())
                self._has_read_outbox = True
        self._list()

    def lock(self) -> None:
        """Forgets the list, since the user may have gone."""
        self._list_edits += 1
        self._unsaved.withhold()
        self._has_read_outbox = False
        self._stored = self.listed = ()

    def discard_unsaved(self) -> None:
        self._unsaved.discard_all()
        self._list()
        self._watcher.on_change(None)

    def close(self) -> None:
        self._unsaved.close()

    async def open(self, name: str) -> ConversationWriter:
        """With what the store has now. A conversation has one writer, so it may be `current`."""
        writer = self._find(name := await self._once_saved(name)) or self.new()
        if writer not in set(self._unsaved):
            await self._load(writer, writer.id or name)
        return writer

    async def writer_of(self, name: str) -> ConversationWriter:
        return self.current if self.current.id == name else await self.open(name)

    async def record_of(self, name: str) -> Record:
        """For reading only."""
        if (writer := self._find(name)) and writer.record.nodes:
            return writer.record
        await self._storage.store.read(name, record := Record(), has_unsaved=False)
        return record

    async def delete(self, name: str) -> None:
        writer = self._find(name := await self._once_saved(name))
        listed = next((each for each in self.listed if each.conversation_id == name), None)
        if not (writer and writer.id is None and writer in set(self._unsaved)):
            await self._storage.store.delete(name := (writer and writer.id) or name)
        if outbox := self._storage.outbox:
            with suppress(AgentError):
                for each in await outbox.all():
                    if name in (each.name, each.key) or (writer and writer.key == each.key):
                        await outbox.remove(each.row_id)
        if listed:
            self._storage.announce(News(listed, Change(()), deleted=True))
        self._forget(name)

    def hear(self, news: News) -> None:
        """From another tab, whose user may be another if the server names none."""
        name = news.conversation.conversation_id
        if news.deleted:
            self._forget(name)
            self._watcher.on_change(self.current)
            return
        self._tell_writers(news, None)
        known = next((each for each in self._stored if each.conversation_id == name), None)
        if not known:
            if news.change.entries or not news.running:
                spawn(self._refresh_quietly())
        elif known.revision < news.conversation.revision:
            self._move_to_top(news.conversation)
            self._watcher.on_change(None)

    async def catch_up(self) -> None:
        """For a tab that could not hear any news for a while."""
        if (writer := self.current).id:
            await self._reload(writer, writer.id, follow=True)
        await self._refresh_quietly()

    def on_saving(self, writer: ConversationWriter, save: Save) -> None:
        self._pending.add(save, writer)

    def on_saved(self, writer: ConversationWriter, *, first: bool) -> None:
        assert writer.conversation
        before = [(each.conversation_id, each.title) for each in self.listed[:1]]
        if self._unsaved.remove(writer):
            self._ids_by_key[writer.key] = writer.conversation.conversation_id
        self._move_to_top(writer.conversation)
        # A turn saves several times a second, and each new state costs the page a frame.
        only_its_revision = before == [(writer.id, writer.conversation.title)]
        if first or writer.failures or not (writer.presence.here and only_its_revision):
            self._watcher.on_change(writer)

    def on_failure(self, writer: ConversationWriter, error: AgentError) -> None:
        if error.code == Code.CONVERSATION_NOT_FOUND:
            self._unsaved.remove(writer)
        elif writer.has_unsaved:
            self._unsaved.add(writer, title_for(writer.record, self._image_title), error)
        self._list()
        self._watcher.on_change(writer)

    def on_blob_failure(self, writer: ConversationWriter, error: AgentError) -> None:
        self._watcher.on_blob_failure(writer, error)

    def on_change(self, writer: ConversationWriter) -> None:
        self._watcher.on_change(writer)

    def on_news(self, writer: ConversationWriter, news: News) -> None:
        self._storage.announce(news)
        self._tell_writers(news, writer)

    async def create(self, writer: ConversationWriter) -> Conversation:
        title = title_for(writer.record, self._image_title)
        tried_before = writer.failures or writer in set(self._unsaved)
        # An empty conversation that another writer is about to fill is not free.
        taken = {each.id for each in (*self._pending.writers.values(), *self._unsaved)}
        listed = None if tried_before else self._stored
        return await create_once(self._storage.store, writer.record, title, listed, taken)

    async def _once_saved(self, name: str) -> str:
        """One that was listed as unsaved may have got its id since."""
        await self._pending.settled(name)
        return self._ids_by_key.get(name, name)

    def _writers(self) -> list[ConversationWriter]:
        return list(dict.fromkeys([self.current, *self._unsaved, *self._loading]))

    def _find(self, name: str) -> ConversationWriter | None:
        found = (each for each in self._writers() if name in (each.id, each.key))
        return next((each for each in found if not each.deleted), None)

    async def _load(self, writer: ConversationWriter, name: str, *, follow: bool = True) -> None:
        if not writer.id:
            writer.key = name
        self._loading.append(writer)
        try:
            await writer.load(name, follow=follow)
        finally:
            self._loading.remove(writer)

    async def _reload(self, writer: ConversationWriter, name: str, *, follow: bool) -> None:
        try:
            await self._load(writer, name, follow=follow)
        except AgentError as error:
            if error.code == Code.CONVERSATION_NOT_FOUND and not writer.has_unsaved:
                self._forget(name)
        self._watcher.on_change(writer)

    async def _refresh_quietly(self) -> None:
        with suppress(AgentError):
            await self.refresh()
            self._watcher.on_change(None)

    def _tell_writers(self, news: News, sender: ConversationWriter | None) -> None:
        name = news.conversation.conversation_id
        for writer in self._writers():
            if writer is not sender and name in (writer.id, writer.key):
                if not (writer.hear(news) or writer in self._loading):
                    spawn(self._reload(writer, name, follow=False))
                self._watcher.on_change(writer)

    async def _take_over(self, outbox: Outbox, left: list[Unsaved]) -> None:
        """What earlier pages could not save."""
        for name in dict.fromkeys(e.name for e in left if outbox.is_for(e.witness, self._stored)):
            rows = [each for each in left if each.name == name]
            keys = {each.key for each in (*self._writers(), *self._pending.writers.values())}
            if keys & {each.key for each in rows} or self._find(name):
                continue
            writer = ConversationWriter(self._storage, self, rows[0].witness, name)
            if rows[0].conversation:
                spawn(self._resume(writer, outbox, rows))
            else:
                await writer.take_over(rows)
                self._unsaved.add(writer, title_for(writer.record, self._image_title))

    async def _resume(
        self, writer: ConversationWriter, outbox: Outbox, rows: list[Unsaved]
    ) -> None:
        """Loading a conversation saves what was left of it."""
        try:
            await self._load(writer, writer.key)
        except AgentError as error:
            if error.code == Code.CONVERSATION_NOT_FOUND:
                with suppress(AgentError):
                    for each in rows:
                        await outbox.remove_if_unchanged(each)

    def _forget(self, name: str) -> None:
        for writer in [*self._writers(), *self._pending.writers.values()]:
            if name in (writer.id, writer.key):
                writer.discard()
                self._unsaved.remove(writer)
        self._list_edits += 1
        self._set_stored(tuple(each for each in self._stored if each.conversation_id != name))

    def _move_to_top(self, conversation: Conversation) -> None:
        self._list_edits += 1
        name = conversation.conversation_id
        self._set_stored((conversation, *(c for c in self._stored if c.conversation_id != name)))

    def _set_stored(self, stored: tuple[Conversation, ...]) -> None:
        self._stored = stored
        self._list()

    def _list(self) -> None:
        if unsaved := self._unsaved.listed:
            ids = {each.conversation_id for each in self._stored}
            unsaved = [each for each in unsaved if each.conversation_id not in ids]
        self.listed = (*unsaved, *self._stored) if unsaved else self._stored
