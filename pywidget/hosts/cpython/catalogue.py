"""Tools from several sources, as the tools of one run."""

from collections.abc import Iterable

from ...ports import Tools
from ...protocol.json_codec import JsonObject
from ...tools import ToolCallContext, ToolDefinition, ToolResult


class Catalogue:
    """A name belongs to the first source that has it."""

    revision = 0

    def __init__(self, sources: Iterable[Tools]) -> None:
        self._tools: dict[str, tuple[ToolDefinition, Tools]] = {}
        self.shadowed: list[str] = []
        """The names that a later source has for a different tool."""
        for source in sources:
            for tool in source.definitions:
                if self._tools.setdefault(tool.name, (tool, source))[0] is not tool:
                    self.shadowed.append(tool.name)
        self.definitions = tuple(tool for tool, _ in self._tools.values())

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return await self._tools[name][1].invoke(name, arguments, context)
