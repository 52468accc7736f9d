"""All of a user's conversations. It gives each one in use a single writer, and keeps the list and
those writers up to date with each other and with other tabs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ..errors import AgentError, Code
from ..protocol.messages import Conversation
from ..tasks import spawn
from .changes import Change
from .creating import create_once, title_for
from .entries import Entry
from .listing import Listing
from .pending import PendingSaves
from .record import Record
from .rewrites import standing_alone
from .save_queue import Save
from .stores.outbox import Outbox, Unsaved
from .tabs import News
from .unsaved import UnsavedConversations
from .writer import ConversationWriter, Storage

_MAX_WITNESSES = 20


@dataclass(frozen=True, slots=True)
class Watcher:
    on_change: Callable[[ConversationWriter | None], object]
    """The list may have changed, and so may this writer's conversation."""
    on_blob_failure: Callable[[ConversationWriter, AgentError], object]
    on_lock_out: Callable[[AgentError], object]


class Library:
    def __init__(
        self, storage: Storage, pending: PendingSaves, watcher: Watcher, image_title: str
    ) -> None:
        self._storage = storage
        self._outbox = outbox = storage.outbox
        self._pending = pending
        self._watcher = watcher
        self._image_title = image_title
        self._listing = Listing(storage.store)
        self._unsaved = UnsavedConversations(
            self._listing, lambda: not outbox or outbox.knows_user(), self._refresh_soon
        )
        self._has_read_outbox = False
        self._ids_by_key: dict[str, str] = {}
        self._deleted: set[str] = set()
        self._loading: list[ConversationWriter] = []
        self._hidden: ConversationWriter | None = None
        self.current = self.new()
        """The one on screen."""

    @property
    def listed(self) -> tuple[Conversation, ...]:
        unsaved, stored = self._unsaved.listed, self._listing.conversations
        return (*unsaved, *stored) if unsaved else stored

    @property
    def current_conversation(self) -> Conversation | None:
        writer = self.current
        return writer.conversation if writer.is_stored else self._unsaved.listed_as(writer)

    def show(self, writer: ConversationWriter) -> None:
        self.current, self._hidden = writer, None

    def new(self, key: str | None = None) -> ConversationWriter:
        return ConversationWriter(self._storage, self, key)

    async def refresh(self) -> None:
        """Lists the store's conversations, and since it has answered, saves what is unsaved."""
        await self._listing.fetch()
        self._unsaved.save_again()
        if self._outbox and not self._has_read_outbox:
            with suppress(AgentError):
                await self._take_over(self._outbox, await self._outbox.all())
                self._has_read_outbox = True

    async def open(self, name: str) -> ConversationWriter:
        """With what the store has now. It may be `current`."""
        writer = self._find(name := await self._once_saved(name)) or self.new(name)
        # One that is being loaded can have entries before it has learnt its id.
        is_new = writer.record.nodes and not writer.id and writer not in self._loading
        if not (writer.is_failing or is_new):
            await self._load(writer)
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
        if not (writer and writer.id is None and self._unsaved.listed_as(writer)):
            await self._storage.store.delete(name := (writer and writer.id) or name)
        if self._outbox:
            await self._outbox.remove_all_of({name, writer.key if writer else name})
        if listed:
            self._storage.announce(News(listed, Change(()), deleted=True))
        if writer:
            self.give_up(writer)
        self._forget(name)

    def give_up(self, writer: ConversationWriter) -> None:
        """What it could not save has been copied elsewhere."""
        writer.discard()
        self._unsaved.remove(writer)

    def discard_unsaved(self) -> None:
        self._unsaved.discard_all()
        self._watcher.on_change(self.current)

    def close(self) -> None:
        self._unsaved.close()

    # A login that ends

    def lock(self) -> None:
        """Puts all out of sight, since the next user may be someone else."""
        self._listing.clear()
        self._unsaved.withhold()
        self._has_read_outbox = False
        if self.current.record.nodes:
            self._hidden, self.current = self.current, self.new()

    def back_from_lock(self) -> ConversationWriter:
        """After a refresh: what was on screen, if its user is the one who is back."""
        hidden = self._hidden
        if self.current.record.nodes or not hidden or hidden.deleted:
            return self.current
        return hidden if self._unsaved.is_the_users(hidden.witnesses) else self.current

    # Other tabs

    def hear(self, news: News) -> None:
        """Its sender's user may be another, so a new conversation is not listed on its word."""
        name = news.conversation.conversation_id
        if news.deleted:
            self._forget(name)
            return
        self._tell_writers(news, None)
        if not (known := self._listing.find(name)):
            if news.change.entries or news.change.title:
                self._refresh_soon()
        elif known.revision < news.conversation.revision:
            self._listing.move_to_top(news.conversation)
            self._watcher.on_change(None)

    async def catch_up(self) -> None:
        """For a tab that could not hear any news for a while."""
        if self.current.id:
            await self._reload(self.current, follow=True)
        await self._refresh_quietly()

    # What writers report

    def witnesses(self) -> tuple[str, ...]:
        return tuple(each.conversation_id for each in self._listing.conversations[:_MAX_WITNESSES])

    async def create(self, writer: ConversationWriter) -> Conversation:
        tried_before = writer.failures or self._unsaved.listed_as(writer)
        listed = None if tried_before else self._listing.conversations
        # An empty conversation that another writer is about to fill is not free.
        taken = {each.id for each in (*self._pending.writers, *self._unsaved)}
        store, title = self._storage.store, title_for(writer.record, self._image_title)
        created = await create_once(store, writer.record, title, listed, taken)
        if created.conversation_id in self._deleted:
            # It was found in the store a moment before its deletion.
            created = await store.create(title)
        self._unsaved.created_here.add(created.conversation_id)
        if self._unsaved.listed_as(writer):
            self._ids_by_key[writer.key] = created.conversation_id
            self._storage.on_renamed(writer.key, created.conversation_id)
        return created

    def on_saving(self, writer: ConversationWriter, save: Save) -> None:
        self._pending.add(save, writer)

    def on_saved(self, writer: ConversationWriter, *, first: bool) -> None:
        assert writer.conversation
        before = [(each.conversation_id, each.title) for each in self._listing.conversations[:1]]
        if not writer.blobs.has_failed:
            self._unsaved.remove(writer)
        self._listing.move_to_top(writer.conversation)
        # A turn saves several times a second, and each new state costs the page a frame.
        only_its_revision = before == [(writer.id, writer.conversation.title)]
        if first or writer.failures or not (writer.presence.here and only_its_revision):
            self._watcher.on_change(writer)

    def on_failure(self, writer: ConversationWriter, error: AgentError) -> None:
        if error.code == Code.CONVERSATION_NOT_FOUND and writer is not self.current:
            self._rescue(writer.unsaved_entries, writer.witnesses)
            self.give_up(writer)
        elif writer.is_failing:
            self._keep_trying(writer)
        if error.locks_out:
            self._unsaved.withhold()
            self._watcher.on_lock_out(error)
        self._watcher.on_change(writer)

    def on_blobs_written(self, writer: ConversationWriter, error: AgentError | None) -> None:
        if error:
            self._keep_trying(writer)
            self._watcher.on_blob_failure(writer, error)
        elif not writer.blobs.has_failed:
            self._unsaved.remove(writer)

    def on_change(self, writer: ConversationWriter) -> None:
        self._watcher.on_change(writer)

    def on_news(self, writer: ConversationWriter, news: News) -> None:
        self._storage.announce(news)
        self._tell_writers(news, writer)

    def _keep_trying(self, writer: ConversationWriter) -> None:
        self._unsaved.add(writer, title_for(writer.record, self._image_title))

    async def _once_saved(self, name: str) -> str:
        """One that was listed as unsaved may have got its id since."""
        await self._pending.settled(name)
        return self._ids_by_key.get(name, name)

    def _writers(self) -> list[ConversationWriter]:
        return list(dict.fromkeys([self.current, *self._unsaved, *self._loading]))

    def _find(self, name: str) -> ConversationWriter | None:
        return next((w for w in self._writers() if w.is_named(name) and not w.deleted), None)

    async def _load(self, writer: ConversationWriter, *, follow: bool = True) -> None:
        self._loading.append(writer)
        try:
            await writer.load(follow=follow)
        finally:
            self._loading.remove(writer)

    async def _reload(self, writer: ConversationWriter, *, follow: bool) -> None:
        try:
            await self._load(writer, follow=follow)
        except AgentError as error:
            if error.code == Code.CONVERSATION_NOT_FOUND and not writer.has_unsaved:
                self._forget(writer.id or writer.key)
        self._watcher.on_change(writer)

    def _refresh_soon(self) -> None:
        spawn(self._refresh_quietly())

    async def _refresh_quietly(self) -> None:
        try:
            await self.refresh()
        except AgentError as error:
            if error.locks_out:
                self._watcher.on_lock_out(error)
        except Exception:  # A host's own store may throw anything.
            return
        self._watcher.on_change(None)

    def _tell_writers(self, news: News, sender: ConversationWriter | None) -> None:
        for writer in self._writers():
            if writer is not sender and writer.is_named(news.conversation.conversation_id):
                if not (writer.hear(news) or writer in self._loading):
                    spawn(self._reload(writer, follow=False))
                self._watcher.on_change(writer)

    def _forget(self, name: str) -> None:
        for writer in [*self._writers(), *self._pending.writers, self._hidden, *self._unsaved.own]:
            # Another tab may delete its stale copy of what has since been stored, and has grown.
            if writer and (writer.id or writer.key) == name:
                self.give_up(writer)
        self._listing.remove(name)
        self._deleted.add(name)
        self._watcher.on_change(self.current)
        self._storage.on_renamed(name, None)

    # What earlier pages could not save

    async def _take_over(self, outbox: Outbox, left: list[Unsaved]) -> None:
        mine = [each for each in left if self._unsaved.is_the_users(each.witnesses)]
        for name in dict.fromkeys(each.name for each in mine if each.name not in self._deleted):
            rows = [each for each in left if each.name == name]
            in_use = [*self._writers(), *self._pending.writers, self._hidden]
            if any(w and (w.is_named(name) or w.key == rows[0].key) for w in in_use):
                continue
            writer = self.new(name)
            if rows[0].conversation:
                spawn(self._resume(writer, outbox, rows))
            else:
                await writer.take_over(rows)
                self._keep_trying(writer)

    async def _resume(
        self, writer: ConversationWriter, outbox: Outbox, rows: list[Unsaved]
    ) -> None:
        """Loading a conversation saves what was left of it."""
        try:
            await self._load(writer)
        except AgentError as error:
            if error.code == Code.CONVERSATION_NOT_FOUND:
                self._rescue([e for row in rows for e in row.change.entries], rows[0].witnesses)
                await outbox.remove_all_of({writer.key})

    def _rescue(self, entries: list[Entry], witnesses: tuple[str, ...]) -> None:
        """Questions that were put to a conversation after its deletion become a new one."""
        if (record := standing_alone(entries)).nodes:
            writer = self.new()
            writer.put(*record)
            writer.witnesses = witnesses
            writer.save_on_device()
            self._keep_trying(writer)
            self._refresh_soon()
