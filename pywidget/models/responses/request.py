"""A model request as a Responses body."""

import re
from collections.abc import Iterator

from ...protocol.json_codec import JsonObject
from ...protocol.messages import ImageBlock, Message, TextBlock, ToolCallBlock, calls_in
from ..dialect import Dialect, result_text
from ..tool_names import ToolNames
from .reply import ResponsesReader

_MIN_OUTPUT_TOKENS = 16
# Azure has Chat Completions under each deployment too, but Responses only in one place.
_AZURE_DEPLOYMENT = re.compile(r"/openai/deployments/[^/]+/responses.*")


class ResponsesDialect(Dialect):
    def url(self) -> str:
        return _AZURE_DEPLOYMENT.sub("/openai/v1/responses", self.provider.route("/responses"))

    def reader(self) -> ResponsesReader:
        return ResponsesReader(self.names, self.replay, self.request.max_tokens)

    def body(self) -> JsonObject:
        request, effort = self.request, self.provider.settings.reasoning_effort
        tools = [
            {
                "type": "function",
                "name": self.names.to_model(tool.name),
                "description": tool.description,
                "parameters": {"properties": {}} | tool.input_schema | {"type": "object"},
                # By default the API would make every optional parameter required.
                "strict": False,
            }
            for tool in request.tools
        ]
        return {
            "model": request.model,
            "instructions": self.instructions or None,
            "input": self._input(),
            "tools": tools or None,
            "temperature": request.temperature,
            "max_output_tokens": request.max_tokens and max(request.max_tokens, _MIN_OUTPUT_TOKENS),
            "reasoning": {"summary": "auto"} | ({"effort": effort} if effort else {}),
            "include": ["reasoning.encrypted_content"],
            "store": False,
            "stream": True,
        }

    def _input(self) -> str | list[JsonObject]:
        messages = self.request.messages
        # Ids that another provider made can be longer than this one allows.
        ids = ToolNames(call.call_id for call in calls_in(messages))
        match items := [item for message in messages for item in self._items(message, ids)]:
            # Under some chat templates, llama.cpp drops text that comes as a list.
            case [{"role": "user", "content": str(question)}]:
                return question
        return items

    def _items(self, message: Message, ids: ToolNames) -> Iterator[JsonObject]:
        if message.role == "user":
            content = list(_parts(message)) if message.images else message.text
            yield {"type": "message", "role": "user", "content": content}
        elif message.role == "assistant":
            yield from self._reply(message, ids)
        for result in message.results:
            output = {"call_id": ids.to_model(result.call_id), "output": result_text(result)}
            yield {"type": "function_call_output", **output}

    def _reply(self, message: Message, ids: ToolNames) -> Iterator[JsonObject]:
        """The items as the model wrote them, if the message still matches what was kept of them.
        Reasoning is accepted only in front of the item that it led to."""
        items: list[JsonObject] = []
        for block in message.blocks:
            if isinstance(block, ToolCallBlock):
                call = {
                    "call_id": ids.to_model(block.call_id),
                    "name": self.names.to_model(block.name),
                }
                items.append({"type": "function_call", **call, "arguments": block.input_text})
            elif isinstance(block, TextBlock):
                items.append({"type": "message", "role": "assistant", "content": block.text})
        kept = self.replay.of(message.id).get("items", [])
        if [k["type"] for k in kept if k["type"] != "reasoning"] != [i["type"] for i in items]:
            yield from items
            return
        for item in kept:
            if item["type"] == "message" and "id" in item:
                text = {"type": "output_text", "text": items.pop(0)["content"], "annotations": []}
                yield item | {"role": "assistant", "status": "completed", "content": [text]}
            elif item["type"] != "reasoning":
                yield item | items.pop(0)
            elif items:
                yield item


def _parts(message: Message) -> Iterator[JsonObject]:
    for block in message.blocks:
        if isinstance(block, TextBlock):
            yield {"type": "input_text", "text": block.text}
        elif isinstance(block, ImageBlock):
            yield {"type": "input_image", "image_url": block.source.url, "detail": "auto"}
