"""A conversation that is in use: its record, and the saving of what this tab adds to it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from ..errors import AgentError, Code, as_agent_error
from ..protocol.messages import Conversation, new_id
from .backup import Backup
from .blobs import UnsavedBlobs
from .branch import Branch
from .changes import Change
from .entries import Call, Entry, Rated, Summary
from .record import Record
from .save_queue import Save, SaveQueue
from .stores.outbox import Outbox, Unsaved
from .stores.ports import RecordStore
from .tabs import News, Presence


class Listener(Protocol):
    def witnesses(self) -> tuple[str, ...]: ...
    async def create(self, writer: "ConversationWriter") -> Conversation: ...
    def on_saving(self, writer: "ConversationWriter", save: Save) -> None: ...
    def on_saved(self, writer: "ConversationWriter", *, first: bool) -> None: ...
    def on_failure(self, writer: "ConversationWriter", error: AgentError) -> None: ...
    def on_blobs_written(self, writer: "ConversationWriter", error: AgentError | None) -> None: ...
    def on_change(self, writer: "ConversationWriter") -> None: ...
    def on_news(self, writer: "ConversationWriter", news: News) -> None: ...


@dataclass(frozen=True, slots=True)
class Storage:
    store: RecordStore
    outbox: Outbox | None = None
    """None if the store is on this device."""
    announce: Callable[[News], object] = lambda _: None
    """Tells the other tabs."""
    on_renamed: Callable[[str, str | None], object] = lambda _old, _new: None
    """A conversation that was listed under one id now has another, or none if it is deleted."""


class ConversationWriter:
    def __init__(self, storage: Storage, listener: Listener, key: str | None = None) -> None:
        """`key` names it until the store has."""
        self._store = storage.store
        self._listener = listener
        self.key = key or new_id("unsaved")
        self.record = Record()
        self.branch = Branch(self.record)
        self.blobs = UnsavedBlobs()
        self.presence = Presence(self._announce, lambda: listener.on_change(self))
        self.conversation: Conversation | None = None
        self.witnesses: tuple[str, ...] = ()
        """Ids of its user's conversations, by which to know them on a server that names nobody."""
        self.is_stored = False
        """Whether the store has more of it than an empty conversation."""
        self.deleted = self.is_failing = False
        self.failures: list[AgentError] = []
        """Since the last save that succeeded."""
        self._entries: dict[str, Entry] = {}
        self._tip_moved = False
        self._title: str | None = None
        self._heard: dict[str, Entry] = {}
        """What another tab has added, and may never get to save."""
        self._announced: dict[str, int] = {}
        self._announced_tip: str | None = None
        self._backup = Backup(storage.outbox) if storage.outbox else None
        self.saves, self.backups = SaveQueue(self._save), SaveQueue(self._back_up)

    @property
    def id(self) -> str | None:
        return self.conversation.conversation_id if self.conversation else None

    @property
    def has_unsaved(self) -> bool:
        return not self.deleted and bool(self._entries or self._tip_moved or self.blobs.waiting)

    @property
    def unsaved_entries(self) -> list[Entry]:
        return list(self._entries.values())

    def is_named(self, name: str) -> bool:
        return name in (self.id, self.key)

    def put(self, *entries: Entry) -> None:
        """A node among them becomes the tip."""
        if not self.has_unsaved:
            self.witnesses = (*filter(None, [self.id]), *self._listener.witnesses())
        self._mark_unsaved(*self._heard.values())
        self._heard = {}
        self._mark_unsaved(*entries)
        for entry in entries:
            if not isinstance(entry, Call | Summary | Rated):
                self.move_to(entry.id)

    def move_to(self, tip: str | None) -> None:
        self.record.tip, self._tip_moved = tip, True

    def add_blobs(self, blobs: dict[str, bytes]) -> None:
        """For outputs that are not in the record yet."""
        if error := self.blobs.add(blobs, sum(self.record.outputs.values())):
            self._listener.on_blobs_written(self, error)

    async def blob(self, blob_id: str) -> bytes | None:
        if (held := self.blobs.get(blob_id)) is not None or not self.id:
            return held
        return await self._store.read_blob(self.id, blob_id)

    def save(self) -> Save:
        if self._backup:
            self.backups.request()
        self._listener.on_saving(self, save := self.saves.request())
        return save

    def save_again(self) -> None:
        self.blobs.retry()
        self.save()

    def save_on_device(self) -> Save:
        """Cheap enough to call every moment, since it makes no request."""
        return self.backups.request() if self._backup else self.save()

    async def flush(self) -> None:
        """Raises unless all of its text is stored."""
        if error := await asyncio.shield(self.save()):
            raise error

    async def rename(self, title: str) -> None:
        self._title = title
        try:
            await self.flush()
        finally:
            if self._title == title:
                self._title = None

    def discard(self) -> None:
        """It saves nothing more, and however its saves end, they are no news."""
        self.deleted = True
        if self._backup:
            self.backups.request()

    async def load(self, *, follow: bool = True) -> None:
        """Adds what the store has. With `follow`, its active branch becomes this one's."""
        name = self.id or self.key
        # The outbox first: what leaves it meanwhile is then already in the store.
        left = await self._backup.left_by_others(name) if self._backup else []
        head = await self._store.read(name, self.record, has_unsaved=bool(left) or self.has_unsaved)
        self._learn(head.conversation)
        if follow and not (self.has_unsaved or self.presence.here):
            self.record.tip = head.tip
        await self.take_over([each for each in left if each.fits(head.conversation, self.record)])
        self._announced_tip = self.record.tip
        self._listener.on_news(self, News(head.conversation, Change(()), asks=True))

    async def take_over(self, left: list[Unsaved]) -> None:
        """Makes what other writers have left in the outbox this one's to save."""
        for each in left:
            assert self._backup
            self.blobs.waiting |= await self._backup.blobs_of(each)
            self._backup.take_over(each)
            self.witnesses = tuple(dict.fromkeys(self.witnesses + each.witnesses))
            self._mark_unsaved(*each.change.entries)
            if each.change.tip and not self.presence.here:
                self.move_to(each.change.tip)
        if left:
            self.save()

    def hear(self, news: News) -> bool:
        """Whether that was all that this tab had missed."""
        if news.asks:
            if self.presence.here:
                self._announce()
            return True
        in_step = self.record.tip == self.record.newest_leaf(news.previous_tip)
        self.record.merge(news.change.entries)
        self._heard = {} if news.all_saved else self._heard | {e.id: e for e in news.change.entries}
        if not self.presence.here:
            self.record.tip = news.change.tip if news.change.tip and in_step else self.record.tip
            self._announced_tip = self.record.tip
        self.presence.hear(news.running)
        if not self.conversation or news.conversation.revision > self.conversation.revision + 1:
            return False
        self._learn(news.conversation)
        return not self.record.has_gaps

    def _mark_unsaved(self, *entries: Entry) -> None:
        self.record.merge(entries)
        self._entries |= {entry.id: self.record.find(entry) or entry for entry in entries}

    def _learn(self, conversation: Conversation) -> None:
        if not self.conversation or conversation.revision >= self.conversation.revision:
            self.conversation = conversation
        self.is_stored = True
        if self.id not in self.witnesses:
            self.witnesses += (conversation.conversation_id,)

    def _change(self) -> Change:
        # A rating says nothing about which branch is the latest: this tab may be out of date.
        moves = self._tip_moved or not all(type(e) is Rated for e in self._entries.values())
        tip = self.record.tip if moves else None
        return Change(tuple(self._entries.values()), tip)

    async def _save(self) -> None:
        try:
            if (self._entries or self._tip_moved or self._title) and not self.deleted:
                await self._write()
        except Exception as cause:
            if self.deleted:
                return
            error = as_agent_error(cause)
            # A rename that fails is not tried again.
            if self._entries or self._tip_moved:
                self.failures.append(error)
                self.is_failing = True
            self._listener.on_failure(self, error)
            raise error from error.__cause__
        else:
            # After the text, and apart from it, so that no blob keeps the text from being saved.
            if self.id and not self.deleted:
                self._listener.on_blobs_written(self, await self.blobs.write(self._store, self.id))
        finally:
            if self._backup:
                self.backups.request()

    async def _write(self) -> None:
        if not self.conversation:
            self.conversation = await self._listener.create(self)
            self.witnesses += (self.conversation.conversation_id,)
        first = not self.is_stored
        change, self._tip_moved = replace(self._change(), title=self._title), False
        try:
            self._learn(await self._store.write(self.conversation, self.record, change))
        except BaseException:
            self._tip_moved |= bool(change.tip)
            raise
        self.is_failing = False
        for entry in change.entries:
            if self._entries.get(entry.id) is entry:
                del self._entries[entry.id]
        if not self.deleted:
            self._listener.on_saved(self, first=first)
            self.failures = []
            self._announce(change)

    async def _back_up(self) -> None:
        assert self._backup
        change, blobs = self._change(), dict(self.blobs.waiting)
        row = Unsaved(
            self._backup.row_id, self.key, self.conversation, self.witnesses, change, tuple(blobs)
        )
        if not await self._backup.update(row if self.has_unsaved else None, blobs):
            raise AgentError(Code.STORAGE_FAILED, "It is not known yet whose conversation this is.")
        if change.entries:
            self._announce(change)

    def _announce(self, change: Change | None = None) -> None:
        if not (self.conversation and self.is_stored) or self.deleted:
            return
        change = change or Change(())
        entries = tuple(e for e in change.entries if self._announced.get(e.id, -1) < e.version)
        self._announced |= {entry.id: entry.version for entry in entries}
        change = Change(entries, change.tip and self.record.tip, change.title)
        news = News(
            self.conversation, change, self._announced_tip, self.presence.here, not self._entries
        )
        self._announced_tip = change.tip or self._announced_tip
        self._listener.on_news(self, news)
