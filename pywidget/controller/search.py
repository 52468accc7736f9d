"""Finds conversations by their words. A store cannot search, so each is read, once a revision."""

from collections.abc import Sequence

from ..errors import AgentError, Code
from ..messages import Conversation
from ..ports import ConversationStore


class Search:
    def __init__(self, store: ConversationStore) -> None:
        self._store = store
        self._texts: dict[Conversation, str] = {}

    async def find(self, query: str, listed: Sequence[Conversation]) -> tuple[str, ...]:
        """The ids of those whose title, questions and answers hold every word of `query`."""
        self._texts = {each: self._texts[each] for each in listed if each in self._texts}
        words = query.casefold().split()
        return tuple([each.conversation_id for each in listed if await self._holds(each, words)])

    async def _holds(self, conversation: Conversation, words: list[str]) -> bool:
        title = (conversation.title or "").casefold()
        if not (missing := [word for word in words if word not in title]):
            return True
        if (text := self._texts.get(conversation)) is None:
            text = self._texts[conversation] = await self._read(conversation.conversation_id)
        return all(word in text for word in missing)

    async def _read(self, conversation_id: str) -> str:
        try:
            messages = (await self._store.get(conversation_id)).context.messages
        except AgentError as error:
            if error.code != Code.CONVERSATION_NOT_FOUND:
                raise
            return ""
        return "\n".join(each.text for each in messages if each.role != "system").casefold()
