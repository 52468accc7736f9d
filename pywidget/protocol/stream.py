"""One model call: the request, and the events of its reply."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from ..errors import protocol_error
from ..limits import FEW_ENOUGH_TOOLS
from .json_codec import OMIT_NONE, Amount, Count, JsonObject, ShapeError, Text, reader
from .messages import Message, ModelState, ReasoningBlock, TextBlock

StopReason = Literal["end-turn", "tool-use", "max-tokens", "stop-sequence", "other"]

MAX_BLOCKS = 1_000
MAX_CALL_LABEL_CHARACTERS = 100_000
"""Of a call's name and id together. Some proxies carry a signature in the id."""


@dataclass(frozen=True, slots=True)
class RunContext:
    """Names a run to models, hooks and servers, for their logs."""

    trace_id: str
    conversation_id: str | None


@dataclass(frozen=True, slots=True)
class ModelTool:
    name: Text
    description: str
    input_schema: JsonObject


@dataclass(frozen=True, slots=True)
class ModelRequest:
    response_message_id: Text
    messages: tuple[Message, ...]
    model_state: ModelState | None
    tools: Annotated[tuple[ModelTool, ...], FEW_ENOUGH_TOOLS]
    model: Text | None = field(default=None, metadata=OMIT_NONE)
    temperature: float | None = field(default=None, metadata=OMIT_NONE)
    max_tokens: int | None = field(default=None, metadata=OMIT_NONE)


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: Amount
    output_tokens: Amount
    total_tokens: Amount
    cached_input_tokens: Amount | None = field(default=None, metadata=OMIT_NONE)
    """How many of `input_tokens` came from the provider's cache."""


@dataclass(frozen=True, slots=True)
class TextStart:
    type: ClassVar = "text"


@dataclass(frozen=True, slots=True)
class ReasoningStart:
    type: ClassVar = "reasoning"


@dataclass(frozen=True, slots=True)
class ToolCallStart:
    type: ClassVar = "tool-call"
    call_id: Text
    name: Text

    def __post_init__(self) -> None:
        if len(self.call_id) + len(self.name) > (limit := MAX_CALL_LABEL_CHARACTERS):
            raise ShapeError(f"has a name and an id past the limit of {limit} characters")


@dataclass(frozen=True, slots=True)
class ArgumentsDelta:
    type: ClassVar = "tool-call"
    arguments_delta: str

    @property
    def text(self) -> str:
        return self.arguments_delta


Start = TextStart | ReasoningStart | ToolCallStart
Delta = TextBlock | ReasoningBlock | ArgumentsDelta


@dataclass(frozen=True, slots=True)
class BlockStart:
    type: ClassVar = "block-start"
    index: Count
    block: Start


@dataclass(frozen=True, slots=True)
class BlockDelta:
    type: ClassVar = "block-delta"
    index: Count
    delta: Delta


@dataclass(frozen=True, slots=True)
class BlockStop:
    type: ClassVar = "block-stop"
    index: Count


@dataclass(frozen=True, slots=True)
class MessageStop:
    type: ClassVar = "message-stop"
    stop_reason: StopReason
    usage: Usage | None
    model_state: ModelState | None


ModelEvent = BlockStart | BlockDelta | BlockStop | MessageStop


def check_block_count(count: int) -> None:
    """A block with no text counts against no other limit."""
    if count > MAX_BLOCKS:
        raise protocol_error(f"The model's reply passed the limit of {MAX_BLOCKS} blocks.")


def read_event(value: Any) -> ModelEvent:
    try:
        event: ModelEvent = reader(ModelEvent)(value)
    except ShapeError as error:
        raise protocol_error(f"The model sent a malformed event: {error}.") from error
    return event
