"""A model request as a Messages body."""

from collections.abc import Iterator

from ...messages import (
    Base64Image,
    ImageBlock,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    UrlImage,
)
from ...shapes import JsonObject
from ...stream import ModelRequest
from ..replay import Replay
from ..tool_names import ToolNames

# The API has no default, and a model's thinking counts against it.
DEFAULT_MAX_TOKENS = 16_000


def request_body(request: ModelRequest, model: str, names: ToolNames, replay: Replay) -> JsonObject:
    # Call ids obey the rule for names, which those made by another provider may break.
    ids = ToolNames(call.call_id for message in request.messages for call in message.calls)
    turns: list[JsonObject] = []
    for message in request.messages:
        if message.role == "system" or not (content := list(_content(message, names, ids))):
            continue
        for position, block in reversed(replay.of(message.id).get("thinking", ())):
            content.insert(position, block)
        role = "assistant" if message.role == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += content
        else:
            turns.append({"role": role, "content": content})
    tools = [
        {
            "name": names.to_model(tool.name),
            "description": tool.description,
            "input_schema": tool.input_schema | {"type": "object"},
        }
        for tool in request.tools
    ]
    body = {
        "model": request.model or model or None,
        "max_tokens": request.max_tokens or DEFAULT_MAX_TOKENS,
        "system": "\n\n".join(m.text for m in request.messages if m.role == "system") or None,
        "messages": turns,
        "tools": tools or None,
        "temperature": request.temperature,
        "stream": True,
    }
    return {key: value for key, value in body.items() if value is not None}


def _content(message: Message, names: ToolNames, ids: ToolNames) -> Iterator[JsonObject]:
    """Without reasoning, which the API takes only as it sent it, with its signature."""
    for block in message.blocks:
        match block:
            case TextBlock(text) if text.strip():
                yield {"type": "text", "text": text}
            case ImageBlock(UrlImage(url)):
                yield {"type": "image", "source": {"type": "url", "url": url}}
            case ImageBlock(Base64Image(media_type, data)):
                source = {"type": "base64", "media_type": media_type, "data": data}
                yield {"type": "image", "source": source}
            case ToolCallBlock(call_id, name, arguments):
                call = {"id": ids.to_model(call_id), "name": names.to_model(name)}
                yield {"type": "tool_use", **call, "input": arguments}
            case ToolResultBlock(call_id, _, status):
                result = {"content": block.text or "(empty)", "is_error": status == "error"}
                yield {"type": "tool_result", "tool_use_id": ids.to_model(call_id), **result}
