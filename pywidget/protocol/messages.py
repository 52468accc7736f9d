"""Messages and the conversations that hold them, in the shape of the wire."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from .json_codec import NOT_EMPTY, Count, JsonObject, ShapeError, Text

Role = Literal["system", "user", "assistant", "tool"]


def declined(tool: str, reason: str = "") -> str:
    """The result of such a call. A list of messages has no other way to say so."""
    return f"The user declined to run {tool}." + (reason and f" Their reason: {reason}")


def new_id(kind: str) -> str:
    return f"{kind}-{os.urandom(16).hex()}"


@dataclass(frozen=True, slots=True)
class TextBlock:
    type: ClassVar = "text"
    text: str


@dataclass(frozen=True, slots=True)
class ReasoningBlock:
    type: ClassVar = "reasoning"
    text: str


@dataclass(frozen=True, slots=True)
class UrlImage:
    type: ClassVar = "url"
    url: Text


@dataclass(frozen=True, slots=True)
class Base64Image:
    type: ClassVar = "base64"
    media_type: Text
    data: Text

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"


@dataclass(frozen=True, slots=True)
class ImageBlock:
    type: ClassVar = "image"
    source: UrlImage | Base64Image


@dataclass(frozen=True)
class ToolCallBlock:
    type: ClassVar = "tool-call"
    call_id: Text
    name: Text
    input: JsonObject

    @cached_property
    def input_text(self) -> str:
        """As a model reads it, in each later request."""
        return json.dumps(self.input, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class ToolResultBlock:
    type: ClassVar = "tool-result"
    call_id: Text
    name: Text
    status: Literal["success", "error"]
    content: Annotated[tuple[TextBlock, ...], NOT_EMPTY]

    @classmethod
    def answering(cls, call: ToolCallBlock, text: str, *, is_error: bool) -> "ToolResultBlock":
        return cls(call.call_id, call.name, "error" if is_error else "success", (TextBlock(text),))

    @property
    def text(self) -> str:
        return "\n".join([part.text for part in self.content])


Block = TextBlock | ReasoningBlock | ImageBlock | ToolCallBlock | ToolResultBlock

_ALLOWED_BLOCKS: dict[Role, tuple[type, ...]] = {
    "system": (TextBlock,),
    "user": (TextBlock, ImageBlock),
    "assistant": (TextBlock, ReasoningBlock, ToolCallBlock),
    "tool": (ToolResultBlock,),
}


class _Measured:
    """Room for what `memory.tokens` has estimated, which is no part of the message's value."""

    __slots__ = ("estimated_tokens",)


@dataclass(frozen=True, slots=True)
class Message(_Measured):
    id: Text
    role: Role
    blocks: Annotated[tuple[Block, ...], NOT_EMPTY]

    def __post_init__(self) -> None:
        for block in self.blocks:
            if not isinstance(block, _ALLOWED_BLOCKS[self.role]):
                raise ShapeError(f"has a {block.type} block, which a {self.role} message cannot")

    @property
    def text(self) -> str:
        return "\n\n".join([block.text for block in self.blocks if isinstance(block, TextBlock)])

    @property
    def reasoning(self) -> str:
        return "".join(block.text for block in self.blocks if isinstance(block, ReasoningBlock))

    @property
    def images(self) -> list[ImageBlock]:
        return [block for block in self.blocks if isinstance(block, ImageBlock)]

    @property
    def calls(self) -> list[ToolCallBlock]:
        return [block for block in self.blocks if isinstance(block, ToolCallBlock)]

    @property
    def results(self) -> list[ToolResultBlock]:
        return [block for block in self.blocks if isinstance(block, ToolResultBlock)]


class SummaryMessage(Message):
    """Notes that stand for all the messages before them."""

    __slots__ = ()
    ID_KIND = "memory"


class ReminderMessage(Message):
    """The writes that were made in other versions of the conversation."""

    __slots__ = ()
    ID_KIND = "reminder"

    @property
    def writes(self) -> str:
        """The last block lists them. The one before it speaks to the model."""
        return next(block.text for block in reversed(self.blocks) if isinstance(block, TextBlock))


class FeedbackMessage(ReminderMessage):
    """Why an answer was sent back. It is never stored."""

    __slots__ = ()
    ID_KIND = "feedback"


class RefusalMessage(Message):
    """A hook's words in place of an answer. The question that it follows is kept from the model."""

    __slots__ = ()
    ID_KIND = "refusal"


class ContinueMessage(Message):
    """Asks for the rest of an answer that was cut off. The user has only pressed a button."""

    __slots__ = ()
    ID_KIND = "continue"


_KINDS: dict[Role, tuple[Any, ...]] = {
    "system": (SummaryMessage, ReminderMessage),
    "assistant": (RefusalMessage,),
    "user": (ContinueMessage,),
}


def classified(message: Message) -> Message:
    """For a message from outside. The wire has no room for a kind, so it is written in the id."""
    for kind in _KINDS.get(message.role, ()):
        if message.id.startswith(f"{kind.ID_KIND}-"):
            special: Message = kind(message.id, message.role, message.blocks)
            return special
    return message


def calls_in(messages: Iterable[Message]) -> Iterator[ToolCallBlock]:
    return (call for message in messages if message.role == "assistant" for call in message.calls)


def results_in(messages: Iterable[Message]) -> Iterator[ToolResultBlock]:
    return (result for message in messages if message.role == "tool" for result in message.results)


def last_question_index(messages: tuple[Message, ...]) -> int:
    """Where the latest turn begins; 0 when there is no question at all."""
    for index in reversed(range(len(messages))):
        # In a request, the reason for sending an answer back has the user's role too.
        if messages[index].role == "user" and not isinstance(messages[index], FeedbackMessage):
            return index
    return 0


def last_asked_index(messages: tuple[Message, ...]) -> int:
    """Likewise, but before any requests to go on with an answer."""
    index = last_question_index(messages)
    while index and isinstance(messages[index], ContinueMessage):
        index = last_question_index(messages[:index])
    return index


@dataclass(frozen=True, slots=True)
class ModelState:
    """What a provider needs back with the next request. Only its dialect looks inside."""

    format: Text
    data: Any


@dataclass(frozen=True, slots=True)
class Context:
    """Everything that is needed to continue a conversation."""

    messages: tuple[Message, ...]
    model_state: ModelState | None


EMPTY_CONTEXT = Context((), None)


@dataclass(frozen=True, slots=True)
class Conversation:
    conversation_id: Text
    title: str | None
    revision: Count
    status: str
    created_at: str
    updated_at: str


@dataclass(frozen=True, slots=True)
class ConversationDetail:
    conversation: Conversation
    context: Context


@dataclass(frozen=True, slots=True)
class ConversationSave:
    """A whole new context, to be stored only if the conversation is still at `revision`."""

    title: str | None
    revision: Count
    context: Context
