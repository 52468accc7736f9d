"""A conversation that is open: its record, and the saving of what this tab adds to it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from ..errors import AgentError, Code, as_agent_error
from ..limits import MAX_BLOB_BYTES
from ..protocol.messages import Conversation, new_id
from .backup import Backup
from .branch import Branch
from .changes import Change
from .entries import Call, Entry, Summary
from .record import Record
from .save_queue import Save, SaveQueue
from .stores.outbox import Outbox, Unsaved
from .stores.ports import RecordStore
from .tabs import News, Presence

_NO_ROOM = f"A conversation keeps up to {MAX_BLOB_BYTES // 2**20} MB of tables, images and files."


class Listener(Protocol):
    def on_saving(self, writer: "ConversationWriter", save: Save) -> None: ...

    def on_saved(self, writer: "ConversationWriter", *, first: bool) -> None: ...

    def on_failure(self, writer: "ConversationWriter", error: AgentError) -> None: ...

    def on_blob_failure(self, writer: "ConversationWriter", error: AgentError) -> None: ...

    def on_change(self, writer: "ConversationWriter") -> None: ...

    def on_news(self, writer: "ConversationWriter", news: News) -> None: ...

    async def create(self, writer: "ConversationWriter") -> Conversation: ...


@dataclass(frozen=True, slots=True)
class Storage:
    store: RecordStore
    outbox: Outbox | None = None
    """None if the store is on this device."""
    announce: Callable[[News], object] = lambda _: None
    """Tells the other tabs."""


class ConversationWriter:
    def __init__(
        self, storage: Storage, listener: Listener, witness: str | None, key: str | None = None
    ) -> None:
        self._store = storage.store
        self._listener = listener
        self.key = key or new_id("unsaved")
        self.witness = witness
        self.record = Record()
        self.branch = Branch(self.record)
        self.presence = Presence(lambda: self._announce(Change(())), self._changed)
        self.conversation: Conversation | None = None
        self.is_stored = False
        """Whether the store has more of it than an empty conversation."""
        self.deleted = False
        self.is_failing = False
        self.failures: list[AgentError] = []
        """Since the last save that succeeded."""
        self._entries: dict[str, Entry] = {}
        self._tip_moved = False
        self._title: str | None = None
        self._blobs: dict[str, bytes] = {}
        self._blobs_without_room: dict[str, bytes] = {}
        self._blob_source: ConversationWriter | None = None
        self._announced: dict[str, int] = {}
        self._announced_tip: str | None = None
        self._backup = Backup(storage.outbox) if storage.outbox else None
        self.saves, self.backups = SaveQueue(self._save), SaveQueue(self._back_up)

    @property
    def id(self) -> str | None:
        return self.conversation.conversation_id if self.conversation else None

    @property
    def has_unsaved(self) -> bool:
        return not self.deleted and bool(self._entries or self._tip_moved or self._blobs)

    def put(self, *entries: Entry) -> None:
        """A node among them becomes the tip."""
        self.record.merge(entries)
        for entry in entries:
            self._entries[entry.id] = entry
            if not isinstance(entry, Call | Summary):
                self.move_to(entry.id)

    def move_to(self, tip: str | None) -> None:
        self.record.tip, self._tip_moved = tip, True

    def add_blobs(self, blobs: dict[str, bytes]) -> None:
        """For outputs that are not in the record yet. Those past the limit last for this page."""
        if sum(self.record.blobs.values()) + sum(map(len, blobs.values())) <= MAX_BLOB_BYTES:
            self._blobs |= blobs
        else:
            self._blobs_without_room |= blobs
            self._listener.on_blob_failure(self, AgentError(Code.QUOTA_EXCEEDED, _NO_ROOM))

    def copy_blobs_from(self, other: "ConversationWriter") -> None:
        """For a copy of its record. They are fetched with the next save."""
        self._blob_source = other

    async def blob(self, blob_id: str) -> bytes | None:
        for held in (self._blobs, self._blobs_without_room):
            if blob_id in held:
                return held[blob_id]
        return await self._store.read_blob(self.id, blob_id) if self.id else None

    def save(self) -> Save:
        if self._backup:
            self.backups.request()
        self._listener.on_saving(self, save := self.saves.request())
        return save

    def save_on_device(self) -> Save:
        """Cheap enough to call every moment, since it makes no request."""
        return self.backups.request() if self._backup else self.save()

    async def flush(self) -> None:
        """Raises unless all is stored."""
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
        """The conversation is deleted, so however its saves end, they are no news."""
        self.deleted = True
        if self._backup:
            self.backups.request()

    async def load(self, conversation_id: str, *, follow: bool = True) -> None:
        """Adds what the store has. With `follow`, its active branch becomes this one's."""
        # The outbox first: what leaves it meanwhile is then already in the store.
        left = await self._backup.left_by_others(conversation_id) if self._backup else []
        has_unsaved = bool(left) or self.has_unsaved
        head = await self._store.read(conversation_id, self.record, has_unsaved=has_unsaved)
        self._learn(head.conversation)
        self.witness = conversation_id
        if follow and not (self.has_unsaved or self.presence.here):
            self.record.tip = head.tip
        await self.take_over(left)
        self._announced_tip = self.record.tip

    async def take_over(self, left: list[Unsaved]) -> None:
        """Makes what other writers have left in the outbox this one's to save."""
        for each in left:
            assert self._backup
            self._blobs |= await self._backup.blobs_of(each)
            self._backup.take_over(each)
            self.record.merge(each.change.entries)
            self._entries |= {e.id: self.record.find(e) or e for e in each.change.entries}
            if each.change.tip and not self.presence.here:
                self.move_to(each.change.tip)
        if left:
            self.save()

    def hear(self, news: News) -> bool:
        """Whether that was all that this tab had missed."""
        in_step = self.record.tip == self.record.newest_leaf(news.previous_tip)
        self.record.merge(news.change.entries)
        if news.change.tip and in_step and not self.presence.here:
            self.record.tip = news.change.tip
        if not self.presence.here:
            self._announced_tip = self.record.tip
        self.presence.hear(news.running)
        if not self.conversation or news.conversation.revision > self.conversation.revision + 1:
            return False
        self._learn(news.conversation)
        return not self.record.has_gaps

    def _changed(self) -> None:
        self._listener.on_change(self)

    def _learn(self, conversation: Conversation) -> None:
        if not self.conversation or conversation.revision >= self.conversation.revision:
            self.conversation = conversation
        self.is_stored = True

    def _change(self) -> Change:
        tip = self.record.tip if self._entries or self._tip_moved else None
        return Change(tuple(self._entries.values()), tip)

    async def _save(self) -> None:
        try:
            if (self._entries or self._tip_moved or self._title) and not self.deleted:
                await self._write()
        except Exception as cause:
            if self.deleted:
                return
            self.failures.append(error := as_agent_error(cause))
            self.is_failing = True
            self._listener.on_failure(self, error)
            raise error from error.__cause__
        else:
            await self._write_blobs()
        finally:
            if self._backup:
                self.backups.request()

    async def _write(self) -> None:
        if not self.conversation:
            self.conversation = await self._listener.create(self)
            self.witness = self.id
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

    async def _write_blobs(self) -> None:
        """After the text, and apart from it, so that no blob keeps the text from being saved."""
        if source := self._blob_source:
            self._blob_source = None
            for blob_id in self.record.blobs:
                with suppress(AgentError):
                    if (found := await source.blob(blob_id)) is not None:
                        self._blobs[blob_id] = found
        for blob_id, data in list(self._blobs.items()):
            if self.deleted or not self.id:
                return
            try:
                await self._store.write_blob(self.id, blob_id, data)
            except Exception as cause:
                self._listener.on_blob_failure(self, as_agent_error(cause))
            else:
                del self._blobs[blob_id]

    async def _back_up(self) -> None:
        assert self._backup
        change, blobs = self._change(), dict(self._blobs)
        row = Unsaved(
            self._backup.row_id, self.key, self.conversation, self.witness, change, tuple(blobs)
        )
        if not await self._backup.update(row if self.has_unsaved else None, blobs):
            raise AgentError(Code.STORAGE_FAILED, "It is not known yet whose conversation this is.")
        if change.entries:
            self._announce(change)

    def _announce(self, change: Change) -> None:
        if not (self.conversation and self.is_stored) or self.deleted:
            return
        entries = tuple(e for e in change.entries if self._announced.get(e.id, -1) < e.version)
        self._announced |= {entry.id: entry.version for entry in entries}
        tip = self.record.tip if change.tip else None
        news = News(
            self.conversation, Change(entries, tip), self._announced_tip, self.presence.here
        )
        self._announced_tip = tip or self._announced_tip
        self._listener.on_news(self, news)
