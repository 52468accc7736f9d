"""A model request as a Chat Completions body."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from zlib import crc32

from ...protocol.json_codec import JsonObject, read
from ...protocol.messages import ImageBlock, Message, TextBlock
from ..dialect import Dialect, result_text
from .extras import Extras
from .reply import ChatReader

_NO_EXTRAS = Extras()
_NO_REPLY = {"role": "assistant", "content": "(I have not answered yet.)"}


class ChatDialect(Dialect):
    def url(self) -> str:
        return self.provider.route("/chat/completions")

    def reader(self) -> ChatReader:
        return ChatReader(self.names, self.replay)

    def body(self) -> JsonObject:
        request, quirks = self.request, self.quirks
        tools = [
            {
                "type": "function",
                "function": {
                    "name": self.names.to_model(tool.name),
                    "description": tool.description,
                    "parameters": tool.input_schema,
                },
            }
            for tool in request.tools
        ]
        return {
            "model": request.model,
            "messages": list(self._entries()),
            "tools": tools or None,
            "temperature": request.temperature,
            quirks.limit_field: request.max_tokens,
            "reasoning_effort": self.provider.settings.reasoning_effort,
            "cache_control": {"type": "ephemeral"} if quirks.caches_on_request else None,
            "stream": True,
            "stream_options": {"include_usage": True},
        }

    def _entries(self) -> Iterator[JsonObject]:
        last_role = ""
        for message in _merged(self.request.messages):
            follows_result = message.role == "user" and last_role == "tool"
            if follows_result and self.quirks.needs_reply_to_results:
                yield _NO_REPLY
            last_role = message.role
            if message.role == "tool":
                for result in message.results:
                    call_id = self._call_id(result.call_id)
                    yield {"role": "tool", "tool_call_id": call_id, "content": result_text(result)}
            elif message.role == "assistant":
                yield self._assistant(message)
            else:
                content = list(_parts(message)) if message.images else message.text
                yield {"role": message.role, "content": content}

    def _assistant(self, message: Message) -> JsonObject:
        extras = read(Extras, kept) if (kept := self.replay.of(message.id)) else _NO_EXTRAS
        if extras.signed_by_claude and self.replay.is_stale(message.id):
            extras = Extras(calls=extras.calls)
        entry: JsonObject = {"role": "assistant", "content": message.text or None}
        if self.quirks.needs_reasoning_content:
            entry["reasoning_content"] = ""
        if extras.reasoning_field == "content":
            thinking = {
                "type": "thinking",
                "thinking": [{"type": "text", "text": message.reasoning}],
            }
            entry["content"] = [thinking, *_parts(message)]
        elif extras.reasoning_field:
            entry[extras.reasoning_field] = message.reasoning
        if extras.reasoning_details:
            entry["reasoning_details"] = extras.reasoning_details
        for position, call in enumerate(message.calls):
            function = {"name": self.names.to_model(call.name), "arguments": call.input_text}
            sent = {"id": self._call_id(call.call_id), "type": "function", "function": function}
            if position < len(extras.calls):
                sent = extras.calls[position] | sent
            entry.setdefault("tool_calls", []).append(sent)
        return entry

    def _call_id(self, call_id: str) -> str:
        if self.quirks.needs_short_call_ids and not re.fullmatch("[A-Za-z0-9]{9}", call_id):
            return f"c{crc32(call_id.encode(errors='replace')):08x}"
        return call_id


def _merged(messages: tuple[Message, ...]) -> list[Message]:
    """Many local models' templates refuse two user messages in a row."""
    # A turn stopped during its reasoning leaves a message that the API has no form for.
    sent = [m for m in messages if m.role != "assistant" or m.calls or m.text]
    merged: list[Message] = []
    for role, group in groupby(sent, attrgetter("role")):
        run = list(group)
        if len(run) > 1 and role in ("system", "user"):
            run = [replace(run[-1], blocks=tuple(block for m in run for block in m.blocks))]
        merged += run
    return merged


def _parts(message: Message) -> Iterator[JsonObject]:
    for block in message.blocks:
        if isinstance(block, TextBlock):
            yield {"type": "text", "text": block.text}
        elif isinstance(block, ImageBlock):
            yield {"type": "image_url", "image_url": {"url": block.source.url}}
