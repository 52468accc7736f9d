"""The tools behind an /ai endpoint."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from ...errors import AgentError, Code, protocol_error
from ...limits import FEW_ENOUGH_TOOLS
from ...tools import ToolCallContext, ToolDefinition, ToolResult, Verdict, read_result
from ..json_codec import JsonObject, members
from .endpoint import ATTACHMENTS, Endpoint, expect
from .tool_stream import Show, read_tool_stream

# A server or a proxy gives these before a tool runs. Any other failure can come after.
_REFUSALS = (400, 401, 402, 403, 404, 405, 406, 407, 409, 411, 413, 414, 415, 421, 429, 431)
# Long enough for a server to restart.
_RETRY_SECONDS = (0.5, 1, 2, 4, 4, 4)
_POLL_SECONDS = 1
_STILL_RUNNING = 202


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

    async def call(
        self, name: str, arguments: JsonObject, context: ToolCallContext, show: Show | None = None
    ) -> ToolResult:
        """Raises the server's refusal, or TOOL_OUTCOME_UNKNOWN if the tool may have run. `show`
        gets the tool's progress, and the tables, images and files that it has for the visitor."""
        show = show if self._endpoint.carries_attachments else None
        body = {"name": name, "arguments": arguments, **members(context)}
        body |= {ATTACHMENTS: True} if show else {}
        try:
            if result := await self._post("/tools/call", body, show):
                return result
            raise protocol_error("The server answered the call without a result.")
        except Exception as error:
            if isinstance(error, AgentError) and _is_refusal(error):
                raise
            if self._endpoint.keeps_results and (result := await self._lost_answer(body, show)):
                return result
            status = error.status if isinstance(error, AgentError) else None
            raise AgentError(Code.TOOL_OUTCOME_UNKNOWN, str(error), status=status) from error

    async def words_for(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> Verdict:
        if not self._endpoint.has_words:
            return Verdict()
        body = {"name": name, "arguments": arguments, **members(context)}
        try:
            answer = await self._endpoint.json("POST", "/tools/words", body)
        except AgentError as error:
            if error.locks_out:
                raise
            return Verdict(f"{name} did not run: its approval could not be put. {error}", "refuse")
        return expect(Verdict, answer, "The approval's question")

    async def _post(self, route: str, body: JsonObject, show: Show | None) -> ToolResult | None:
        """None means that the tool is still running."""
        if not show:
            answer = await self._endpoint.json("POST", route, body)
            return None if answer == {} else read_result(answer)
        async with self._endpoint.open("POST", route, body, wants_bytes=True) as response:
            if response.status == _STILL_RUNNING:
                return None
            return await read_tool_stream(response.byte_chunks, show)

    async def _lost_answer(self, body: JsonObject, show: Show | None) -> ToolResult | None:
        """Asks for the stored result. A repeated call could run again, if the server lost it."""
        delays = iter(_RETRY_SECONDS)
        while True:
            try:
                if result := await self._post("/tools/result", body, show):
                    return result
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
