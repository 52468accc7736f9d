"""The conversations behind an /ai endpoint, as whole records if the server can keep those."""

from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from urllib.parse import quote
from weakref import WeakKeyDictionary

from ...conversation.changes import Change, Head
from ...conversation.entries import Entry
from ...conversation.importing import import_context
from ...conversation.record import Record
from ...conversation.stores.ports import RecordStore
from ...errors import AgentError, Code
from ...limits import MAX_BLOB_BYTES
from ..messages import Context, Conversation
from .conversations import MAX_CONVERSATION_CHARACTERS, read_conversation, route_of
from .endpoint import Endpoint, expect

_MAX_PAGES = 1_000


@dataclass(frozen=True, slots=True)
class _Page:
    conversations: tuple[Conversation, ...]
    next: str | None


@dataclass(frozen=True, slots=True)
class _Stored:
    conversation: Conversation
    tip: str | None
    entries: tuple[Entry, ...]
    context: Context | None
    """What a client of revision A has saved since the last of the entries."""


class HttpRecords:
    def __init__(self, endpoint: Endpoint, revision_a: RecordStore) -> None:
        """`revision_a` is for any other server, and for what the two have in common."""
        self._endpoint = endpoint
        self._revision_a = revision_a
        self._imported: WeakKeyDictionary[Record, list[Entry]] = WeakKeyDictionary()
        self.create, self.delete = revision_a.create, revision_a.delete

    async def list(self) -> tuple[Conversation, ...]:
        newest = await self._revision_a.list()
        if not (self._endpoint.keeps_records and self._endpoint.has_cut_list):
            return newest
        found: dict[str, Conversation] = {}
        route = "/records"
        for _ in range(_MAX_PAGES):
            page = expect(_Page, await self._endpoint.json("GET", route), "The conversation list")
            found |= {each.conversation_id: each for each in page.conversations}
            if page.next is None:
                return tuple(sorted(found.values(), key=attrgetter("updated_at"), reverse=True))
            route = f"/records?after={quote(page.next, safe='')}"
        raise AgentError(Code.INVALID_STATE, f"The conversation list has over {_MAX_PAGES} pages.")

    async def read(self, conversation_id: str, record: Record, *, has_unsaved: bool) -> Head:
        if not await self._keeps_records():
            return await self._revision_a.read(conversation_id, record, has_unsaved=has_unsaved)
        route, most = route_of(conversation_id, "/records"), MAX_CONVERSATION_CHARACTERS
        # The gateway bounds only its bytes, and whatever it has taken must open again.
        answer = await self._endpoint.json("GET", route, max_characters=most, max_values=most)
        stored = expect(_Stored, answer, "The conversation")
        record.merge(stored.entries)
        if not stored.context:
            return Head(stored.conversation, stored.tip)
        entries, tip = import_context(record, stored.context, is_newer=not has_unsaved)
        self._imported.setdefault(record, []).extend(entries)
        return Head(stored.conversation, tip)

    async def write(self, known: Conversation, record: Record, change: Change) -> Conversation:
        if not await self._keeps_records():
            return await self._revision_a.write(known, record, change)
        saved = await self._post(known, change)
        if saved.revision != known.revision + 1:
            # The server takes in a context by itself, but not one that has been replaced since.
            if imported := self._imported.get(record):
                saved = await self._post(known, Change(tuple(imported)))
            with suppress(AgentError):
                await self.read(known.conversation_id, record, has_unsaved=True)
        else:
            self._imported.pop(record, None)
        return saved

    async def write_blob(self, conversation_id: str, blob_id: str, data: bytes) -> None:
        if not await self._keeps_records():
            await self._revision_a.write_blob(conversation_id, blob_id, data)
            return
        try:
            await self._endpoint.upload(_blob_route(conversation_id, blob_id), data)
        except AgentError as error:
            # Ten files can be more than a server has room for. This browser then keeps the rest.
            if error.code in (Code.QUOTA_EXCEEDED, Code.REQUEST_TOO_LARGE):
                with suppress(AgentError):
                    await self._revision_a.write_blob(conversation_id, blob_id, data)
            raise

    async def read_blob(self, conversation_id: str, blob_id: str) -> bytes | None:
        if not await self._keeps_records():
            return await self._revision_a.read_blob(conversation_id, blob_id)
        try:
            return await self._endpoint.download(
                _blob_route(conversation_id, blob_id), MAX_BLOB_BYTES
            )
        except AgentError as error:
            if error.code != Code.CONVERSATION_NOT_FOUND:
                raise
        with suppress(AgentError):
            return await self._revision_a.read_blob(conversation_id, blob_id)
        return None

    async def _keeps_records(self) -> bool:
        if self._endpoint.keeps_records is None:
            await self._revision_a.list()
        return bool(self._endpoint.keeps_records)

    async def _post(self, known: Conversation, change: Change) -> Conversation:
        route = route_of(known.conversation_id, "/records")
        return read_conversation(await self._endpoint.json("POST", route, change))


def _blob_route(conversation_id: str, blob_id: str) -> str:
    return f"{route_of(conversation_id, '/records')}/blobs/{quote(blob_id, safe='')}"
