"""Messages stream events as ours."""

import json
from collections import defaultdict
from collections.abc import Iterator

from ...protocol.json_codec import Count, JsonObject, read, reader
from ...protocol.messages import ReasoningBlock, TextBlock
from ...protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    Delta,
    ModelEvent,
    ReasoningStart,
    TextStart,
    ToolCallStart,
    Usage,
    check_block_count,
)
from ..dialect import Reader
from ..ending import end_reply, read_usage
from ..replay import Replay
from ..tool_names import ToolNames

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_read_count = reader(Count)


class MessagesReader(Reader):
    """Blocks are all closed at the end, when it is known whether the last was cut off."""

    def __init__(self, names: ToolNames, replay: Replay) -> None:
        self._stop_reason: str | None = None
        self._replay = replay
        self._names = names
        self._started: dict[int, JsonObject] = {}
        self._open: set[int] = set()
        self._written: dict[int, list[str]] = defaultdict(list)
        self._signatures: dict[int, str] = defaultdict(str)
        self._counts: JsonObject = {}
        self._usage: Usage | None = None

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        match chunk["type"]:
            case "content_block_start":
                return self._start(_read_count(chunk["index"]), chunk["content_block"])
            case "content_block_delta":
                return self._write(_read_count(chunk["index"]), chunk["delta"])
            case "message_start":
                self._count(chunk["message"].get("usage"))
            case "message_delta":
                self._count(chunk.get("usage"))
                if reason := chunk["delta"].get("stop_reason"):
                    self._stop_reason, self.complete = read(str, reason), True
            case "message_stop":
                self.finished = self.complete
        return []

    def _thinking(self) -> list[tuple[int, JsonObject]]:
        """The blocks to send back, each with the number of text blocks and calls before it."""
        kept, position = [], 0
        for index, block in sorted(self._started.items()):
            text = self._text(index)
            if block["type"] == "redacted_thinking":
                kept.append((position, block))
            elif block["type"] == "thinking":
                signed = {"thinking": text, "signature": self._signatures[index]}
                kept.append((position, {"type": "thinking", **signed}))
            elif block["type"] == "tool_use" or text.strip():
                position += 1
        return kept

    def end(self) -> Iterator[ModelEvent]:
        calls = {}
        for index, block in self._started.items():
            if block["type"] == "tool_use":
                # Some imitations put the whole input into the start of the block.
                if not self._text(index).strip() and block.get("input"):
                    yield from self._append(index, ArgumentsDelta(json.dumps(block["input"])))
                calls[index] = bool(self._text(index).strip())
        state = self._replay.state_after({"thinking": self._thinking()}, signed=True)
        yield from end_reply(self._open, calls, self._stop_reason, self._usage, state)

    def _start(self, index: int, block: JsonObject) -> list[ModelEvent]:
        if index in self._started:
            raise ValueError("the block has started before")
        self._started[index] = block
        check_block_count(len(self._started))
        kind = block["type"]
        if kind == "tool_use":
            call = {"type": "tool-call", "callId": block["id"]}
            call["name"] = self._names.from_model(block["name"])
            self._open.add(index)
            return [BlockStart(index, read(ToolCallStart, call))]
        if kind not in ("text", "thinking"):
            return []
        self._open.add(index)
        self._signatures[index] = read(str, block.get("signature") or "")
        start = BlockStart(index, TextStart() if kind == "text" else ReasoningStart())
        return [start, *self._write(index, {"type": f"{kind}_delta", kind: block.get(kind) or ""})]

    def _write(self, index: int, delta: JsonObject) -> list[ModelEvent]:
        # A kind of block that is new to us is left out; one that never started is an error.
        if self._started[index] and index not in self._open:
            return []
        match delta["type"]:
            case "text_delta":
                return self._append(index, TextBlock(delta["text"]))
            case "thinking_delta":
                return self._append(index, ReasoningBlock(delta["thinking"]))
            case "input_json_delta":
                return self._append(index, ArgumentsDelta(delta["partial_json"]))
            case "signature_delta":
                self._signatures[index] = read(str, delta["signature"])
        return []

    def _append(self, index: int, delta: Delta) -> list[ModelEvent]:
        self._written[index].append(read(str, delta.text))
        return [BlockDelta(index, delta)] if delta.text else []

    def _text(self, index: int) -> str:
        return "".join(self._written[index])

    def _count(self, usage: JsonObject | None) -> None:
        """The counts are running totals, and a later event may leave some out."""
        for name in (*_INPUT_COUNTS, "output_tokens"):
            if (count := (usage or {}).get(name)) is not None:
                self._counts[name] = _read_count(count)
        if self._counts:
            taken = sum(self._counts.get(name, 0) for name in _INPUT_COUNTS)
            cached = self._counts.get("cache_read_input_tokens")
            self._usage = read_usage(taken, self._counts.get("output_tokens"), cached=cached)
