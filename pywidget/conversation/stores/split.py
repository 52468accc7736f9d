"""A record whose home takes only a list of messages.

The active branch goes there. The browser keeps the whole record beside it, with the blobs.
"""

from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from ...errors import AgentError, Code
from ...protocol.messages import Conversation, ConversationSave
from ..branch import Branch
from ..changes import Change, Head
from ..entries import OPEN, Answer, Call, Entry
from ..importing import import_context
from ..record import Record
from .ports import Key, MessageStore, Rows
from .record_rows import FORMAT, RecordRows, read_entries

_MAX_CONFLICTS = 5


class SplitStore:
    def __init__(
        self,
        home: MessageStore,
        rows: Rows,
        name: str,
        on_browser_failure: Callable[[AgentError], object] = lambda _: None,
    ) -> None:
        """`name` tells this home's rows from another's. A browser that cannot keep its part does
        not keep the home from saving, so that failure is only reported, if it costs a version."""
        self._home = home
        self._records = RecordRows(rows, (FORMAT, "beside", name))
        self._on_browser_failure = on_browser_failure
        self._in_browser: WeakKeyDictionary[Record, dict[str, int]] = WeakKeyDictionary()
        """The version of each entry that the browser has."""
        self.list, self.create = home.list, home.create
        self.read_blob = self._records.read_blob

    async def read(self, conversation_id: str, record: Record, *, has_unsaved: bool) -> Head:
        detail = await self._home.get(conversation_id)
        texts, created = [], []
        with suppress(AgentError):
            keys = self._records.entries_key(conversation_id), self._created_key(conversation_id)
            texts, created = await self._records.rows.read(*keys)
        # A server may give two users the same conversation id.
        entries, ids = read_entries(texts), {message.id for message in detail.context.messages}
        if created == [detail.conversation.created_at] or any(each.id in ids for each in entries):
            record.merge(entries)
            self._in_browser[record] = {entry.id: entry.version for entry in entries}
        _, tip = import_context(record, detail.context, is_newer=not has_unsaved)
        return Head(detail.conversation, tip)

    async def write(self, known: Conversation, record: Record, change: Change) -> Conversation:
        name, conflicts = known.conversation_id, list[AgentError]()
        while True:
            # First, because the home is about to forget every other branch.
            if failure := await self._keep_in_browser(known, record):
                if conflicts:
                    raise conflicts[-1]
                self._on_browser_failure(failure)
            context = Branch(record).end_at(record.tip).context
            body = ConversationSave(change.title or known.title, known.revision, context)
            try:
                return await self._home.save(name, body)
            except AgentError as error:
                conflicts.append(error)
                if error.code != Code.CONVERSATION_CONFLICT or len(conflicts) == _MAX_CONFLICTS:
                    raise
            theirs = await self.read(name, record, has_unsaved=bool(change.entries))
            known = theirs.conversation
            if not change.tip:
                record.tip = theirs.tip

    async def delete(self, conversation_id: str) -> None:
        try:
            await self._home.delete(conversation_id)
        except AgentError as error:
            if error.code != Code.CONVERSATION_NOT_FOUND:
                raise
        with suppress(AgentError):
            keys = *self._records.keys(conversation_id), self._created_key(conversation_id)
            await self._records.rows.write(remove=keys)

    async def write_blob(self, conversation_id: str, blob_id: str, data: bytes) -> None:
        await self._records.rows.write([(self._records.blob_key(conversation_id, blob_id), data)])

    def _created_key(self, conversation_id: str) -> Key:
        return *self._records.prefix, "created", conversation_id

    async def _keep_in_browser(self, known: Conversation, record: Record) -> AgentError | None:
        """Gives its failure if that costs a version."""
        name, kept = known.conversation_id, self._in_browser.setdefault(record, {})
        changed = [each for each in record if kept.get(each.id) != each.version]
        try:
            # Another page may have got further with these, and its rows must not go back.
            key = self._records.entries_key(name)
            if keys := [(*key, each.id) for each in changed if _is_unfinished(each)]:
                found = await self._records.rows.read(*keys)
                record.merge(read_entries([text for texts in found for text in texts]))
            entries = [record.find(each) or each for each in changed]
            created = self._created_key(name), known.created_at
            await self._records.rows.write([created, *self._records.as_rows(name, entries)])
        except AgentError as error:
            return error if record.forks else None
        kept |= {entry.id: entry.version for entry in entries}
        return None


def _is_unfinished(entry: Entry) -> bool:
    if isinstance(entry, Call):
        return entry.outcome in OPEN
    return isinstance(entry, Answer) and not entry.ending
