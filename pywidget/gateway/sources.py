"""Where server tools come from: `@tool` functions and MCP servers."""

import asyncio
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from ..errors import AgentError, Code, ToolError
from ..hosts.cpython.catalogue import join_sources
from ..hosts.cpython.servers import McpServer
from ..hosts.cpython.threads import ThreadedToolbox, awaitable
from ..protocol.json_codec import JsonObject
from ..tasks import spawn
from ..tools import ToolCallContext, ToolDefinition, User
from ..tools.checking.validation import find_fault
from .audit import logger
from .refusal import RefusedError

if TYPE_CHECKING:
    from ..hosts.cpython.mcp import McpTools

_FRESH_SECONDS = 10
_LISTING_SECONDS = 10


class Source(Protocol):
    prefix: str
    """What the names of its tools start with."""
    has_words: bool

    async def definitions(self) -> Sequence[ToolDefinition]: ...

    async def call(self, tool: ToolDefinition, arguments: JsonObject, user: User) -> str:
        """Raises ToolError with a text that the model may read."""

    async def words(self, tool: ToolDefinition, arguments: JsonObject, user: User) -> str:
        """The question for the call's approval, if it has one. Raises as `call` does."""

    async def aclose(self) -> None: ...


async def available_tools(sources: Iterable[Source]) -> list[ToolDefinition]:
    tools, failures = await join_sources([each.definitions() for each in sources], iter)
    for failure in failures:
        # A server that is down has been logged already.
        if not isinstance(failure, RefusedError):
            logger.error("Some tools are left out", exc_info=failure)
    return [tool for tool, _ in tools.values()]


class Functions:
    def __init__(self, functions: Iterable[Callable[..., Any]], prefix: str = "local.") -> None:
        self.prefix = prefix
        self._toolbox = ThreadedToolbox(functions)
        self.has_words = bool(self._toolbox.worded)

    async def definitions(self) -> Sequence[ToolDefinition]:
        tools = self._toolbox.definitions
        return [replace(tool, name=self.prefix + tool.name, source="LOCAL") for tool in tools]

    async def call(self, tool: ToolDefinition, arguments: JsonObject, user: User) -> str:
        return await self._toolbox.call(await self._checked(tool, arguments), arguments, user)

    async def words(self, tool: ToolDefinition, arguments: JsonObject, user: User) -> str:
        return await self._toolbox.words(await self._checked(tool, arguments), arguments, user)

    async def aclose(self) -> None:
        pass

    async def _checked(self, tool: ToolDefinition, arguments: JsonObject) -> str:
        """Its name in the toolbox."""
        if fault := await awaitable(find_fault)(tool.name, tool.input_schema, arguments):
            raise ToolError(fault)
        return tool.name.removeprefix(self.prefix)


class Mcp:
    """All users share one connection, and for a few seconds one listing."""

    has_words = False

    def __init__(self, name: str, server: McpServer) -> None:
        from ..hosts.cpython.mcp import McpClient  # noqa: PLC0415 (slow, and most sites have no server)

        self.prefix = f"mcp.{name}."
        self._name = name
        self._client = McpClient(name, server)
        self._listing: asyncio.Task[McpTools | None] | None = None
        self._stale_at = -math.inf

    async def definitions(self) -> Sequence[ToolDefinition]:
        return (await self._tools()).definitions

    async def call(self, tool: ToolDefinition, arguments: JsonObject, user: User) -> str:
        tools = await self._tools()
        try:
            result = await tools.invoke(tool.name, arguments, ToolCallContext("", None, ""))
        except AgentError as error:
            self._stale_at = -math.inf
            logger.warning("%s", error)
            raise self._failed("gave no answer") from None
        if result.is_error:
            raise ToolError(result.content)
        return result.content

    async def words(self, tool: ToolDefinition, arguments: JsonObject, user: User) -> str:
        return ""

    async def aclose(self) -> None:
        if self._listing:
            self._listing.cancel()
            self._listing = None
        await self._client.aclose()

    async def _tools(self) -> "McpTools":
        if not self._listing or (self._listing.done() and time.monotonic() > self._stale_at):
            self._listing = spawn(self._list())
        # The listing is not cancelled, so a server that starts slowly is there for a later turn.
        done, _ = await asyncio.wait([self._listing], timeout=_LISTING_SECONDS)
        if done and (tools := done.pop().result()):
            return tools
        raise self._failed("is not available")

    async def _list(self) -> "McpTools | None":
        try:
            return await self._client.tools()
        except AgentError as error:
            logger.warning("%s", error)
            return None
        finally:
            self._stale_at = time.monotonic() + _FRESH_SECONDS

    def _failed(self, problem: str) -> RefusedError:
        return RefusedError(502, Code.MCP_FAILED, f"The MCP server {self._name} {problem}.")
