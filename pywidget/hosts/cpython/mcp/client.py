"""Lists and calls one server's tools."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial

import httpx2
from mcp import Client, ConnectionClosedError, MCPError, RequestTimeoutError, types

from ....errors import AgentError, Code
from ....limits import MAX_TOOLS
from ....models.tool_names import ToolNames
from ....protocol.json_codec import JsonObject
from ....runtime.asides import ResultWithImages
from ....tools import ToolCallContext, ToolDefinition, ToolResult
from ....tools.checking.validation import find_fault
from ..servers import McpServer, StdioServer
from ..threads import in_thread
from .connection import Connection
from .conversion import as_definition, as_text, images_in
from .process import TOO_LONG

_START_SECONDS = 60
_CALL_SECONDS = 600
_MAX_PAGES = 100
# Hiding a value like "1" or "true" would garble a message and protect nothing.
_MIN_SECRET_CHARACTERS = 6


@dataclass(frozen=True, slots=True)
class McpTools:
    """A server's tools as they were when listed."""

    definitions: tuple[ToolDefinition, ...]
    call: Callable[[str, JsonObject, ToolCallContext], Awaitable[ToolResult]]
    revision: int = 0

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        return await self.call(name, arguments, context)


class McpClient:
    """Connects when first asked for tools, and again if the server has gone away since."""

    def __init__(
        self,
        name: str,
        server: McpServer,
        *,
        prefix: str | None = None,
        secrets: Iterable[str] = (),
        images: bool = False,
    ) -> None:
        """The tools are named `mcp.NAME.TOOL`, unless there is another `prefix`. No message
        quotes the server's own secrets, nor these. Without `images`, a result is only text."""
        self._images = images
        self._name = name
        self._server = server
        self._prefix = f"mcp.{name}." if prefix is None else prefix
        self._connection: Connection | None = None
        self._listing = asyncio.Lock()
        self._listed: McpTools | None = None
        self._calls_under_way = 0
        # The longest first, or hiding a part of one would leave the rest of it to be read.
        self._secrets = sorted({*server.secrets, *secrets}, key=len, reverse=True)

    async def tools(self) -> McpTools:
        """Raises TOOL_FAILED, with a message for whoever runs the server."""
        async with self._listing:
            # A server that is busy with a call may not answer, and must not be ended for that.
            if self._listed and self._calls_under_way:
                return self._listed
            if self._connection:
                try:
                    return await self._list(self._connection)
                except Exception:
                    await self.aclose()
            self._connection = connection = Connection(self._server)
            try:
                return await self._list(connection)
            except Exception as error:
                await self.aclose()
                problem = f"is not available: {_reason(error)}\n{connection.last_words}"
                raise self._error(Code.TOOL_FAILED, problem) from None

    async def aclose(self) -> None:
        self._listed = None
        if self._connection:
            await self._connection.aclose()
            self._connection = None

    async def _list(self, connection: Connection) -> McpTools:
        async with asyncio.timeout(_START_SECONDS):
            client = await connection.client()
            listed = {self._prefix + tool.name: tool for tool in await _all_pages(client)}
        # MCP only recommends the characters and the length that the core requires.
        names = ToolNames(listed, "[^A-Za-z0-9_.-]", 128)
        tools = {names.to_model(name): tool for name, tool in listed.items()}

        async def call(name: str, arguments: JsonObject, context: ToolCallContext) -> ToolResult:
            self._calls_under_way += 1
            try:
                result = await client.call_tool(tools[name].name, arguments, _CALL_SECONDS)
                await _check_result(tools[name], result)
            except (ConnectionClosedError, RequestTimeoutError) as error:
                raise await self._unanswered(connection, error) from None
            except MCPError as error:
                return ToolResult(context.tool_call_id, self._hide(error.message), is_error=True)
            except Exception as error:  # Such as a result that does not fit the tool's own schema.
                raise await self._unanswered(connection, error) from None
            finally:
                self._calls_under_way -= 1
            images = images_in(result) if self._images else ()
            text = as_text(result, with_images=bool(images))
            text = self._hide(text) if result.is_error else text
            if images:
                return ResultWithImages(context.tool_call_id, text, result.is_error, images)
            return ToolResult(context.tool_call_id, text, result.is_error)

        self._listed = McpTools(tuple(as_definition(t, name) for name, t in tools.items()), call)
        return self._listed

    async def _unanswered(self, connection: Connection, error: Exception) -> AgentError:
        problem = f"gave no usable answer: {_reason(error)}"
        if isinstance(error, ConnectionClosedError) and isinstance(self._server, StdioServer):
            await connection.aclose()
            # The rest of its log stays out, since the model reads this.
            problem += f". {TOO_LONG}" if TOO_LONG in connection.last_words else ""
        # This code tells the runtime that the call may have taken effect.
        return self._error(Code.NETWORK_ERROR, problem)

    def _error(self, code: Code, problem: str) -> AgentError:
        return AgentError(code, f"The MCP server {self._name} {self._hide(problem).strip()}")

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _MIN_SECRET_CHARACTERS:
                text = text.replace(secret, "[hidden]")
        return text


async def _check_result(tool: types.Tool, result: types.CallToolResult) -> None:
    if tool.output_schema and not result.is_error:
        check = partial(find_fault, tool.name, tool.output_schema, result.structured_content)
        if await in_thread(check):
            raise ValueError("its result does not fit its own output schema")


async def _all_pages(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor, seen = None, set()
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if len(tools) > MAX_TOOLS:
            raise ValueError(f"it has more than {MAX_TOOLS} tools")
        if not (cursor := page.next_cursor) or cursor in seen:
            return tools
        seen.add(cursor)
    raise ValueError(f"its list of tools is longer than {_MAX_PAGES} pages")


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error.__cause__, httpx2.RequestError):
        error = error.__cause__
    if isinstance(error, TimeoutError):
        return f"it did not answer within {_START_SECONDS} seconds"
    return str(error) or type(error).__name__
