"""Finds conversations by their words. A store cannot search, so each is read, once a revision."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import compress

from ..errors import AgentError, Code
from ..protocol.messages import Conversation
from .entries import Answer, Question
from .record import Record

# A browser opens six connections to a server, and a turn needs two of them.
_READS_AT_ONCE = 4


class Search:
    def __init__(self, read: Callable[[str], Awaitable[Record]]) -> None:
        self._read_record = read
        self._texts: dict[Conversation, str] = {}

    async def find(self, query: str, listed: Sequence[Conversation]) -> tuple[str, ...]:
        """The ids of those whose title, questions and answers, in any version, hold every word."""
        self._texts = {each: self._texts[each] for each in listed if each in self._texts}
        words = query.casefold().split()
        found: list[Conversation] = []
        for start in range(0, len(listed), _READS_AT_ONCE):
            some = listed[start : start + _READS_AT_ONCE]
            hits = await asyncio.gather(*(self._holds(each, words) for each in some))
            found += compress(some, hits)
        return tuple(each.conversation_id for each in found)

    async def _holds(self, conversation: Conversation, words: list[str]) -> bool:
        title = (conversation.title or "").casefold()
        if not (missing := [word for word in words if word not in title]):
            return True
        if (text := self._texts.get(conversation)) is None:
            text = self._texts[conversation] = await self._read(conversation.conversation_id)
        return all(word in text for word in missing)

    async def _read(self, conversation_id: str) -> str:
        try:
            nodes = (await self._read_record(conversation_id)).nodes.values()
        except AgentError as error:
            if error.code != Code.CONVERSATION_NOT_FOUND:
                raise
            return ""
        said = (node.message.text for node in nodes if isinstance(node, Question | Answer))
        return "\n".join(said).casefold()
