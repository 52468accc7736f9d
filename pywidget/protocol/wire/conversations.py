"""The conversations behind an /ai endpoint."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ...errors import AgentError, Code
from ..messages import Conversation, ConversationDetail, ConversationSave
from .endpoint import Endpoint, expect, later_revision

LISTED_CONVERSATIONS = 500
"""How many the gateway lists by default. Revision A has no way to say that a list is cut."""
MAX_CONVERSATION_CHARACTERS = 128 * 2**20
"""Twice what the gateway takes by default, so that what could be saved can be opened."""


@dataclass(frozen=True, slots=True)
class _Listing:
    conversations: tuple[Conversation, ...]


@dataclass(frozen=True, slots=True)
class _Single:
    conversation: Conversation


def read_listing(value: Any) -> tuple[Conversation, ...]:
    return expect(_Listing, value, "The conversation list").conversations


def read_conversation(value: Any) -> Conversation:
    return expect(_Single, value, "The saved conversation").conversation


def read_detail(value: Any) -> ConversationDetail:
    match value:
        case {"context": {"modelContext": _} as context} if "modelState" not in context:
            raise later_revision()
    detail = expect(ConversationDetail, value, "The conversation")
    if len({message.id for message in detail.context.messages}) < len(detail.context.messages):
        raise AgentError(Code.INVALID_STATE, "The conversation uses a message id twice.")
    return detail


class HttpConversations:
    def __init__(self, endpoint: Endpoint) -> None:
        self._json = endpoint.json

    async def list(self) -> tuple[Conversation, ...]:
        return read_listing(await self._json("GET", "/conversations"))

    async def create(self, title: str | None) -> Conversation:
        return read_conversation(await self._json("POST", "/conversations", {"title": title}))

    async def get(self, conversation_id: str) -> ConversationDetail:
        route = route_of(conversation_id)
        return read_detail(
            await self._json("GET", route, max_characters=MAX_CONVERSATION_CHARACTERS)
        )

    async def save(self, conversation_id: str, body: ConversationSave) -> Conversation:
        return read_conversation(await self._json("PUT", route_of(conversation_id), body))

    async def delete(self, conversation_id: str) -> None:
        await self._json("DELETE", route_of(conversation_id))


def route_of(conversation_id: str, under: str = "/conversations") -> str:
    # A URL parser would read these as steps along the path, even when they are escaped.
    if conversation_id in ("", ".", ".."):
        raise AgentError(Code.INVALID_ARGUMENT, f"{conversation_id!r} is not a conversation id.")
    return f"{under}/" + quote(conversation_id, safe="!*'()")
