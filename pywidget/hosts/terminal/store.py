"""Conversations that last as long as the process."""

from dataclasses import replace

from ...protocol.messages import (
    EMPTY_CONTEXT,
    Conversation,
    ConversationDetail,
    ConversationSave,
    new_id,
)


class TransientConversations:
    """It has one writer, so there is no revision to check."""

    def __init__(self) -> None:
        self._details: dict[str, ConversationDetail] = {}

    async def list(self) -> tuple[Conversation, ...]:
        return tuple(detail.conversation for detail in self._details.values())

    async def create(self, title: str | None) -> Conversation:
        conversation = Conversation(new_id("conversation"), title, 0, "ACTIVE", "", "")
        self._details[conversation.conversation_id] = ConversationDetail(
            conversation, EMPTY_CONTEXT
        )
        return conversation

    async def get(self, conversation_id: str) -> ConversationDetail:
        return self._details[conversation_id]

    async def save(self, conversation_id: str, body: ConversationSave) -> Conversation:
        before = self._details[conversation_id].conversation
        conversation = replace(before, title=body.title, revision=body.revision + 1)
        self._details[conversation_id] = ConversationDetail(conversation, body.context)
        return conversation

    async def delete(self, conversation_id: str) -> None:
        del self._details[conversation_id]
