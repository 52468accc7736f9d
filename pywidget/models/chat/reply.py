"""Chat Completions chunks as stream events. Servers differ most in how they split tool calls."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...protocol.json_codec import JsonObject, members, read
from ...protocol.messages import ReasoningBlock, TextBlock, new_id
from ...protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    ModelEvent,
    ReasoningStart,
    Start,
    TextStart,
    ToolCallStart,
    Usage,
    check_block_count,
)
from ..dialect import Reader
from ..ending import end_reply, read_usage
from ..replay import Replay
from ..tool_names import ToolNames
from .extras import Extras, add_detail
from .think_tags import ThinkTags

_REASONING, _TEXT, _FIRST_CALL = 0, 1, 2
_REASONING_FIELDS = ("reasoning_content", "reasoning")
_CALL_KEYS = ("index", "id", "type", "function")


@dataclass(slots=True)
class _Call:
    block: int
    slot: Any
    id: str
    arguments: list[str] = field(default_factory=list)
    """Those that came before the name, without which the block cannot start."""
    has_arguments: bool = False
    opaque: JsonObject = field(default_factory=dict)


class ChatReader(Reader):
    may_give_no_reason = True

    def __init__(self, names: ToolNames, replay: Replay) -> None:
        self._replay = replay
        self._names = names
        self._tags = ThinkTags()
        self._events: list[ModelEvent] = []
        self._open: set[int] = set()
        self._calls: list[_Call] = []
        self._finish_reason: str | None = None
        self._usage: Usage | None = None
        self._reasoning_field: str | None = None
        self._reasoning_details: list[JsonObject] = []

    def failure_in(self, chunk: JsonObject) -> Any:
        if failure := super().failure_in(chunk):
            return failure
        for choice in (chunk.get("choices") or ())[:1]:
            if choice.get("error") or choice.get("finish_reason") == "error":
                return choice.get("error") or "it ended its reply with an error."
        return None

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        self._events = []
        groq = chunk.get("x_groq") or {}
        if usage := chunk.get("usage") or groq.get("usage"):
            self._usage = _usage(usage)
        for choice in (chunk.get("choices") or ())[:1]:
            self._read_delta(choice.get("delta") or choice.get("message") or {})
            if reason := choice.get("finish_reason"):
                self._finish_reason, self.complete = read(str, reason), True
        # Groq says here why it stopped early, beside a reason that says all is well.
        if reason := groq.get("error"):
            self._finish_reason, self.complete, self.finished = str(reason), True, True
        return self._events

    def end(self) -> Iterator[ModelEvent]:
        self._events = []
        for piece in self._tags.end():
            self._write(piece)
        yield from self._events
        started = self._started_calls()
        opaque = tuple(call.opaque for call in started)
        details = tuple(self._reasoning_details)
        extras = Extras(self._reasoning_field, details, opaque if any(opaque) else ())
        state = self._replay.state_after(members(extras), signed=extras.signed_by_claude)
        calls = {call.block: call.has_arguments for call in started}
        yield from end_reply(self._open, calls, self._finish_reason, self._usage, state)

    def _started_calls(self) -> list[_Call]:
        return [call for call in self._calls if call.block in self._open]

    def _read_delta(self, delta: JsonObject) -> None:
        # Some servers send the same reasoning under both names.
        if name := next((name for name in _REASONING_FIELDS if delta.get(name)), None):
            self._reasoning_field = name
            self._write(ReasoningBlock(read(str, delta[name])))
        for detail in delta.get("reasoning_details") or ():
            add_detail(self._reasoning_details, detail)
        content = delta.get("content") or delta.get("refusal") or ""
        for part in content if isinstance(content, list) else [{"text": content}]:
            self._read_part(part)
        for call in delta.get("tool_calls") or ():
            self._read_call(call)

    def _read_part(self, part: JsonObject) -> None:
        for thought in part.get("thinking") or ():
            if text := thought.get("text"):
                self._reasoning_field = "content"
                self._write(ReasoningBlock(read(str, text)))
        if text := part.get("text"):
            for piece in self._tags.feed(text):
                self._write(piece)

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


def _usage(usage: JsonObject) -> Usage:
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    taken, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    return read_usage(taken, written, usage.get("total_tokens"), cached)
