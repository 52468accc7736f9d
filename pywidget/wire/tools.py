"""The tools behind an /ai endpoint."""

from dataclasses import dataclass
from typing import Annotated

from ..errors import AgentError, Code, protocol_error
from ..limits import FEW_ENOUGH_TOOLS
from ..shapes import JsonObject, members
from ..tools import ToolCallContext, ToolDefinition, ToolResult, read_result
from .endpoint import Endpoint, expect


@dataclass(frozen=True, slots=True)
class _Listing:
    tools: Annotated[tuple[ToolDefinition, ...], FEW_ENOUGH_TOOLS]


class HttpTools:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def list(self) -> tuple[ToolDefinition, ...]:
        return expect(_Listing, await self._endpoint.json("GET", "/tools"), "The tool list").tools

    async def call(self, name: str, arguments: JsonObject, context: ToolCallContext) -> ToolResult:
        body = {"name": name, "arguments": arguments, **members(context)}
        try:
            return read_result(await self._endpoint.json("POST", "/tools/call", body))
        except AgentError as error:
            # A success that cannot be read is no reason to think that the tool did not run.
            if error.code == Code.INVALID_STATE and error.status is None:
                raise protocol_error(error.message) from error
            raise
