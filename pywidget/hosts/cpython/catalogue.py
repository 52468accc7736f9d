"""Joins tools from several sources, for the terminal and the gateway."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from ...errors import ConfigError
from ...ports import Tools, words_for
from ...protocol.json_codec import JsonObject
from ...tools import ToolCallContext, ToolDefinition, ToolResult, Verdict

S = TypeVar("S")


async def join_sources(
    listings: Iterable[Awaitable[S]], tools_of: Callable[[S], Iterable[ToolDefinition]]
) -> tuple[dict[str, tuple[ToolDefinition, S]], list[Exception]]:
    """Gives each tool with its source, by name, and the reasons why anything was left out.

    A source that fails takes no other with it. A name belongs to the first source that has it.
    """
    tools: dict[str, tuple[ToolDefinition, S]] = {}
    failures: list[Exception] = []
    for source in await asyncio.gather(*listings, return_exceptions=True):
        if isinstance(source, BaseException):
            failures += [source] if isinstance(source, Exception) else []
            continue
        for tool in tools_of(source):
            if tools.setdefault(tool.name, (tool, source))[0] is not tool:
                problem = f"Two tools are named {tool.name}, so the second is left out"
                failures.append(ConfigError(f"{problem}; rename yours."))
    return tools, failures


class Catalogue:
    """Joined tools, as the tools of one run."""

    revision = 0

    def __init__(self, tools: dict[str, tuple[ToolDefinition, Tools]]) -> None:
        self._tools = tools
        self.definitions = tuple(tool for tool, _ in tools.values())

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return await self._tools[name][1].invoke(name, arguments, context)

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        return await words_for(self._tools[name][1], name, arguments, context)
