"""Responses stream events as ours. Each item of the reply becomes one block."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...protocol.json_codec import JsonObject, read
from ...protocol.messages import ReasoningBlock, TextBlock
from ...protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    Delta,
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

_DELTAS: dict[str, type[Delta]] = {
    "message": TextBlock,
    "reasoning": ReasoningBlock,
    "function_call": ArgumentsDelta,
}
_KIND_OF_DELTA = {
    "response.output_text.delta": "message",
    "response.refusal.delta": "message",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning_text.delta": "reasoning",
    "response.function_call_arguments.delta": "function_call",
}
_KEPT_KEYS = {
    "message": ("type", "id", "phase"),
    "reasoning": ("type", "id", "summary", "content", "encrypted_content"),
    "function_call": ("type", "id"),
}


@dataclass(slots=True)
class _Item:
    block: int
    kind: str
    value: JsonObject
    output_index: Any
    written: bool = False


class ResponsesReader(Reader):
    def __init__(self, names: ToolNames, replay: Replay, max_tokens: int | None) -> None:
        self._names = names
        self._replay = replay
        self._max_tokens = max_tokens
        self._items: list[_Item] = []
        self._events: list[ModelEvent] = []
        self._reason: str | None = None
        self._usage: Usage | None = None

    def failure_in(self, chunk: JsonObject) -> Any:
        if chunk.get("type") == "response.failed":
            return chunk["response"].get("error") or "it ended its reply with an error."
        return super().failure_in(chunk)

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        self._events = []
        index = chunk.get("output_index")
        match chunk:
            case {"type": str(event)} if event in _KIND_OF_DELTA:
                self._write(self._known(_KIND_OF_DELTA[event], index, chunk), chunk["delta"])
            case {"type": "response.reasoning_summary_part.added"}:
                if (item := self._known("reasoning", index, chunk)).written:
                    self._write(item, "\n\n")
            case {"type": "response.output_item.added"}:
                self._add(chunk["item"], index)
            case {"type": "response.output_item.done"}:
                self._finish(chunk["item"], index)
            case {"type": "response.completed" | "response.incomplete"}:
                self._close(chunk["response"])
            case {"object": "response"}:
                self._close(chunk)
        return self._events

    def end(self) -> Iterator[ModelEvent]:
        calls = {item.block: item.written for item in self._items if item.kind == "function_call"}
        state = self._replay.state_after({"items": self._kept()})
        return end_reply(range(len(self._items)), calls, self._reason, self._usage, state)

    def _add(self, value: JsonObject, output_index: Any) -> _Item | None:
        """A kind of item that is new to us is left out."""
        if (kind := value["type"]) not in _DELTAS:
            return None
        start: Start = TextStart() if kind == "message" else ReasoningStart()
        if kind == "function_call":
            call = {"callId": value["call_id"], "name": self._names.from_model(value["name"])}
            start = read(ToolCallStart, call | {"type": "tool-call"})
        self._items.append(item := _Item(len(self._items), kind, value, output_index))
        check_block_count(len(self._items))
        self._events.append(BlockStart(item.block, start))
        return item

    def _find(self, kind: str, output_index: Any, item_id: Any) -> _Item | None:
        """Some servers leave out the index, and some proxies change the id with each event."""
        for item in reversed(self._items):
            if output_index is None:
                same = item_id is not None and item_id in (
                    item.value.get("id"),
                    item.value.get("call_id"),
                )
            else:
                same = output_index == item.output_index
            if same and item.kind == kind:
                return item
        return None

    def _known(self, kind: str, output_index: Any, chunk: JsonObject) -> _Item:
        if not (item := self._find(kind, output_index, chunk.get("item_id"))):
            raise LookupError("the item has not started")
        return item

    def _write(self, item: _Item, text: Any) -> None:
        if read(str, text):
            item.written = True
            self._events.append(BlockDelta(item.block, _DELTAS[item.kind](text)))

    def _finish(self, value: JsonObject, output_index: Any) -> None:
        """Only now is the encrypted reasoning whole. An item may also come with no deltas."""
        known = self._find(value["type"], output_index, value.get("call_id") or value.get("id"))
        if item := known or self._add(value, output_index):
            item.value = value
            if not item.written:
                self._write(item, _text_of(value))

    def _close(self, response: JsonObject) -> None:
        self.complete = self.finished = True
        if not self._items:
            for index, value in enumerate(response.get("output") or ()):
                self._finish(value, index)
        if usage := response.get("usage"):
            cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
            taken, written = usage.get("input_tokens"), usage.get("output_tokens")
            self._usage = read_usage(taken, written, usage.get("total_tokens"), cached)
        details = response.get("incomplete_details") or {}
        self._reason = read(str, details.get("reason") or response.get("status") or "completed")
        # llama.cpp calls a reply complete even when it has reached the limit.
        at_limit = self._usage and self._usage.output_tokens == self._max_tokens
        if at_limit and self._reason == "completed":
            self._reason = "max_output_tokens"

    def _kept(self) -> list[JsonObject]:
        """What the next request needs of each item, beyond what the message holds."""

        def goes_back(item: _Item) -> bool:
            if item.kind == "reasoning":
                # With neither, the provider would look for it among responses that it has stored.
                return bool(item.value.get("encrypted_content") or item.value.get("content"))
            return item.written or item.kind == "function_call"

        items = list(filter(goes_back, self._items))
        # An item's id is refused if the reasoning that led to it does not go back too.
        thoughts = [item for item in self._items if item.kind == "reasoning"]
        with_ids = bool(thoughts) and all(map(goes_back, thoughts))
        kept = [
            {
                key: item.value[key]
                for key in _KEPT_KEYS[item.kind]
                if item.value.get(key) is not None and (with_ids or key != "id")
            }
            for item in items
            if with_ids or item.kind != "reasoning"
        ]
        return kept if any(len(each) > 1 for each in kept) else []


def _text_of(item: JsonObject) -> Any:
    if item["type"] == "function_call":
        return item.get("arguments") or ""
    parts = item.get("summary") or item.get("content") or ()
    joint = "\n\n" if item["type"] == "reasoning" else ""
    return joint.join(part.get("text") or part.get("refusal") or "" for part in parts)
