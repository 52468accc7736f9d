"""The tools behind an /ai endpoint."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from ..errors import AgentError, Code
from ..limits import FEW_ENOUGH_TOOLS
from ..shapes import JsonObject, members
from ..tools import ToolCallContext, ToolDefinition, ToolResult, read_result
from .endpoint import Endpoint, expect

# A server or a proxy gives these before a tool runs. Any other failure can come after.
_REFUSALS = (400, 401, 402, 403, 404, 405, 406, 407, 409, 411, 413, 414, 415, 421, 429, 431)
# Long enough for a server to restart.
_RETRY_SECONDS = (0.5, 1, 2, 4, 4, 4)
_POLL_SECONDS = 1


@dataclass(frozen=True, slots=True)
class _Listing:
    tools: Annotated[tuple[ToolDefinition, ...], FEW_ENOUGH_TOOLS]


class HttpTools:
    def __init__(
        self, endpoint: Endpoint, sleep: Callable[[float], Awaitable[None]] = asyncio.sleep
    ) -> None:
        self._endpoint = endpoint
        self._sleep = sleep

    async def list(self) -> tuple[ToolDefinition, ...]:
        return expect(_Listing, await self._endpoint.json("GET", "/tools"), "The tool list").tools

    async def call(self, name: str, arguments: JsonObject, context: ToolCallContext) -> ToolResult:
        """Raises the server's refusal, or TOOL_OUTCOME_UNKNOWN if the tool may have run."""
        body = {"name": name, "arguments": arguments, **members(context)}
        try:
            return read_result(await self._endpoint.json("POST", "/tools/call", body))
        except Exception as error:
            if isinstance(error, AgentError) and _is_refusal(error):
                raise
            if self._endpoint.keeps_results and (result := await self._lost_answer(body)):
                return result
            status = error.status if isinstance(error, AgentError) else None
            raise AgentError(Code.TOOL_OUTCOME_UNKNOWN, str(error), status=status) from error

    async def _lost_answer(self, body: JsonObject) -> ToolResult | None:
        """Not by repeating the call, which a server that had lost its database would run again."""
        delays = iter(_RETRY_SECONDS)
        while True:
            try:
                # An empty object says that the tool is still running.
                if (answer := await self._endpoint.json("POST", "/tools/result", body)) != {}:
                    return read_result(answer)
                delays = iter(_RETRY_SECONDS)
                await self._sleep(_POLL_SECONDS)
            except Exception as error:
                is_final = isinstance(error, AgentError) and (
                    error.code == Code.TOOL_OUTCOME_UNKNOWN or _is_refusal(error)
                )
                if is_final or not (delay := next(delays, None)):
                    return None
                await self._sleep(delay)


def _is_refusal(error: AgentError) -> bool:
    return error.status in _REFUSALS or error.code == Code.UNSUPPORTED_SERVER
