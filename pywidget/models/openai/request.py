"""A model request as a Chat Completions body."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ...messages import ImageBlock, Message, TextBlock
from ...shapes import JsonObject, read
from ...stream import ModelRequest
from ..provider import Provider
from ..replay import Replay
from ..tool_names import ToolNames
from .extras import Extras

# Their reasoning models refuse `max_tokens`, which is the only name that many other servers know.
_NEW_LIMIT_NAME_HOSTS = ("api.openai.com", ".azure.com")
_NO_EXTRAS = Extras()
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def request_body(
    request: ModelRequest, provider: Provider, names: ToolNames, replay: Replay
) -> JsonObject:
    new_name = provider.host.endswith(_NEW_LIMIT_NAME_HOSTS)
    tools = [
        {
            "type": "function",
            "function": {
                "name": names.to_model(tool.name),
                "description": tool.description,
                "parameters": tool.input_schema,
            },
        }
        for tool in request.tools
    ]
    body = {
        "model": request.model or provider.model or None,
        "messages": [
            entry
            for message in _merged(request.messages)
            for entry in _entries(message, names, replay)
        ],
        "tools": tools or None,
        "temperature": request.temperature,
        "max_completion_tokens" if new_name else "max_tokens": request.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return {key: value for key, value in body.items() if value is not None}


def _merged(messages: tuple[Message, ...]) -> list[Message]:
    """Many local models' templates refuse two user messages in a row."""
    # A turn stopped during its reasoning leaves a message that the API has no form for.
    sent = (m for m in messages if m.role != "assistant" or m.calls or m.text)
    merged: list[Message] = []
    for role, group in groupby(sent, lambda message: message.role):
        run = list(group)
        if role in ("system", "user"):
            run = [replace(run[-1], blocks=tuple(block for m in run for block in m.blocks))]
        merged += run
    return merged


def _entries(message: Message, names: ToolNames, replay: Replay) -> Iterator[JsonObject]:
    if message.role == "tool":
        for result in message.results:
            # The API has no error flag, so the text has to say it.
            text = f"Error: {result.text}" if result.status == "error" else result.text
            yield {"role": "tool", "tool_call_id": result.call_id, "content": text}
    elif message.role == "assistant":
        kept = replay.of(message.id)
        yield _assistant(message, names, read(Extras, kept) if kept else _NO_EXTRAS)
    elif message.images:
        yield {"role": message.role, "content": list(_parts(message))}
    else:
        yield {"role": message.role, "content": message.text}


def _assistant(message: Message, names: ToolNames, extras: Extras) -> JsonObject:
    entry: JsonObject = {"role": "assistant", "content": message.text or None}
    if extras.reasoning_field:
        entry[extras.reasoning_field] = message.reasoning
    if extras.reasoning_details:
        entry["reasoning_details"] = extras.reasoning_details
    for position, call in enumerate(message.calls):
        function = {
            "name": names.to_model(call.name),
            "arguments": _as_json(call.input),
        }
        opaque = extras.calls[position] if position < len(extras.calls) else {}
        entry.setdefault("tool_calls", []).append(
            {**opaque, "id": call.call_id, "type": "function", "function": function}
        )
    return entry


def _parts(message: Message) -> Iterator[JsonObject]:
    for block in message.blocks:
        if isinstance(block, TextBlock):
            yield {"type": "text", "text": block.text}
        elif isinstance(block, ImageBlock):
            yield {"type": "image_url", "image_url": {"url": block.source.url}}
