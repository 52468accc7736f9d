"""The tools of one run: those that are offered, and an API's operations that are not.

A model reaches such an operation through one tool, `openapi.call`, so that every request offers
the same tools. Only the model sees that form. To the user, hooks and the record, the call is one
of the operation itself.
"""

from dataclasses import replace

from ..ports import Tools, words_for
from ..protocol.json_codec import JsonObject, loads, read
from ..protocol.messages import Block, Message, ToolCallBlock, ToolResultBlock
from ..tools import ToolCallContext, ToolDefinition, ToolResult, Verdict
from ..tools.openapi.names import AS_DEFINITION, CALL, DESCRIBE, PREFIX


class RunTools:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._offered = {tool.name: tool for tool in tools.definitions}
        self.known = dict(self._offered)
        """By name, with the operations that the run has looked up."""

    def is_operation(self, name: str) -> bool:
        """Whether it could name an operation that is not offered."""
        return CALL in self._offered and name.startswith(PREFIX) and name not in self._offered

    def from_model(self, blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        return tuple(map(self._unwrapped, blocks)) if CALL in self._offered else blocks

    def to_model(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        if CALL not in self._offered:
            return messages
        return tuple(replace(m, blocks=tuple(map(self._wrapped, m.blocks))) for m in messages)

    async def find(self, name: str, context: ToolCallContext) -> ToolDefinition | str:
        """The tool, or what to tell the model in its place."""
        if name not in self.known and self.is_operation(name):
            asked = {"operation": name, AS_DEFINITION: True}
            result = await self._tools.invoke(DESCRIBE, asked, context)
            if result.is_error:
                return result.content
            self.known[name] = read(ToolDefinition, loads(result.content))
        if name == CALL and name in self._offered:
            return f'{CALL} takes only "operation", a name, and "arguments", an object.'
        return self.known.get(name) or f"There is no tool named {name}. Use one of those offered."

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return await self._tools.invoke(*self._as_offered(name, arguments), context)

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        return await words_for(self._tools, *self._as_offered(name, arguments), context)

    def _as_offered(self, name: str, arguments: JsonObject) -> tuple[str, JsonObject]:
        wrapped = CALL, {"operation": name, "arguments": arguments}
        return wrapped if self.is_operation(name) else (name, arguments)

    def _unwrapped(self, block: Block) -> Block:
        if not isinstance(block, ToolCallBlock):
            return block
        name, given = block.name, block.input
        if name == CALL and given.keys() <= {"operation", "arguments"}:
            operation, arguments = given.get("operation"), given.get("arguments", {})
            if isinstance(operation, str) and isinstance(arguments, dict):
                return replace(block, name=PREFIX + operation.removeprefix(PREFIX), input=arguments)
        # A small model calls what it has found as if it were offered, and those have no dots.
        if name.startswith("api_") and name not in self._offered:
            return replace(block, name=PREFIX + name.removeprefix("api_"))
        return block

    def _wrapped(self, block: Block) -> Block:
        if isinstance(block, ToolCallBlock) and self.is_operation(block.name):
            given = {"operation": block.name, "arguments": block.input}
            return replace(block, name=CALL, input=given)
        if isinstance(block, ToolResultBlock) and self.is_operation(block.name):
            return replace(block, name=CALL)
        return block
