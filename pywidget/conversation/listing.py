"""The store's list of conversations, kept in step with what this browser does to them."""

from ..protocol.messages import Conversation
from .stores.ports import RecordStore


class Listing:
    def __init__(self, store: RecordStore) -> None:
        self._store = store
        self._edits = self._requests = 0
        self.conversations: tuple[Conversation, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [each.conversation_id for each in self.conversations]

    def find(self, conversation_id: str) -> Conversation | None:
        return next((c for c in self.conversations if c.conversation_id == conversation_id), None)

    async def fetch(self) -> None:
        self._requests = request = self._requests + 1
        edits = None
        # A list that was requested before our own save or deletion would undo it on screen.
        while edits != self._edits:
            edits = self._edits
            fetched = await self._store.list()
        if request == self._requests or not self.conversations:
            self.conversations = fetched

    def move_to_top(self, conversation: Conversation) -> None:
        self.remove(conversation.conversation_id)
        self.conversations = conversation, *self.conversations

    def remove(self, conversation_id: str) -> None:
        self._edits += 1
        others = [c for c in self.conversations if c.conversation_id != conversation_id]
        self.conversations = tuple(others)

    def clear(self) -> None:
        self._edits += 1
        self.conversations = ()
