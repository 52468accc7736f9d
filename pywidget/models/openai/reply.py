"""Chat Completions chunks as stream events. Servers differ most in how they split tool calls."""

import json
from dataclasses import dataclass, field
from typing import Any

from ...messages import ModelState, ReasoningBlock, TextBlock, new_id
from ...shapes import JsonObject, read
from ...stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    ModelEvent,
    ReasoningStart,
    Start,
    StopReason,
    TextStart,
    ToolCallStart,
    Usage,
    check_block_count,
)
from ..ending import end_reply, read_usage
from ..think_tags import ThinkTags
from ..tool_names import ToolNames
from .extras import Extras

_REASONING, _TEXT, _FIRST_CALL = 0, 1, 2
_REASONING_FIELDS = ("reasoning_content", "reasoning")
_CALL_KEYS = ("index", "id", "type", "function")
_STOP_REASONS: dict[str | None, StopReason] = {
    None: "end-turn",
    "stop": "end-turn",
    "length": "max-tokens",
}


@dataclass(slots=True)
class _Call:
    block: int
    slot: Any
    id: str
    arguments: list[str] = field(default_factory=list)
    """Those that came before the name, without which the block cannot start."""
    has_arguments: bool = False
    opaque: JsonObject = field(default_factory=dict)


class ReplyReader:
    def __init__(self, names: ToolNames) -> None:
        self.complete = False
        self._names = names
        self._tags = ThinkTags()
        self._events: list[ModelEvent] = []
        self._open: set[int] = set()
        self._calls: list[_Call] = []
        self._finish_reason: str | None = None
        self._usage: Usage | None = None
        self._reasoning_field: str | None = None
        self._reasoning_details: list[Any] = []

    @property
    def extras(self) -> Extras:
        opaque = tuple(call.opaque for call in self._started_calls())
        details = tuple(self._reasoning_details)
        return Extras(self._reasoning_field, details, opaque if any(opaque) else ())

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        self._events = []
        if usage := chunk.get("usage"):
            self._usage = _usage(usage)
        for choice in (chunk.get("choices") or ())[:1]:
            self._read_delta(choice.get("delta") or choice.get("message") or {})
            if reason := choice.get("finish_reason"):
                self._finish_reason, self.complete = read(str, reason), True
        return self._events

    def end(self, state: ModelState | None) -> list[ModelEvent]:
        self._events = []
        for piece in self._tags.end():
            self._write(piece)
        reason = _STOP_REASONS.get(self._finish_reason, "other")
        calls = {call.block: call.has_arguments for call in self._started_calls()}
        return self._events + end_reply(self._open, calls, reason, self._usage, state)

    def _started_calls(self) -> list[_Call]:
        return [call for call in self._calls if call.block in self._open]

    def _read_delta(self, delta: JsonObject) -> None:
        # Some servers send the same reasoning under both names.
        if name := next((name for name in _REASONING_FIELDS if delta.get(name)), None):
            self._reasoning_field = name
            self._write(ReasoningBlock(read(str, delta[name])))
        self._reasoning_details += delta.get("reasoning_details") or ()
        if text := delta.get("content") or delta.get("refusal"):
            for piece in self._tags.feed(text):
                self._write(piece)
        for call in delta.get("tool_calls") or ():
            self._read_call(call)

    def _write(self, piece: TextBlock | ReasoningBlock) -> None:
        if isinstance(piece, TextBlock):
            self._start(_TEXT, TextStart())
            self._events.append(BlockDelta(_TEXT, piece))
        else:
            self._start(_REASONING, ReasoningStart())
            self._events.append(BlockDelta(_REASONING, piece))

    def _start(self, index: int, block: Start) -> None:
        if index not in self._open:
            self._open.add(index)
            self._events.append(BlockStart(index, block))

    def _read_call(self, delta: JsonObject) -> None:
        function = delta.get("function") or {}
        name = (function.get("name") or "").strip()
        call = self._find_call(delta.get("index"), (delta.get("id") or "").strip(), bool(name))
        call.opaque |= {k: v for k, v in delta.items() if k not in _CALL_KEYS and v is not None}
        arguments = function.get("arguments") or ""
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        if name:
            call.id = call.id or new_id("call").replace("-", "")
            self._start(call.block, ToolCallStart(call.id, self._names.from_model(name)))
        if call.block in self._open:
            text, call.arguments = "".join(call.arguments), []
            if text:
                self._events.append(BlockDelta(call.block, ArgumentsDelta(text)))
                call.has_arguments |= not text.isspace()

    def _find_call(self, slot: Any, call_id: str, named: bool) -> _Call:
        """Some servers leave out the index, some give every call index 0, and some change the id
        in mid-call. What all agree on is that a new call brings a name."""
        candidates = [call for call in self._calls if slot is None or call.slot in (slot, None)]
        for calls in (candidates, [] if named else self._calls):
            if known := [call for call in calls if call.id == call_id != ""]:
                return known[-1]
        if candidates:
            latest = candidates[-1]
            begins_another = named and latest.block in self._open and (call_id or slot is None)
            if not begins_another:
                return latest
        self._calls.append(_Call(_FIRST_CALL + len(self._calls), slot, call_id))
        check_block_count(len(self._calls))
        return self._calls[-1]


def failure_in(chunk: JsonObject) -> Any:
    """The part of a chunk that reports an error, if there is one."""
    if chunk.get("error") or chunk.get("object") == "error":
        return chunk
    for choice in (chunk.get("choices") or ())[:1]:
        if choice.get("error") or choice.get("finish_reason") == "error":
            return choice.get("error") or "it ended its reply with an error."
    return None


def _usage(usage: JsonObject) -> Usage:
    prompt, completion = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    return read_usage(prompt, completion, usage.get("total_tokens"))
