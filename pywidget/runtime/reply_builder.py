"""Puts a model's stream events together into one reply, and refuses a stream that is broken."""

from dataclasses import dataclass, field

from .. import utf16
from ..errors import AgentError, Code, protocol_error
from ..ports import Unreadable
from ..protocol.json_codec import JsonObject, loads
from ..protocol.messages import Block, ReasoningBlock, TextBlock, ToolCallBlock, new_id
from ..protocol.stream import (
    BlockDelta,
    BlockStart,
    BlockStop,
    MessageStop,
    ReasoningStart,
    Start,
    TextStart,
    ToolCallStart,
    check_block_count,
)

MAX_ARGUMENT_DEPTH = 64


@dataclass(frozen=True, slots=True)
class Reply:
    blocks: tuple[Block, ...]
    stop: MessageStop
    unreadable: dict[str, Unreadable]
    """By call id."""


@dataclass(slots=True)
class _Part:
    start: Start
    pieces: list[str] = field(default_factory=list)
    open: bool = True


class ReplyBuilder:
    def __init__(self, max_characters: int) -> None:
        self._max_characters = max_characters
        self._characters = 0
        self._parts: dict[int, _Part] = {}

    def add(self, event: BlockStart | BlockDelta | BlockStop) -> None:
        part = self._parts.get(event.index)
        if isinstance(event, BlockStart):
            if part:
                raise protocol_error(f"The model started block {event.index} twice.")
            self._parts[event.index] = _Part(event.block)
            check_block_count(len(self._parts))
        elif not (part and part.open):
            raise protocol_error(f"The model wrote to block {event.index}, which is not open.")
        elif isinstance(event, BlockStop):
            part.open = False
        elif event.delta.type != part.start.type:
            raise protocol_error(f"The model sent {event.delta.type} to a {part.start.type} block.")
        else:
            self._count(event.delta.text)
            part.pieces.append(event.delta.text)

    def start_of(self, index: int) -> Start:
        return self._parts[index].start

    def finish(self, stop: MessageStop, used_call_ids: set[str]) -> Reply:
        """Adds the reply's call ids to `used_call_ids`."""
        blocks: list[Block] = []
        unreadable = {}
        for index, part in sorted(self._parts.items()):
            if part.open:
                raise protocol_error(f"The model ended its reply with block {index} still open.")
            text = utf16.join(part.pieces)
            match part.start:
                case TextStart() if text:
                    blocks.append(TextBlock(text))
                case ReasoningStart() if text:
                    blocks.append(ReasoningBlock(text))
                case ToolCallStart(call_id, name):
                    # Some providers number the calls of every reply from zero.
                    if call_id in used_call_ids:
                        call_id = new_id("call").replace("-", "")
                    used_call_ids.add(call_id)
                    try:
                        arguments = _parse_arguments(text)
                    except ValueError as error:
                        arguments, unreadable[call_id] = {}, Unreadable(text, str(error))
                    blocks.append(ToolCallBlock(call_id, name, arguments))
        _check_stop(blocks, stop)
        return Reply(_with_reasoning_apart(blocks), stop, unreadable)

    def _count(self, text: str) -> None:
        self._characters += utf16.length(text)
        if self._characters > self._max_characters:
            raise AgentError(
                Code.MODEL_OUTPUT_LIMIT_EXCEEDED,
                f"The model's reply passed the limit of {self._max_characters} characters.",
            )


def _parse_arguments(text: str) -> JsonObject:
    arguments = loads(text) if text.strip() else {}
    if not isinstance(arguments, dict):
        raise ValueError("they are not an object")
    level = [arguments]
    for _ in range(MAX_ARGUMENT_DEPTH):
        values = (v for item in level for v in (item.values() if isinstance(item, dict) else item))
        if not (level := [value for value in values if type(value) in (dict, list)]):
            return arguments
    raise ValueError(f"they are nested more than {MAX_ARGUMENT_DEPTH} levels deep")


def _with_reasoning_apart(blocks: list[Block]) -> tuple[Block, ...]:
    """Where a chat template has opened <think> for the model, only the closing tag tells that
    the start of the reply was reasoning. An answer that talks about the tag is left alone."""
    first, *rest = blocks
    if isinstance(first, TextBlock) and not any(isinstance(b, ReasoningBlock) for b in rest):
        thought, closed, answer = first.text.partition("</think>")
        in_a_sentence = thought.endswith(tuple(" \"'“‘")) and answer.startswith(tuple(" ,.\"'”’"))
        quoted = "<think>" in thought or thought.count("`") % 2 or in_a_sentence
        if closed and not quoted and (answer.strip() or rest):
            parts = ReasoningBlock(thought.strip()), TextBlock(answer.lstrip())
            return (*(part for part in parts if part.text), *rest)
    return tuple(blocks)


def _check_stop(blocks: list[Block], stop: MessageStop) -> None:
    if not blocks and stop.stop_reason == "max-tokens":
        raise AgentError(
            Code.MODEL_INTERRUPTED,
            "The model reached its length limit before it wrote anything, probably by reasoning. "
            "Raise max_output_tokens, or lower reasoning_effort.",
        )
    if not blocks:
        raise protocol_error("The model's reply was empty.")
    if stop.stop_reason != "max-tokens" and all(isinstance(b, ReasoningBlock) for b in blocks):
        problem = "The model reasoned, but wrote no answer."
        raise AgentError(Code.MODEL_INTERRUPTED, problem, retryable=True)
    has_calls = any(isinstance(block, ToolCallBlock) for block in blocks)
    if has_calls != (stop.stop_reason == "tool-use"):
        calls = "tool calls" if has_calls else "no tool call"
        raise protocol_error(f"The model stopped with {stop.stop_reason} and {calls}.")
