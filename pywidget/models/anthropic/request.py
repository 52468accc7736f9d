"""A model request as a Messages body."""

from collections.abc import Iterator

from ...protocol.json_codec import JsonObject
from ...protocol.messages import (
    Base64Image,
    ImageBlock,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    UrlImage,
    calls_in,
)
from ..dialect import Dialect
from ..tool_names import ToolNames
from .reply import MessagesReader

_HEADERS = {
    "Content-Type": "application/json",
    "anthropic-version": "2023-06-01",
    # Without it the API refuses browsers, lest a site ship its own key. Here it is the visitor's.
    "anthropic-dangerous-direct-browser-access": "true",
}
_CACHE = {"type": "ephemeral"}


class MessagesDialect(Dialect):
    # The API has no default, and a model's thinking counts against it.
    default_max_tokens = 16_000

    def url(self) -> str:
        return self.provider.route("/v1/messages")

    def headers(self) -> dict[str, str]:
        return _HEADERS | ({"x-api-key": key} if (key := self.provider.api_key) else {})

    def reader(self) -> MessagesReader:
        return MessagesReader(self.names, self.replay)

    def body(self) -> JsonObject:
        request = self.request
        tools: list[JsonObject] = [
            {
                "name": self.names.to_model(tool.name),
                "description": tool.description,
                "input_schema": tool.input_schema | {"type": "object"},
            }
            for tool in request.tools
        ]
        system: list[JsonObject] = [{"type": "text", "text": self.instructions}]
        system = system if self.instructions.strip() else []
        # The field at the top caches the whole request. This mark caches the part that outlasts
        # a summary, and that all conversations share.
        if (shared := tools + system) and "cache_control" not in self.quirks.refused_fields:
            shared[-1]["cache_control"] = _CACHE
        return {
            "model": request.model,
            "max_tokens": request.max_tokens,
            "system": system or None,
            "messages": self._turns(),
            "tools": tools or None,
            "temperature": request.temperature,
            **_thinking(self.provider.settings.reasoning_effort),
            "cache_control": _CACHE,
            "stream": True,
        }

    def _turns(self) -> list[JsonObject]:
        messages = self.request.messages
        # Call ids obey the rule for names, which those made by another provider may break.
        ids = ToolNames(call.call_id for call in calls_in(messages))
        turns: list[JsonObject] = []
        for message in messages:
            if message.role == "system" or not (
                content := list(_content(message, self.names, ids))
            ):
                continue
            thinking = self.replay.of(message.id).get("thinking")
            if thinking and not self.replay.is_stale(message.id):
                for position, block in reversed(thinking):
                    content.insert(position, block)
            role = "assistant" if message.role == "assistant" else "user"
            if turns and turns[-1]["role"] == role:
                turns[-1]["content"] += content
            else:
                turns.append({"role": role, "content": content})
        for turn in turns:
            match turn["content"]:
                # Under some chat templates, llama.cpp drops text that comes as a list.
                case [{"type": "text", "text": text}]:
                    turn["content"] = text
        return turns


def _thinking(effort: str | None) -> JsonObject:
    if effort is None:
        return {}
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    return {
        "thinking": {"type": "adaptive", "display": "summarized"},
        "output_config": {"effort": "low" if effort == "minimal" else effort},
    }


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
